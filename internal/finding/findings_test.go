package finding

import (
	"testing"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules/cgocalls"
	"github.com/pitstop/pitstop/internal/rules/escape"
	"github.com/pitstop/pitstop/internal/rules/finalizers"
)

func matchInNames(v variant.Variant, own bool, under ...string) []rule.Match {
	path := v.Project.Abs("shop.go")
	return []rule.Match{{Rule: &rule.Rule{ID: "x"}, Func: "Names", File: path, Line: 9, Costs: []rule.Cost{{File: path, From: 8, To: 9, Under: under, Own: own}}}}
}

func TestCostsSelectSamples(t *testing.T) {
	v := openShop(t)
	work := benchmark(cpuProfile(t, v.Project.Root, stacks{
		inNames:                           5,
		"runtime.growslice < " + inNames:  10,
		"runtime.growslice < " + inLabel:  20,
		"fmt.Sprint < " + inLabel:         30,
		inNames + " < .Names ~shop.go:8":  5,
		"fmt.Sprint < .First ~shop.go:20": 30,
	}))
	for want, matches := range map[string][]rule.Match{
		"70%": matchInNames(v, false),
		"10%": matchInNames(v, false, "runtime.growslice"), // the callee's growth is its own
		"30%": matchInNames(v, false, "fmt."),
		"20%": matchInNames(v, true, "runtime.growslice"),
	} {
		wantFindings(t, Join(v, work, matches, Options{}), "x Names shop.go:9 "+want)
	}
	if got := Join(v, work, matchInNames(v, true, "runtime.growslice"), Options{}).Findings[0].MaxSpeedup; got != 1.25 {
		t.Errorf("removing 20%% gains %v, want 1.25", got)
	}
}

func TestACallIsTheInnerMatchs(t *testing.T) {
	v := openShop(t)
	outer := matchInNames(v, false, "fmt.")[0]
	inner := outer
	inner.Func, inner.Line, inner.Costs = "label", 15, []rule.Cost{{File: outer.File, From: 15, To: 15, Under: []string{"fmt."}}}
	work := benchmark(cpuProfile(t, v.Project.Root, stacks{"fmt.Sprint < " + inLabel: 90, "fmt.Sprint < " + inNames: 10}))
	wantFindings(t, Join(v, work, []rule.Match{outer, inner}, Options{}), "x label shop.go:15 90%", "x Names shop.go:9 10%")
}

func TestFindingsNeedEvidence(t *testing.T) {
	v := openShop(t)
	dir, growth := v.Project.Root, matchInNames(v, false, "runtime.growslice")
	const grows, rest = "runtime.growslice < " + inNames, ".First ~shop.go:20"
	join := func(goal string, cpu, heap stacks) *Result {
		return Join(v, benchmark(cpuProfile(t, dir, cpu), heapProfile(t, dir, heap)), growth, Options{Goal: goal})
	}
	wantFindings(t, join("", stacks{rest: 100}, nil))
	wantFindings(t, join("", stacks{rest: 995, grows: 5}, nil))
	wantFindings(t, join("", stacks{rest: 980, grows: 20}, nil), "x Names shop.go:9 2.0% small")
	wantFindings(t, join("", stacks{rest: 8, grows: 2}, nil), "x Names shop.go:9 20% small")

	// All of a few bytes is nothing, unless bytes are the goal.
	wantFindings(t, join("", stacks{rest: 100}, stacks{inNames: 10}), "x Names shop.go:9 100% small")
	wantFindings(t, join(report.UnitBytes, stacks{rest: 100}, stacks{inNames: 10}), "x Names shop.go:9 100%")
	// Where the heap profile shows the allocator, another kind of allocation on the line does not count.
	wantFindings(t, join(report.UnitBytes, stacks{rest: 100}, stacks{"runtime.mallocgc < runtime.newobject < " + inNames: 10}))
}

func TestOnlyAvoidableEscapesAreFindings(t *testing.T) {
	v := openShop(t)
	const allocates = "runtime.mallocgc < runtime.newobject < "
	r := Run(t.Context(), v, benchmark(cpuProfile(t, v.Project.Root, stacks{
		allocates + ".First ~shop.go:19":                           30,
		allocates + ".New ~shop.go:25":                             20, // returned
		allocates + ".Keep ~shop.go:30":                            20, // stored
		"runtime.mallocgc < runtime.makeslice < .Send ~shop.go:35": 20,
		allocates + ".Quiet ~shop.go:40":                           10,
	})), Options{Rules: []*rule.Rule{escape.Rule, finalizers.Rule}})
	wantWarning(t, r, "")
	wantFindings(t, r, "escape First shop.go:19 30%", "escape Send shop.go:35 20%")
}

func TestSignsNeedNoSource(t *testing.T) {
	const small, large = " < main._Cfunc_add _cgo_gotypes.go:1 < main.add /src/main.go:5", " < main._Cfunc_zip _cgo_gotypes.go:2 < main.zip /src/main.go:9"
	r := Run(t.Context(), variant.Variant{}, saved(cpuProfile(t, "", stacks{
		"runtime.cgocall" + small:                       15,
		"runtime.exitsyscall < runtime.cgocall" + small: 15,
		"runtime.cgocall" + large:                       49,
		"runtime.exitsyscall < runtime.cgocall" + large: 1,
		"runtime.addspecial < runtime.SetFinalizer < main.open /src/main.go:12 < main.main /src/main.go:2": 20,
	}), heapProfile(t, "", stacks{"main.zip /src/main.go:9": 1000})), Options{Rules: []*rule.Rule{cgocalls.Rule, finalizers.Rule}})
	wantFindings(t, r, "cgo-calls add /src/main.go:5 30%", "finalizers open /src/main.go:12 20%")
}

func TestHeldMemoryIsNoSignOfWaste(t *testing.T) {
	compiled := stacks{"regexp.compile < main.newRouter /src/main.go:9": 100}
	causes := func(count, amount string) int {
		return len(Run(t.Context(), variant.Variant{}, saved(compiled.build(t, "", heapPeriod, count, amount)), Options{Rules: []*rule.Rule{{ID: "regexp-compile"}}}).Findings)
	}
	if allocated, held := causes(profile.AllocObjects, profile.AllocBytes), causes(profile.InuseObjects, profile.InuseBytes); allocated != 1 || held != 0 {
		t.Errorf("got %d findings for what was allocated and %d for what is held, want 1 and 0", allocated, held)
	}
}
