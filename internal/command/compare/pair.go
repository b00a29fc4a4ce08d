package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
	"github.com/pitstop/pitstop/internal/workload"
)

// pairAll lists the groups on both sides, for up to half of the budget.
func (c *comparison) pairAll(ctx context.Context, kind workload.Kind, groups []*group) error {
	// Where only some can be listed, they should be those that the change can affect.
	slices.SortStableFunc(groups, func(a, b *group) int { return order.FalseFirst(!c.change.Reaches(a.pkg), !c.change.Reaches(b.pkg)) })
	var unreached []string
	for _, g := range groups {
		if c.budget.Left() < c.Budget/2 && len(c.runners) > 0 {
			unreached = append(unreached, g.any().Name)
		} else if err := c.pair(ctx, g); err != nil {
			return err
		}
	}
	if len(unreached) > 0 {
		c.Report.Warn("Listing took half the budget, so %s not reached: %s. Raise -budget, or use -bench or -shard.",
			report.Were(len(unreached), kind.Noun()), report.Some(unreached))
	}
	return nil
}

// A listing is what one group gives on one side.
type listing struct{ workload.Listing }

func (l listing) has(w workload.Workload) bool {
	return slices.Contains(workload.Names(l.Workloads), w.Info().Name)
}

// fails reports whether the named workload, or one above it, fails.
func (l listing) fails(name string) bool {
	return slices.ContainsFunc(l.Failures, func(f *workload.Failure) bool { return strings.HasPrefix(name+"/", f.Name+"/") })
}

// list returns an empty listing for a nil group.
func list(ctx context.Context, side binaries.Side, g *workload.Group) (listing, error) {
	if g == nil {
		return listing{}, nil
	}
	bin, err := side.Binary(ctx, g.Target)
	if err != nil {
		return listing{}, err
	}
	found, err := g.List(ctx, bin)
	return listing{found}, err
}

// pair adds a runner for each of a group's workloads that both sides have, and reports the rest.
func (c *comparison) pair(ctx context.Context, g *group) error {
	sides := g.sides
	if g.onBothSides() {
		c.Progress.Tick("building %s", g.pkg.ImportPath)
		_, err := sides.Link(ctx, g.any().Target, 0)
		if g.isSpared(err) {
			c.Report.Warn("On the old side, %v.", g.any().Unbuilt(err))
			return nil
		}
		if err != nil {
			return c.brokenSide(err)
		}
	}
	var lists [2]listing
	for i, side := range sides {
		var err error
		if lists[i], err = list(ctx, side, g.on[i]); err != nil {
			return c.brokenSide(workload.OnSide(i, err))
		}
		c.Warn(lists[i].Warnings...)
		c.leftOut = append(c.leftOut, lists[i].LeftOut...)
	}
	old, next := lists[workload.Old], lists[workload.New]
	c.reportFailures(old, next)
	for _, w := range next.Workloads {
		switch {
		case old.has(w):
			c.addRunner(g, w)
		case old.fails(w.Info().Name):
			c.addUnpaired(w, workload.New, "it failed on the old side")
		case !old.Cut:
			c.addUnpaired(w, workload.New, "only on the new side")
			c.Report.Warn("%s is on the new side only: it does not build or run against the old code.", w.Info().Name)
		}
	}
	for _, w := range old.Workloads {
		if next.fails(w.Info().Name) {
			c.addUnpaired(w, workload.Old, "it failed on the new side")
		} else if !next.has(w) && !next.Cut {
			c.addUnpaired(w, workload.Old, "only on the old side")
			c.Report.Warn("%s is on the old side only.", w.Info().Name)
		}
	}
	return nil
}

func (c *comparison) addRunner(g *group, w workload.Workload) {
	r := &measure.Runner{Workload: w, Sides: g.sides, Identical: !c.change.Reaches(g.pkg)}
	c.runners = append(c.runners, r)
	if g.added {
		c.carriedBack = append(c.carriedBack, r)
		c.Report.Warn("%s is new, and was carried back to the old side.", w.Info().Name)
	}
}

func (c *comparison) reportFailures(old, next listing) {
	for _, f := range next.Failures {
		ranBefore := slices.ContainsFunc(workload.Names(old.Workloads), func(name string) bool { return strings.HasPrefix(name+"/", f.Name+"/") })
		switch {
		case old.fails(f.Name):
			c.Report.Warn("On both sides, %v.", f)
		case !ranBefore && (f.Skipped || old.Cut):
			c.Report.Warn("%v.", f)
		default:
			c.Report.Fail("On the new side only, %v.", f)
		}
	}
	for _, f := range old.Failures {
		if !next.fails(f.Name) {
			c.Report.Warn("On the old side, %v.", f)
		}
	}
}

// addUnpaired adds the row of a workload that ran on one side only, with the time of that one cold run.
func (c *comparison) addUnpaired(w workload.Workload, side int, note string) {
	info := w.Info()
	row := report.Comparison{Pkg: info.Target.Pkg, Name: info.RowName, Procs: info.Procs, Unit: report.UnitTime, Verdict: report.Inconclusive, Note: note}
	if side == workload.Old {
		row.Old, row.NOld = info.PerOp.Seconds(), 1
	} else {
		row.New, row.NNew = info.PerOp.Seconds(), 1
	}
	c.unpaired = append(c.unpaired, row)
}
