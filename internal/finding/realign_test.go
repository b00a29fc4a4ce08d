package finding

import (
	"maps"
	"testing"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
)

const sinceProfiled = `package a

import "strings"

// The profile's Upper began at line 5, and its Trim at line 10 with one line fewer.

func Upper(s string) string {
	s += "!"
	return strings.ToUpper(s)
}

func Trim(s string) string {
	s += "new"
	s = strings.TrimSpace(s)
	s += "?"
	return s
}
`

func TestAnOlderProfileIsMatchedByFunction(t *testing.T) {
	p := projecttest.Write(t, t.TempDir(), map[string]string{"a.go": sinceProfiled, "b.go": "package a\n\nfunc Moved() int {\n\treturn 1\n}\n"})
	old := cpuProfile(t, "/built/elsewhere", stacks{
		"strings.ToUpper < a.Upper ~a.go:7":       40,
		"strings.TrimSpace < a.Trim ~a.go:11":     30,
		"runtime.concatstrings < a.Trim ~a.go:12": 15,
		"a.Moved ~a.go:21":                        10,
		"a.Gone ~a.go:31":                         5,
	})
	starts := map[string]int{"Upper": 5, "Trim": 10, "Moved": 20, "Gone": 30}
	for i, f := range old.Frames {
		old.Frames[i].StartLine = starts[f.Func]
	}
	aligned := Realign(variant.Of(p), &profile.Recording{Name: "cpu.pprof", Profiles: []*profile.Profile{old}, Saved: true})

	got := map[string]int{}
	for _, l := range Join(variant.Of(p), []*profile.Recording{aligned.Recording}, nil, Options{}).Lines {
		got[l.FileLine()] = int(*l.Share*100 + 0.5)
	}
	if want := (map[string]int{"a.go:9": 40, "a.go:14": 30, "a.go:15": 15, "b.go:4": 10}); !maps.Equal(got, want) {
		t.Errorf("the lines have %v, want %v", got, want)
	}
	u := aligned.Unmatched
	if len(u) != 2 || u[0].Func != "a.Trim" || u[0].Share != 0.45 || u[1].Func != "a.Gone" {
		t.Errorf("unmatched: %+v", u)
	}
}
