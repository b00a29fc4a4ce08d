// Package equiv runs generated calls on both sides of a change, each side in
// processes of its own, and searches for one on which they disagree.
package equiv

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/variant"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Checker compares changes with one old variant, and keeps what it has read and built of that.
type Checker struct {
	old      variant.Variant
	graphs   map[string]*codegraph.Graph // by the import paths that were asked for
	binaries map[[32]byte]*workload.Binary
}

// New returns a Checker. It serves one call of Check at a time.
func New(old variant.Variant) *Checker {
	return &Checker{old: old, graphs: map[string]*codegraph.Graph{}, binaries: map[[32]byte]*workload.Binary{}}
}

// A Change is what to check.
type Change struct {
	New variant.Variant
	// Packages holds the import paths of the changed packages: true if a file that is not Go changed too.
	Packages map[string]bool
	// OldBlocks and NewBlocks are those of the changed packages.
	OldBlocks, NewBlocks *blocks.Set
}

// A Result is what a search found.
type Result struct {
	// Difference is nil if none was found. Doubt is one that only private code shows, whose callers changed with it.
	Difference, Doubt *Difference
	// Inputs counts the cases on which the sides were compared, and Compared names what they called.
	Inputs   int
	Compared []string
	// Skipped says why other code that leads to the change was not compared.
	Skipped []string
	// Executed holds the numbers of the new side's blocks that ran.
	Executed map[int]bool
	// Unchanged is set if no declaration differs.
	Unchanged bool
}

// Check searches for a difference. An error means that ctx ended or that the machine is at fault.
func (c *Checker) Check(ctx context.Context, change Change) (*Result, error) {
	old, next, hosts, err := c.read(ctx, change)
	if err != nil {
		return nil, err
	}
	changed := codegraph.Changed(old, next, change.Packages)
	result := &Result{Executed: map[int]bool{}}
	for _, host := range hosts {
		plan, err := calls.NewPlan(ctx, old, next, host, changed)
		if err != nil {
			return nil, err
		}
		if result.Skipped = append(result.Skipped, plan.Skipped...); len(plan.Targets) == 0 {
			continue
		}
		err = c.checkPackage(ctx, change, host, plan, [2]*codegraph.Graph{old, next}, result)
		if broken, ok := errors.AsType[*workload.BuildError](err); ok {
			result.Skipped, err = append(result.Skipped, "the calls to "+host+" do not build: "+broken.First()), nil
		} else if noStart, ok := errors.AsType[errNoStart](err); ok {
			result.Skipped, err = append(result.Skipped, noStart.Error()), nil
		}
		if err != nil || result.Difference != nil {
			return result, err
		}
	}
	result.Unchanged = len(changed) == 0 && len(result.Skipped) == 0
	return result, nil
}

func (c *Checker) checkPackage(ctx context.Context, change Change, host string, plan *calls.Plan, graphs [2]*codegraph.Graph, result *Result) error {
	rng := rand.New(rand.NewPCG(1, 2))
	s := &search{
		ctx: ctx, plan: plan, rng: rng, generator: calls.NewGenerator(plan, rng, gather(rng, plan, graphs, change.New, host)),
		executed: result.Executed, hangs: map[*calls.Routine]int{}, works: map[*calls.Routine]bool{}, stateful: plan.Stateful,
	}
	var err error
	if s.old, s.next, err = c.build(ctx, change, host, plan); err != nil {
		return err
	}
	defer s.next.binary.Remove()
	for i, set := range []*blocks.Set{change.OldBlocks, change.NewBlocks} {
		for _, block := range set.Blocks {
			s.changed[i] = append(s.changed[i], block.Changed)
		}
	}
	for _, t := range plan.Targets {
		s.targets = append(s.targets, &target{Target: t, features: map[uint64]bool{}, ignored: map[aspect]bool{}, batch: 4 * smallestBatch})
	}
	reachable := plan.Reach(graphs[1])
	unreached := func() bool {
		for id, block := range change.NewBlocks.Blocks {
			if _, ok := reachable[block.Decl]; ok && block.Changed && !block.OnlyFails && !s.executed[id] {
				return true
			}
		}
		return false
	}
	if err := s.conclude(unreached, result); err != nil {
		return err
	}
	// A change to a constant or a variable alone has no blocks to go by.
	byBlocks := slices.ContainsFunc(change.NewBlocks.Blocks, func(b blocks.Block) bool { _, ok := reachable[b.Decl]; return ok && b.Changed })
	s.tally(byBlocks, result)
	return nil
}

// conclude searches, and decides what each finding means.
func (s *search) conclude(unreached func() bool, result *Result) error {
	var private *finding
	for {
		found, err := s.explore(func() int {
			if private != nil || unreached() {
				return overtime
			}
			return 1
		})
		for _, t := range s.targets {
			if found == nil && err == nil && s.stateful && !t.retired {
				found, err = s.tryTogether(t)
			}
		}
		if err != nil {
			return err
		}
		if found == nil {
			break
		}
		if !found.target.Shielded {
			result.Difference, err = s.describe(found)
			return err
		}
		// What counts is whether its callers show it.
		s.generator.Stress(found.last())
		if found.target.retired = true; private == nil || found.weight() > private.weight() {
			private = found
		}
	}
	if private == nil || private.weight() == 0 {
		return nil
	}
	difference, err := s.describe(private)
	if private.weight() == 1 {
		result.Doubt = difference
	} else if result.Difference = difference; err == nil {
		difference.Summary += " (no caller was found to pass it this)"
	}
	return err
}

// weight says what it means that private code differs where its callers were
// not seen to: 0 for nothing, 1 for doubt, 2 for a difference all the same.
func (f *finding) weight() int {
	switch {
	case f.target.Forged || len(f.last().Calls) > 1 || f.key.Kind == harness.Subject || f.key.Kind == harness.Argument && f.target.CallersChanged:
		return 0
	case f.target.CallersChanged:
		return 1
	}
	return 2
}

// tally adds what was compared, and what was not, to the result.
func (s *search) tally(byBlocks bool, result *Result) {
	compared := map[string]bool{}
	for _, t := range s.targets {
		inputs, name := t.compared, t.Focus[0].Name
		if byBlocks {
			inputs = t.onChange
		}
		switch {
		case t.unsteady:
			result.Skipped = append(result.Skipped, name+" disagrees with itself")
		case t.compared == 0:
			result.Skipped = append(result.Skipped, name+" hangs or panics on every generated input")
		case inputs == 0:
			result.Skipped = append(result.Skipped, "no generated input took "+name+" to the change")
		case !t.retired:
			result.Inputs += inputs
			for _, r := range t.Focus {
				compared[r.Name] = compared[r.Name] || !s.generator.Banned[r]
			}
		}
	}
	maps.DeleteFunc(compared, func(_ string, called bool) bool { return !called })
	result.Compared = append(result.Compared, slices.Sorted(maps.Keys(compared))...)
}
