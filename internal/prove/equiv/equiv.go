// Package equiv runs generated calls on both sides of a change, each side in
// processes of its own, and searches for one on which they disagree.
package equiv

import (
	"context"
	"errors"
	"maps"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid/fixed"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Checker compares changes with one old variant, and keeps what it has read and built of that.
type Checker struct {
	old        variant.Variant
	graphs     map[string]*codegraph.Graph // by the import paths that were asked for
	binaries   *binaries.Cache
	canConfine func(context.Context) error
}

// New returns a Checker. It serves one call of Check at a time. canConfine is confine.Check, except in tests.
func New(old variant.Variant, cache *binaries.Cache, canConfine func(context.Context) error) *Checker {
	return &Checker{old: old, graphs: map[string]*codegraph.Graph{}, binaries: cache, canConfine: canConfine}
}

// A Change is what to check.
type Change struct {
	New variant.Variant
	// Packages holds the import paths of the changed packages: true if a file that is not Go changed too.
	Packages map[string]bool
	// OldBlocks and NewBlocks are those of the changed packages.
	OldBlocks, NewBlocks *blocks.Set
	// OtherWay, if set, compares the sides in another way. It is asked before a search takes extra time for what it has not reached.
	OtherWay func(*Result) (*compared.Result, error)
}

// A Result is what a search found.
type Result struct {
	compared.Result
	// Executed holds the numbers of the new side's blocks that ran, whether or not their outcome could be compared.
	Executed map[int]bool
	// Graphs holds the old and the new declarations, and Changed the keys of those that differ.
	Graphs  [2]*codegraph.Graph
	Changed map[string]bool
	// Unconfined says why code that may leave the process was not called. It is nil if it was.
	Unconfined error

	// inputs counts the cases on which the sides were compared, and called names what they called.
	inputs int
	called []string
	// searches are kept for Race.
	searches []*search
}

// Check searches for a difference. An error means that the search could not be carried out.
func (c *Checker) Check(ctx context.Context, change Change) (*Result, error) {
	result, hosts, err := c.begin(ctx, change)
	if err != nil {
		return nil, err
	}
	for _, host := range hosts {
		if !hasCode(c.old, host) || !hasCode(change.New, host) {
			continue
		}
		err := c.checkPackage(ctx, change, host, result)
		if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
			return nil, problem.New("the calls that pitstop generated for %s do not build", host).Showing(broken.Output).Advise(ownFault)
		}
		if noStart, ok := errors.AsType[errNoStart](err); ok {
			result.explainPackage(host, "its package does not start outside its tests: "+noStart.reason)
			continue
		}
		if err != nil || result.Difference != nil {
			return result, err
		}
	}
	result.finish(change.NewBlocks)
	return result, nil
}

// ownFault is the advice where pitstop's own code fails in the user's package.
const ownFault = "Old and new code were not compared. If the package builds and starts under go test, please report this as a fault in pitstop."

// begin reads both sides, and returns an empty result with the packages to call into.
func (c *Checker) begin(ctx context.Context, change Change) (*Result, []string, error) {
	old, next, hosts, err := c.read(ctx, change)
	if err != nil {
		return nil, nil, err
	}
	result := &Result{
		Result:   compared.Result{Old: map[int]bool{}, New: map[int]bool{}, Why: map[string]string{}},
		Executed: map[int]bool{}, Graphs: [2]*codegraph.Graph{old, next}, Changed: codegraph.Changed(old, next, change.Packages),
		Unconfined: c.canConfine(ctx),
	}
	// Without the patches nobody would know which calls ran into the confinement.
	for _, v := range []variant.Variant{c.old, change.New} {
		if _, fits := fixed.With(v); !fits && result.Unconfined == nil {
			result.Unconfined = errors.New("pitstop's patches do not fit the standard library of " + v.Project.Go.GOVERSION)
		}
	}
	return result, hosts, ctx.Err()
}

func (c *Checker) checkPackage(ctx context.Context, change Change, host string, result *Result) error {
	plan, err := calls.NewPlan(ctx, result.Graphs[0], result.Graphs[1], host, result.Changed, result.Unconfined == nil, records(change.New, host))
	if err != nil {
		return err
	}
	maps.Copy(result.Why, plan.Skipped)
	if len(plan.Targets) == 0 {
		return nil
	}
	s, err := c.newSearch(ctx, change, host, plan, result)
	if err != nil {
		return err
	}
	defer s.next.binary.Remove()
	if err := s.conclude(result); err != nil {
		return err
	}
	result.searches = append(result.searches, s)
	return nil
}

// explainPackage gives one reason for all of a package's declarations.
func (r *Result) explainPackage(importPath, why string) {
	for key, d := range r.Graphs[1].Decls {
		if d.Pkg.PkgPath == importPath {
			r.Why[key] = why
		}
	}
}

// finish sums up what was compared, and gives a changed function that was never reached the reason of its nearest caller that has one.
func (r *Result) finish(set *blocks.Set) {
	if r.inputs > 0 {
		r.What = report.Plural(r.inputs, "generated input") + " to " + report.Some(r.called)
	}
	users, own := r.Graphs[1].Users(), maps.Clone(r.Why)
	unreached := maps.Clone(r.Changed)
	for id := range r.New {
		delete(unreached, set.Blocks[id].Decl)
	}
	for key := range unreached {
		for user := range analysis.Walk([]string{key}, func(key string) []string { return users[key] }) {
			if own[user] != "" {
				r.Why[key] = own[user]
				break
			}
		}
	}
}
