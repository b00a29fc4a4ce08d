// Package replay compares the two sides of a change on the calls that the tests
// and benchmarks make, with their plain data mutated. Each side runs the same
// tests, and so builds its own receivers, whatever their private representation.
package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload/calls/sites"
)

const (
	// mostImporters is how many unchanged packages lend their tests, while changed blocks have not run.
	mostImporters = 3
	// allSearches is the processor time after which no further package is searched.
	allSearches = 3 * enoughTime
)

// A Change is what to compare. Its arrays hold the old side, and then the new.
type Change struct {
	Sides  [2]variant.Variant
	Copies [2]*testdir.Copy
	// Blocks and Graphs are those of the changed packages.
	Blocks [2]*blocks.Set
	Graphs [2]*codegraph.Graph
	// Texts and Numbers are inputs on which private code is known to differ.
	Texts   []string
	Numbers []int64
	// Tested holds the import paths of the packages whose tests may reach the change, on both sides.
	Tested []string
	Flags  testflags.Flags
	// Hung names, by import path, the tests that are known not to end.
	Hung map[string][]string
	// Confined is set if the system can confine the calls. Otherwise only those that cannot leave the process are made.
	Confined bool

	// These may be kept from one change to the next.
	Binaries *binaries.Cache
	Rewriter *sites.Rewriter
}

// A Replayer serves one call at a time. It must be closed.
type Replayer struct {
	Change
	hosts map[string]*host
	// spent is the processor time that the cases have taken, and starting that of running the tests again. serial numbers the cases.
	spent, starting time.Duration
	serial          int
}

// New returns a Replayer. It builds nothing yet.
func New(change Change) *Replayer { return &Replayer{Change: change, hosts: map[string]*host{}} }

// Close removes the new side's binaries.
func (r *Replayer) Close() {
	for _, h := range r.hosts {
		if h.binaries[newSide] != nil {
			h.binaries[newSide].Remove()
		}
	}
}

// isChanged reports whether a package has a changed block, on either side.
func (r *Replayer) isChanged(importPath string) bool {
	for side, set := range r.Blocks {
		for id, aimed := range set.Aims() {
			if d := r.Graphs[side].Decls[set.Blocks[id].Decl]; aimed && d != nil && d.Pkg.PkgPath == importPath {
				return true
			}
		}
	}
	return false
}

// Compare searches for a difference. An error means that the search could not be carried out.
func (r *Replayer) Compare(ctx context.Context) (*compared.Result, error) {
	sum := &tally{Result: compared.Result{Old: map[int]bool{}, New: map[int]bool{}, Why: map[string]string{}}, callees: map[string]bool{}}
	sum.OldOnce, sum.NewOnce = map[int]bool{}, map[int]bool{}
	if !slices.Contains(r.Blocks[oldSide].Aims(), true) && !slices.Contains(r.Blocks[newSide].Aims(), true) {
		return &sum.Result, nil
	}
	// A package's own tests are the likeliest to reach its code.
	own := slices.DeleteFunc(slices.Clone(r.Tested), func(path string) bool { return !r.isChanged(path) })
	importers := slices.DeleteFunc(slices.Clone(r.Tested), r.isChanged)
	var spent time.Duration
	for i, path := range slices.Concat(own, importers[:min(len(importers), mostImporters)]) {
		if i >= len(own) && sum.covers(r.Blocks[newSide]) || spent > allSearches {
			break
		}
		r.spent, r.starting = 0, 0
		err := r.searchThrough(ctx, path, sum)
		if ended, ok := errors.AsType[noCalls](err); ok {
			sum.explain(r.Blocks[newSide], path, ended)
			err = nil
		}
		if err != nil || sum.Difference != nil {
			return &sum.Result, err
		}
		spent += r.spent
	}
	if sum.inputs > 0 {
		sum.What = fmt.Sprintf("%s of %s, from the tests", report.Plural(sum.inputs, "mutated call"), report.Some(slices.Sorted(maps.Keys(sum.callees))))
	}
	return &sum.Result, nil
}

func (r *Replayer) searchThrough(ctx context.Context, importPath string, sum *tally) error {
	p, rec, leave, err := r.open(ctx, importPath, nil)
	if err != nil {
		return err
	}
	defer leave()
	s := newSearch(p, rec)
	found, err := s.explore()
	if found != nil {
		sum.Difference = describe(p.host, rec, found)
	}
	// What was compared before the tests failed to start again still stands.
	sum.add(s)
	return err
}

// A tally sums up the searches.
type tally struct {
	compared.Result
	inputs  int
	callees map[string]bool
}

func (t *tally) add(s *search) {
	t.inputs += s.compared
	maps.Copy(t.callees, s.callees)
	for side, executed := range []map[int]bool{t.Old, t.New} {
		for id := range s.Blocks[side].Blocks {
			// Private code that agrees on any input agrees on those that its callers give.
			if s.inPublic[side][id] || s.inPrivate[side][id] && !s.privateDiffers {
				executed[id] = true
			}
		}
	}
	maps.Copy(t.OldOnce, s.once[oldSide])
	maps.Copy(t.NewOnce, s.once[newSide])
	for id := range s.doubted {
		delete(t.NewOnce, id)
		delete(t.New, id)
		t.Why[s.Blocks[newSide].Blocks[id].Decl] = "it draws random numbers, and the sides differ for the same ones"
	}
}

// covers reports whether every changed block has been compared, apart from those that only fail.
func (t *tally) covers(set *blocks.Set) bool {
	for id, aimed := range set.Aims() {
		if aimed && !set.Blocks[id].OnlyFails && !t.New[id] {
			return false
		}
	}
	return t.inputs > 0
}

// explain notes why a package's tests gave no calls.
func (t *tally) explain(set *blocks.Set, importPath string, why noCalls) {
	for id, aimed := range set.Aims() {
		if decl := set.Blocks[id].Decl; aimed && strings.HasPrefix(decl, importPath+".") {
			t.Why[decl] = "the calls of its tests could not be made again: " + why.reason
		}
	}
}
