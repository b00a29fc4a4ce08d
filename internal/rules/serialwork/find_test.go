package serialwork

import (
	"testing"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/rule/ruletest"
)

func TestWhichLoopsLookIndependent(t *testing.T) {
	pkgs, file, marks := ruletest.Marked(t)
	for _, mark := range marks {
		loops := Find(pkgs, []Path{{Frames: []profile.Frame{{Name: "f", File: file, Line: mark.Line}}, Samples: 1}})
		if (len(loops) == 1) != (mark.Want == "independent") {
			t.Errorf("line %d: got %d loops, want %s", mark.Line, len(loops), mark.Want)
		}
	}
}
