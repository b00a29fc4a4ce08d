package notimeout

import (
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/rule/ruletest"
)

func TestWhichWaitsHaveNoDeadline(t *testing.T) {
	pkgs, file, marks := ruletest.Marked(t)
	for _, mark := range marks {
		want, callee, _ := strings.Cut(mark.Want, " ")
		wait := Wait{At: profile.Frame{Line: mark.Line}, callee: "net/http." + callee}
		if strings.Contains(callee, "Serve") {
			wait.kind = newClient
		}
		if _, unbounded := wait.Unbounded(pkgs, file); unbounded != (want == "unbounded") {
			t.Errorf("line %d: want %s", mark.Line, want)
		}
	}
}
