package finding

import (
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules/repeatedcall"
)

func wantDetail(t *testing.T, f Finding, want string) {
	t.Helper()
	if !slices.ContainsFunc(f.Details, func(detail string) bool { return strings.Contains(detail, want) }) {
		t.Errorf("details of %s are %q, want %q", f.Cause, f.Details, want)
	}
}

func TestASampleCountsOnce(t *testing.T) {
	v := openShop(t)
	outer := matchInNames(v, false)[0]
	inner := outer
	inner.Rule, inner.Func, inner.Line, inner.Costs = &rule.Rule{ID: "y"}, "label", 15, []rule.Cost{{File: outer.File, From: 15, To: 15}}
	work := benchmark(cpuProfile(t, v.Project.Root, stacks{"fmt.Sprint < " + inLabel: 60, inNames: 30, ".First ~shop.go:20": 10}))

	r := Join(v, work, []rule.Match{outer, inner}, Options{})
	wantFindings(t, r, "y label shop.go:15 60%", "x Names shop.go:9 30%")
	wantDetail(t, r.Findings[1], "another 60%, which is counted for y at shop.go:15")
	if got := r.Findings[1].Shares[0].Share; got != 0.9 {
		t.Errorf("a fix of the outer cause could save %v, want all the 0.9 that it selects", got)
	}

	// A call that need not be made at all has the cost of what it calls. The other fix is still worth a trial.
	outer.Rule, outer.Fixes = repeatedcall.Rule, []rule.Fix{{}}
	r = Join(v, work, []rule.Match{outer, inner}, Options{})
	wantFindings(t, r, "repeated-call Names shop.go:9 90%", "y label shop.go:15 60% small")
	wantDetail(t, r.Findings[0], "includes 60% that is also y at shop.go:15")
}

func TestAFindingStandsOnItsCost(t *testing.T) {
	v := openShop(t)
	matches := matchInNames(v, false, "fmt.")
	matches[0].Line, matches[0].Column = 8, 2
	r := Join(v, benchmark(cpuProfile(t, v.Project.Root, stacks{"fmt.Sprint < " + inLabel: 99, "fmt.Sprint < .Names ~shop.go:8": 1})), matches, Options{})
	wantFindings(t, r, "x label shop.go:15 100%")
	wantDetail(t, r.Findings[0], "the code to change is at shop.go:8")
}

func TestHotspotsSayWhatTheyAreMadeOf(t *testing.T) {
	v := openShop(t)
	r := Join(v, benchmark(cpuProfile(t, v.Project.Root, stacks{
		"aeshashbody < runtime.mapaccess2_faststr < " + inLabel: 30,
		"reflect.Value.Field < " + inLabel:                      20,
		"runtime.mallocgc < fmt.Sprint < " + inLabel:            15,
		"fmt.Sprint < .label ~shop.go:15 < .First ~shop.go:20":  10,
		"runtime.gcBgMarkWorker":                                25,
	})), nil, Options{})
	var got []string
	for _, part := range r.Hotspots[0].MadeOf {
		got = append(got, part.Words()+" "+report.Percent(part.Share))
	}
	for _, caller := range r.Hotspots[0].Callers {
		got = append(got, caller.Func+" "+report.Percent(caller.Share))
	}
	got = append(got, "background "+report.Percent(r.Hotspots[0].Background))
	wantLines(t, "parts", got, []string{"maps 30%", "collection 25%", "reflection 20%", "allocation 15%", "fmt.Sprint 10%", "Names 90%", "First 10%", "background 25%"})
}
