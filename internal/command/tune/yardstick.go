package tune

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/workload"
)

// A yardstick is a workload that fixes are measured by: a benchmark, or the
// program, which then uses only the benchmark's package, name and GOMAXPROCS.
type yardstick struct {
	workload.Benchmark
	program *workload.Program
	// unfit says why nothing may be kept on its word; it follows the name. It is empty for a sound one.
	unfit string
	// recording is its latest profiles, and recordedWith the fixes that the code had then.
	recording    *profile.Recording
	recordedWith []*trial
}

func (y *yardstick) subject(old, new *measure.Side) measure.Subject {
	if y.program != nil {
		return &measure.Program{Program: y.program, Sides: measure.Sides{old, new}, Procs: y.Procs}
	}
	return &measure.Benchmark{Benchmark: y.Benchmark, Sides: measure.Sides{old, new}}
}

func subjects(yardsticks []*yardstick, old, new *measure.Side) []measure.Subject {
	var list []measure.Subject
	for _, y := range yardsticks {
		list = append(list, y.subject(old, new))
	}
	return list
}

// spread orders yardsticks so that a budget which ends early has seen the most
// code: one of each function and of each package before a second, and slow ones late.
func spread(all []*yardstick) []*yardstick {
	type rank struct{ inFunction, inPackage int }
	ranks, seen := map[*yardstick]rank{}, map[string]int{}
	for _, y := range all {
		function := y.Pkg.ImportPath + " " + y.Func()
		ranks[y] = rank{seen[function] + int(y.PerOp.Seconds()+y.Launch.Seconds()/2), seen[y.Pkg.ImportPath]}
		if seen[function]++; seen[function] == 1 {
			seen[y.Pkg.ImportPath]++
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b *yardstick) int {
		return cmp.Or(strings.Compare(a.unfit, b.unfit), ranks[a].inFunction-ranks[b].inFunction, ranks[a].inPackage-ranks[b].inPackage)
	})
}

// union returns the yardsticks of all the lists, each once, in order.
func union(lists ...[]*yardstick) []*yardstick {
	var all []*yardstick
	for _, y := range slices.Concat(lists...) {
		if !slices.Contains(all, y) {
			all = append(all, y)
		}
	}
	return all
}
