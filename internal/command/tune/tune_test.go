package tune

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/report"
)

func TestEditedFunctions(t *testing.T) {
	const src = "package p\n\nvar table = map[int]func(){1: func() { one() }, 2: func() { two() }}\n\nfunc (t *T[K]) m() { three() }\n\nfunc untouched() {}\n"
	at := func(text string) edit.Edit {
		return edit.Edit{File: "p.go", Start: strings.Index(src, text), End: strings.Index(src, text) + len(text)}
	}
	before := edit.Edit{File: "p.go", Start: strings.Index(src, "func untouched"), End: strings.Index(src, "func untouched"), Text: "var x int\n"}
	got := editedFunctions(patch.Step{Base: patch.Files{"p.go": []byte(src)}, Changes: []edit.Change{{Edits: []edit.Edit{at("one"), at("three"), before}}}})
	want := map[spot][]int{{file: "p.go", name: "table"}: {at(" one").Start, at(" two").Start}, {file: "p.go", name: "*T[K].m"}: {at(" three").Start}}
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSummary(t *testing.T) {
	rows := []report.Comparison{
		{Name: "A", Unit: report.UnitTime, NOld: 9, Verdict: report.Better, Ratio: new(0.8)},
		{Name: "B", Unit: report.UnitTime, NOld: 9, Verdict: report.Better, Ratio: new(0.25)},
		{Name: "C", Unit: report.UnitTime, NOld: 9, Verdict: report.Inconclusive, Ratio: new(0.5)},
	}
	for want, r := range map[string]report.Report{
		"Kept 1 fix: B is 4.0x faster, A is 20% faster.":            {Trials: []report.Trial{{Outcome: report.Kept}}, Comparisons: rows},
		"The patch is empty. 1 fix was held back for review;":       {Trials: []report.Trial{{Outcome: report.Withheld}}},
		"Nothing to change: 2 fixes were tried":                     {Trials: []report.Trial{{Outcome: report.Slower}, {Outcome: report.Rejected}}},
		"The patch is empty. Settings that help: GOGC=400.":         {Trials: []report.Trial{{Outcome: report.Kept, Setting: "GOGC=400"}}},
		"No edit could be made for what was found, so the patch is": {Findings: []report.Finding{{}}},
	} {
		if got := summary(&r, report.UnitTime); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
