// Package equiv runs generated calls on both sides of a change, each side in
// processes of its own, and searches for one on which they disagree.
package equiv

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Checker compares changes with one old variant, and keeps what it has read and built of that.
type Checker struct {
	old      variant.Variant
	graphs   map[string]*codegraph.Graph // by the import paths that were asked for
	binaries *binaries.Cache
}

// New returns a Checker. It serves one call of Check at a time.
func New(old variant.Variant, cache *binaries.Cache) *Checker {
	return &Checker{old: old, graphs: map[string]*codegraph.Graph{}, binaries: cache}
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

// Check searches for a difference. An error means that the search could not be carried out.
func (c *Checker) Check(ctx context.Context, change Change) (*Result, error) {
	old, next, hosts, err := c.read(ctx, change)
	if err != nil {
		return nil, err
	}
	changed := codegraph.Changed(old, next, change.Packages)
	result := &Result{Executed: map[int]bool{}}
	for _, host := range hosts {
		if !hasCode(c.old, host) || !hasCode(change.New, host) {
			result.Skipped = append(result.Skipped, "package "+host+" does not have code on both sides")
			continue
		}
		plan, err := calls.NewPlan(ctx, old, next, host, changed)
		if err != nil {
			return nil, err
		}
		result.Skipped = append(result.Skipped, plan.Skipped...)
		if len(plan.Targets) == 0 {
			continue
		}
		err = c.checkPackage(ctx, change, host, plan, [2]*codegraph.Graph{old, next}, result)
		if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
			return nil, problem.New("the calls that pitstop generated for %s do not build", host).Showing(broken.Output).Advise(ownFault)
		}
		if noStart, ok := errors.AsType[errNoStart](err); ok {
			result.Skipped = append(result.Skipped, "package "+host+" does not start in an empty folder: "+noStart.reason)
			continue
		}
		if err != nil || result.Difference != nil {
			return result, err
		}
	}
	result.Unchanged = len(changed) == 0 && len(result.Skipped) == 0
	return result, nil
}

// ownFault is the advice where pitstop's own code fails in the user's package.
const ownFault = "Old and new code were not compared. If the package builds and starts under go test, please report this as a fault in pitstop."

func (c *Checker) checkPackage(ctx context.Context, change Change, host string, plan *calls.Plan, graphs [2]*codegraph.Graph, result *Result) error {
	s, err := c.newSearch(ctx, change, host, plan, graphs)
	if err != nil {
		return err
	}
	defer s.next.binary.Remove()
	s.executed = result.Executed
	return s.conclude(result)
}

// conclude searches, and decides what each finding means.
func (s *search) conclude(result *Result) error {
	var private *finding // the weightiest difference in code whose callers are all tried too
	for {
		found, err := s.nextFinding(private != nil)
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
		found.target.retired = true
		if private == nil || found.weight() > private.weight() {
			private = found
		}
	}
	s.tally(result)
	if private == nil || private.weight() == harmless {
		return nil
	}
	difference, err := s.describe(private)
	if err != nil {
		return err
	}
	if private.weight() == doubtful {
		result.Doubt = difference
		return nil
	}
	difference.Summary += " (no caller was found to pass it this)"
	result.Difference = difference
	return nil
}

// nextFinding tries calls in a row, and then at the same time. It returns nil if the sides agree.
func (s *search) nextFinding(inDoubt bool) (*finding, error) {
	found, err := s.explore(inDoubt)
	for _, t := range s.targets {
		if found != nil || err != nil {
			break
		}
		if s.plan.Stateful && !t.retired {
			found, err = s.tryTogether(t)
		}
	}
	return found, err
}

// A weight is what it means that private code differs where its callers were not seen to.
type weight int

const (
	harmless weight = iota
	doubtful
	decisive
)

func (f *finding) weight() weight {
	switch {
	case f.target.Forged || len(f.last().Calls) > 1:
		return harmless // no caller may ever get it into this state
	case f.key.Kind == harness.Receiver:
		return harmless // only its private state differs
	case f.target.CallersChanged && f.key.Kind == harness.Argument:
		return harmless // they may now lend it a buffer
	case f.target.CallersChanged:
		return doubtful
	}
	return decisive
}

// tally adds what was compared, and what was not, to the result.
func (s *search) tally(result *Result) {
	compared := map[string]bool{}
	for _, t := range s.targets {
		inputs, name := t.compared, t.Focus[0].Name
		// A change to an embedded file, or to assembly, has no blocks to go by.
		if len(s.wanted) > 0 {
			inputs = t.onChange
		}
		switch {
		case t.unsteady:
			result.Skipped = append(result.Skipped, name+" disagrees with itself")
		case t.compared == 0:
			result.Skipped = append(result.Skipped, name+" hangs, panics or runs out of memory on every generated input")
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
