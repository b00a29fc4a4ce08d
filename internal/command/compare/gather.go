package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/finding/benchcheck"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

// A group is one workload.Group, as each side has it; nil on a side that lacks it.
type group struct {
	on  [2]*workload.Group
	pkg *gotool.Package // the new side's
	// sides are those that have it. added is set if it takes the change's own tests.
	sides measure.Sides
	added bool
}

func (g *group) any() *workload.Group { return cmp.Or(g.on[workload.New], g.on[workload.Old]) }

func (g *group) onBothSides() bool { return g.on[workload.Old] != nil && g.on[workload.New] != nil }

// gather builds both sides, starts the budget, and finds the workloads that run on both.
func (c *comparison) gather(ctx context.Context) error {
	next := c.change.sides[workload.New]
	kind, err := catalog.KindOf(ctx, next.Project, catalog.Request{Settings: c.Settings(), Bench: c.Bench, Program: c.Program, Service: c.Service})
	if err != nil {
		return err
	}
	// A program was asked for by name, so it is measured even if the change does not reach it.
	wanted := slices.DeleteFunc(slices.Clone(next.Project.Named), func(pkg *gotool.Package) bool {
		return !c.change.named && c.Program == nil && !c.change.Reaches(pkg)
	})
	all, err := c.findGroups(ctx, kind, wanted)
	if err != nil {
		return err
	}
	var groups []*group
	for i, g := range all {
		if c.Shard.Has(i) {
			groups = append(groups, g)
		}
	}
	if err := c.buildFirst(ctx, groups); err != nil {
		return err
	}
	c.budget = c.StartBudget()
	if err := c.pairAll(ctx, kind, groups); err != nil {
		return err
	}
	foundNothing := len(c.runners)+len(c.unpaired)+len(c.Report.Against) == 0
	c.Report.Calls = workload.CallsOf(c.workloads(), c.leftOut)
	hasBenchmarks := slices.ContainsFunc(groups, func(g *group) bool { return !g.any().Optional })
	if len(groups) > 0 && c.Shard.Count == 0 && foundNothing {
		if !hasBenchmarks || c.Calls {
			return c.noneFound(ctx, kind, wanted)
		}
		return problem.New("no %s that matches -bench %s gives a result", kind.Noun(), problem.Quote(c.Bench)).Showing(strings.Join(c.Report.Warnings, "\n")).
			Advise("Nothing was measured. See what runs.").Try("go test -run '^$' -bench . ./...")
	}
	// The quick ones first, so that a short budget settles the most.
	cost := func(r *measure.Runner) time.Duration { return r.Workload.Info().PerOp.Truncate(20 * time.Millisecond) }
	slices.SortStableFunc(c.runners, func(a, b *measure.Runner) int { return cmp.Compare(cost(a), cost(b)) })
	return nil
}

// findGroups returns the packages' groups on either side. It is an error if there are none, unless the change just reaches none.
func (c *comparison) findGroups(ctx context.Context, kind workload.Kind, pkgs []*gotool.Package) ([]*group, error) {
	var groups []*group
	for _, pkg := range pkgs {
		found, err := c.groupsOf(ctx, kind, pkg, c.change.sides)
		if err != nil {
			return nil, err
		}
		if found, err = c.withAddedGroups(ctx, kind, pkg, found); err != nil {
			return nil, err
		}
		groups = append(groups, found...)
	}
	next := c.change.sides[workload.New]
	if next.Prebuilt != nil && !slices.ContainsFunc(groups, (*group).onBothSides) {
		return nil, problem.New("the two binaries have no benchmark in common that matches -bench %s", problem.Quote(c.Bench)).
			Advise("Build both from the same package with go test -c.")
	}
	if len(groups) > 0 {
		return groups, nil
	}
	return nil, c.noneFound(ctx, kind, pkgs)
}

// noneFound returns the error for packages with no workload, unless the change just reaches none.
func (c *comparison) noneFound(ctx context.Context, kind workload.Kind, pkgs []*gotool.Package) error {
	err := kind.None(ctx, c.change.sides[workload.New].Variant, pkgs, nil)
	wasAskedFor := c.change.named || c.change.Everywhere || c.Calls
	if wasAskedFor || !errors.Is(err, workload.ErrNone) {
		return c.brokenSide(workload.OnSide(workload.New, err))
	}
	if c.change.Identical() {
		c.Report.Verdict = report.Same
		c.Report.Summary = "Both sides are identical, so the change reaches no benchmark. Nothing was measured."
	}
	return nil
}

// groupsOf returns a package's groups on either of two sides.
func (c *comparison) groupsOf(ctx context.Context, kind workload.Kind, pkg *gotool.Package, sides measure.Sides) ([]*group, error) {
	var groups []*group
	byName := map[string]*group{}
	for _, i := range []int{workload.New, workload.Old} {
		side, own := sides[i], pkg
		if side.Prebuilt == nil {
			own = side.Project.Package(pkg.ImportPath)
		}
		if own == nil {
			continue
		}
		found, err := kind.Groups(ctx, side, own)
		if err != nil {
			return nil, c.brokenSide(workload.OnSide(i, err))
		}
		for _, g := range found {
			if byName[g.Name] == nil {
				byName[g.Name] = &group{pkg: pkg, sides: sides}
				groups = append(groups, byName[g.Name])
			}
			byName[g.Name].on[i] = &g
		}
	}
	return groups, nil
}

// withAddedGroups returns a package's groups with those that the change adds.
func (c *comparison) withAddedGroups(ctx context.Context, kind workload.Kind, pkg *gotool.Package, groups []*group) ([]*group, error) {
	for _, sides := range c.change.fallbacks {
		found, err := c.groupsOf(ctx, kind, pkg, sides)
		if err != nil {
			return nil, err
		}
		for _, g := range found {
			if !slices.ContainsFunc(groups, func(known *group) bool { return known.any().Name == g.any().Name }) {
				g.added = true
				groups = append(groups, g)
			}
		}
	}
	return groups, nil
}

// buildFirst compiles all that is to be measured, and links the first of it. The budget does not count that.
func (c *comparison) buildFirst(ctx context.Context, groups []*group) error {
	shared := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !g.onBothSides() })
	if len(shared) == 0 {
		return nil
	}
	c.Progress.Step("building both sides")
	var pkgs []string
	for _, g := range shared {
		pkgs = append(pkgs, g.pkg.ImportPath)
	}
	pkgs = slices.Compact(pkgs)
	for _, side := range c.change.sides {
		if len(pkgs) > 1 {
			_ = binaries.Compiles(ctx, side.Variant, append([]string{"-test"}, pkgs...)...) // an error comes again when that package is linked
		}
	}
	_, err := shared[0].sides.Link(ctx, shared[0].any().Target, 0)
	if shared[0].isSpared(err) {
		return nil // its turn says so
	}
	return c.brokenSide(err)
}

// isSpared reports whether an error only says that an optional group did not build before the change either.
func (g *group) isSpared(err error) bool {
	failure, ok := errors.AsType[*workload.SideFailure](err)
	return ok && failure.Side == workload.Old && g.any().Unbuilt(err) != nil
}

// brokenSide words a side that does not build. Other errors pass through.
func (c *comparison) brokenSide(err error) error {
	failure, ok := errors.AsType[*workload.SideFailure](err)
	if !ok {
		return err
	}
	if broken, ok := errors.AsType[*binaries.BuildError](failure.Err); ok {
		return problem.New("the %s side, %s, does not build", failure.SideName(), c.change.Names[failure.Side]).Showing(broken.Output).
			Advise("Nothing was measured, and your files are unchanged. Mend the errors above, or choose another side.")
	}
	return failure.Err
}

// checkWorkloads warns of the new side's benchmarks that measure nothing.
func (c *comparison) checkWorkloads(ctx context.Context) error {
	side := c.change.sides[workload.New]
	if side.Prebuilt != nil {
		return nil
	}
	// These sides have the old benchmarks as well as the new.
	if len(c.carriedBack) > 0 {
		side = c.carriedBack[0].Sides[workload.New]
	}
	faults, err := benchcheck.Check(ctx, c.workloads(), benchcheck.Options{
		Variant: side.Variant, Builder: side, Progress: c.Progress, Limit: min(c.Budget/5, c.budget.LeftToFinish()/2), HarmlessLimit: c.Budget / 50,
	})
	if err == nil {
		c.Warn(faults.AsWarnings()...)
	}
	return err
}
