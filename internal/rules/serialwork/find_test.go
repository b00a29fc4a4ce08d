package serialwork

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/variant"
)

func TestWhichLoopsLookIndependent(t *testing.T) {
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
		if _, want, marked := strings.Cut(line, "// want "); marked {
			loops := Find(pkgs, []Path{{Frames: []profile.Frame{{Name: "f", File: file, Line: i + 1}}, Samples: 1}})
			if (len(loops) == 1) != (want == "independent") {
				t.Errorf("line %d: got %d loops, want %s", i+1, len(loops), want)
			}
		}
	}
}
