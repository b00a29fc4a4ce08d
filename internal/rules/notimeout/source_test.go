package notimeout

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/variant"
)

func TestWhichWaitsHaveNoDeadline(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: variant.Syntax, Dir: "testdata"}, ".")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatal("cannot load testdata: ", err)
	}
	file := pkgs[0].Fset.File(pkgs[0].Syntax[0].Pos()).Name()
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		_, mark, marked := strings.Cut(line, "// want ")
		if !marked {
			continue
		}
		want, callee, _ := strings.Cut(mark, " ")
		wait := Wait{At: profile.Frame{Line: i + 1}, callee: "net/http." + callee}
		if strings.Contains(callee, "Serve") {
			wait.kind = newClient
		}
		if _, unbounded := wait.Unbounded(pkgs, file); unbounded != (want == "unbounded") {
			t.Errorf("line %d: want %s", i+1, want)
		}
	}
}
