package diagnose

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload"
)

// A family is one benchmark function and those of its leaves that still wait.
// They are known only once it has been run.
type family struct {
	pkg           *gotool.Package
	name, pattern string
	listed        bool
	waiting       []leaf
	order         int // of its declaration
}

type leaf struct {
	workload.Benchmark
	order int // within its family
}

// A queue gives every package a turn before any has a second, and likewise
// every function, so that a budget that runs out has still seen a bit of everything.
type queue []*family

// newQueue holds the named packages' benchmark functions that pattern selects.
func newQueue(v variant.Variant, pattern string) (queue, error) {
	filter, err := workload.ParseFilter(pattern)
	if err != nil {
		return nil, err
	}
	var q queue
	turn := map[*family]int{}
	for _, pkg := range v.Project.Named {
		decls, err := workload.Declared(v, pkg)
		if err != nil {
			return nil, err
		}
		first := len(q)
		for _, d := range decls {
			if within := filter.Within(d.Name); within != "" {
				q = append(q, &family{pkg: pkg, name: d.Name, pattern: within, order: len(q)})
			}
		}
		for i, f := range scattered(q[first:]) {
			turn[f] = i
		}
	}
	slices.SortStableFunc(q, func(a, b *family) int { return cmp.Compare(turn[a], turn[b]) })
	return q, nil
}

// scattered returns the list in an order of which every beginning is spread
// evenly over it: neighbouring benchmarks tend to run the same code.
func scattered[T any](list []T) []T {
	width := bits.Len(uint(len(list)))
	var out []T
	for i := range uint(1) << width {
		if at := bits.Reverse(i) >> (bits.UintSize - width); at < uint(len(list)) {
			out = append(out, list[at])
		}
	}
	return out
}

// fill gives a family its leaves. The last goes first: it is often the largest input.
func (f *family) fill(found []workload.Benchmark) {
	for i, bm := range slices.Backward(found) {
		f.waiting = append(f.waiting, leaf{bm, i})
	}
	f.listed, f.waiting = true, scattered(f.waiting)
}

// pop takes the next leaf of the first family, which then goes to the back.
func (q *queue) pop() (next leaf, ok bool) {
	f := (*q)[0]
	*q = (*q)[1:]
	if len(f.waiting) == 0 {
		return leaf{}, false
	}
	if next, f.waiting = f.waiting[0], f.waiting[1:]; len(f.waiting) > 0 {
		*q = append(*q, f)
	}
	return next, true
}

// names lists what waits: the leaves where they are known, and else the function.
func (q queue) names() []string {
	var names []string
	for _, f := range q {
		if !f.listed {
			names = append(names, f.name)
		}
		for _, l := range f.waiting {
			names = append(names, l.Name)
		}
	}
	return names
}
