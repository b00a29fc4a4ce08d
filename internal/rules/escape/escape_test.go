package escape

import (
	"os"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/rule/ruletest"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// Each line of the testdata that should match ends in "// want" and a part of the title.
func TestMatches(t *testing.T) {
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	defer tmp.Remove()
	p, err := (&job.Job{Dir: "testdata/a", Scratch: tmp}).Open(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	v := variant.Of(p)
	pkgs, err := v.Load(t.Context(), false, "example.com/a")
	if err != nil {
		t.Fatal(err)
	}
	decided, err := compiler.Compile(t.Context(), v, []string{"example.com/a"}, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	titles := map[int]string{}
	for _, m := range Matches(pkgs, decided, nil) {
		titles[m.Line] = m.Title
	}
	source, _ := os.ReadFile("testdata/a/a.go")
	for i, line := range strings.Split(string(source), "\n") {
		_, want, _ := strings.Cut(line, "// want ")
		if got := titles[i+1]; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("a.go:%d: got %q, want %q", i+1, got, want)
		}
	}
}

func TestEdits(t *testing.T) { ruletest.Run(t, Rule) }
