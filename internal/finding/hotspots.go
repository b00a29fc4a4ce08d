package finding

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	// A function is a hotspot if it has minHotspot of a workload, or where the cost is thin, is among the first few.
	minHotspot   = 0.01
	firstFew     = 10
	minLineShare = 0.001
)

// A tally is the own cost of one line in one breakdown.
type tally struct {
	*site
	value   float64
	byPhase [phases]float64
	callees map[string]float64 // the foreign functions that it calls
	stacks  []*stackCost
}

// tallies sums the breakdown by the line that is charged, costliest first.
func (a *breakdown) tallies() []*tally {
	if a.byLine != nil {
		return a.byLine
	}
	bySite, byPlace := map[*site]*tally{}, map[report.Place]*tally{}
	for i := range a.stacks {
		e := &a.stacks[i]
		at := e.site()
		if at == nil || e.value == 0 {
			continue
		}
		t := bySite[at]
		if t == nil {
			if byPlace[at.Place] == nil {
				byPlace[at.Place] = &tally{site: at, callees: map[string]float64{}}
			}
			t = byPlace[at.Place]
			bySite[at] = t
		}
		t.value, t.stacks = t.value+e.value, append(t.stacks, e)
		t.byPhase[e.phase] += e.value
		if e.owner > 0 && e.phase != inCode {
			t.callees[calleeName(&e.table.Frames[e.stack[e.owner-1]], at)] += e.value
		}
	}
	a.byLine = slices.SortedFunc(maps.Values(byPlace), func(x, y *tally) int {
		return cmp.Or(cmp.Compare(y.value, x.value), comparePlaces(x.Place, y.Place))
	})
	return a.byLine
}

// calleeName is a foreign frame's name. A library's closure that was inlined into
// the user's function is named after that, "shop.Names.FieldsSeq.func1", and here after its maker.
func calleeName(f *profile.Frame, caller *site) string {
	inner, isWithin := strings.CutPrefix(f.Func, caller.Func)
	inner, isInlined := strings.CutPrefix(inner, ".")
	if !isWithin || !isInlined {
		return f.Name
	}
	maker, _, _ := strings.Cut(inner, ".func")
	return path.Base(path.Dir(f.File)) + "." + maker
}

// via returns the callee that takes a third or more of the line's cost, or "".
func (t *tally) via() string {
	for _, name := range slices.SortedFunc(maps.Keys(t.callees), func(x, y string) int {
		return cmp.Or(cmp.Compare(t.callees[y], t.callees[x]), cmp.Compare(x, y))
	}) {
		if t.callees[name] >= t.value/3 {
			return name
		}
	}
	return ""
}

type funcKey struct{ pkg, name string }

// A function is the own cost of all of one function's lines in one breakdown.
type function struct {
	breakdown *breakdown
	top       *tally // its costliest line
	lines     []*tally
	value     float64
	byPhase   [phases]float64
}

func (a *breakdown) functions() map[funcKey]*function {
	if a.byFunc != nil {
		return a.byFunc
	}
	a.byFunc = map[funcKey]*function{}
	for _, t := range a.tallies() {
		key := funcKey{t.Pkg, t.Func}
		if a.byFunc[key] == nil {
			a.byFunc[key] = &function{breakdown: a, top: t}
		}
		f := a.byFunc[key]
		f.value, f.lines = f.value+t.value, append(f.lines, t)
		for p, value := range t.byPhase {
			f.byPhase[p] += value
		}
	}
	return a.byFunc
}

func (f *function) cost() report.Cost { return f.breakdown.cost(f.value) }

// rankHotspots gives each function one row, from the workload where it costs
// most. Test code is listed only where there is no other.
func (r *Result) rankHotspots() {
	ranked := r.costliest(own)
	if len(ranked) == 0 {
		ranked = r.costliest(testCode)
	}
	for i, f := range ranked {
		share := *f.cost().Share
		isAmongFirst := i < firstFew && share >= *ranked[0].cost().Share/firstFew
		if share >= minHotspot || isAmongFirst {
			r.Hotspots = append(r.Hotspots, f.hotspot(r.src))
		}
	}
}

func (r *Result) costliest(role role) []*function {
	best := map[funcKey]*function{}
	for _, b := range r.workloads {
		for _, a := range b.ranking() {
			for key, f := range a.functions() {
				// In the difference between two profiles, a function may have lost.
				if f.top.role != role || f.value <= 0 {
					continue
				}
				if best[key] == nil || compareCosts(f.cost(), best[key].cost()) < 0 {
					best[key] = f
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(best), func(x, y *function) int {
		return cmp.Or(compareCosts(x.cost(), y.cost()), comparePlaces(x.top.Place, y.top.Place))
	})
}

// ranking returns the breakdowns that hotspots come from. What was run here is
// ranked by time alone; of saved profiles, the user wants to hear about each.
func (b *workload) ranking() []*breakdown {
	if b.PerOp != nil && len(b.breakdowns) > 0 {
		return b.breakdowns[:1]
	}
	return slices.DeleteFunc(slices.Clone(b.breakdowns), func(a *breakdown) bool {
		// A count of objects mostly repeats their bytes.
		inBytes := objectsToBytes.Replace(a.unit)
		return inBytes != a.unit && b.breakdown(inBytes) != nil
	})
}

var objectsToBytes = strings.NewReplacer(report.UnitTotalAllocs, report.UnitTotalBytes, report.UnitInuseObjects, report.UnitInuseBytes)

func (f *function) hotspot(src *source) report.Hotspot {
	h := report.Hotspot{Place: f.top.Place, Cost: f.cost(), Via: f.top.via(), Generator: src.generator(f.top.path)}
	h.Makeup = f.breakdown.makeupOf(f.lines)
	for _, t := range f.lines {
		for _, e := range t.stacks {
			if e.handedOver {
				h.Background += e.value / f.breakdown.total
			}
		}
	}
	if isTime(h.Unit) {
		h.Split = &report.Split{
			Code:       f.byPhase[inCode] / f.value,
			Library:    (f.byPhase[inLibrary] + f.byPhase[inScheduler]) / f.value,
			Allocation: f.byPhase[inAllocation] / f.value,
			Collection: f.byPhase[inCollection] / f.value,
			Syscall:    f.byPhase[inSyscall] / f.value,
		}
	}
	for _, a := range f.breakdown.workload.breakdowns {
		if other := a.functions()[funcKey{h.Pkg, h.Func}]; other != nil && other != f && other.value > 0 {
			h.Others = append(h.Others, other.cost())
		}
	}
	return h
}

// listLines gives each line that is worth noting in one unit its cost in all of them.
func (r *Result) listLines() {
	for _, b := range r.workloads {
		noted := map[report.Place]bool{}
		for _, a := range b.breakdowns {
			for _, t := range a.tallies() {
				if t.value >= minLineShare*a.total && !t.stale && t.Line > 0 {
					noted[t.Place] = true
				}
			}
		}
		for _, a := range b.breakdowns {
			for _, t := range a.tallies() {
				if !noted[t.Place] || t.value <= 0 {
					continue
				}
				line := report.LineCost{Place: t.Place, Cost: a.cost(t.value)}
				if isTime(a.unit) && t.value >= minTime*a.total {
					line.Makeup = a.makeupOf([]*tally{t})
				}
				r.Lines = append(r.Lines, line)
			}
		}
	}
}
