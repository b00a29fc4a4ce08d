package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// A function is a top-level benchmark, on one side or both.
type function struct {
	pkg       *gotool.Package // the new side's, if it has it
	name      string
	on        [2]bool
	identical bool
}

// gatherBenchmarks builds both sides, and finds the benchmarks that run on both.
func (c *comparison) gatherBenchmarks(ctx context.Context) error {
	filter, err := workload.ParseFilter(c.Bench)
	if err != nil {
		return err
	}
	list := c.declaredFunctions
	if c.change.sides[measure.New].Prebuilt != nil {
		list = c.listedFunctions
	}
	functions, err := list(ctx, filter)
	if err != nil {
		return err
	}
	carrier := newCarrier(c)
	var unreached []string
	for i, f := range functions {
		if !c.Shard.Has(i) {
			continue
		}
		if c.spent > c.Budget/2 && len(c.subjects) > 0 {
			unreached = append(unreached, f.name)
		} else if err := c.gatherFunction(ctx, carrier, f, filter.Within(f.name)); err != nil {
			return err
		}
	}
	if len(unreached) > 0 {
		c.Report.Warn("Listing the benchmarks took half the budget, so %s not reached: %s. Raise -budget, or use -bench or -shard.",
			report.Were(len(unreached), "benchmark"), report.Some(unreached))
	}
	if len(functions) > 0 && c.Shard.Count == 0 && len(c.subjects)+len(c.unpaired)+len(c.Report.Against) == 0 {
		return problem.New("no benchmark that matches -bench %s gives a result", problem.Quote(c.Bench)).Showing(strings.Join(c.Report.Warnings, "\n")).
			Advise("Nothing was measured. See what runs.").Try("go test -run '^$' -bench . ./...")
	}
	// The quick ones first, so that a short budget settles the most.
	cost := func(s measure.Subject) time.Duration {
		return s.(*measure.Benchmark).PerOp.Truncate(20 * time.Millisecond)
	}
	slices.SortStableFunc(c.subjects, func(a, b measure.Subject) int { return cmp.Compare(cost(a), cost(b)) })
	return c.checkBenchmarks(ctx)
}

// declaredFunctions lists the benchmarks of the packages that were named, or else that the change reaches.
func (c *comparison) declaredFunctions(ctx context.Context, filter workload.Filter) ([]function, error) {
	var functions []function
	var declared []workload.Decl
	for _, pkg := range c.change.project(measure.New).Named {
		reached := c.change.Reaches(pkg)
		if !reached && !c.change.named {
			continue
		}
		first := len(functions)
		for _, side := range []int{measure.New, measure.Old} {
			own := c.change.project(side).Package(pkg.ImportPath)
			if own == nil {
				continue
			}
			decls, err := workload.Declared(c.change.sides[side].Variant, own)
			if err != nil {
				return nil, c.brokenSide(&measure.SideFailure{Side: side, Err: err})
			}
			for _, d := range decls {
				if side == measure.New {
					declared = append(declared, d)
				}
				if i := slices.IndexFunc(functions[first:], func(f function) bool { return f.name == d.Name }); i >= 0 {
					functions[first+i].on[side] = true
				} else if filter.Within(d.Name) != "" {
					functions = append(functions, function{pkg: pkg, name: d.Name, on: [2]bool{side == measure.Old, side == measure.New}, identical: !reached})
				}
			}
		}
	}
	if len(functions) == 0 {
		return nil, c.whyNoFunctions(ctx, filter, declared)
	}
	return functions, nil
}

// whyNoFunctions returns nil where the change just reaches no benchmark.
func (c *comparison) whyNoFunctions(ctx context.Context, filter workload.Filter, declared []workload.Decl) error {
	v := c.change.sides[measure.New].Variant
	if len(declared) > 0 {
		return filter.NoMatch(v, "compare", declared)
	}
	if err := workload.Compiles(ctx, v); err != nil {
		return c.brokenSide(&measure.SideFailure{Side: measure.New, Err: err})
	}
	if c.change.named || c.change.Everywhere {
		return workload.NoBenchmarks(v)
	}
	if c.change.Identical() {
		c.Report.Summary = "Both sides are identical, so the change reaches no benchmark. Nothing was measured."
	}
	return nil
}

// brokenSide words a side that does not build. Other errors pass through.
func (c *comparison) brokenSide(err error) error {
	failure, ok := errors.AsType[*measure.SideFailure](err)
	if !ok {
		return err
	}
	if broken, ok := errors.AsType[*workload.BuildError](failure.Err); ok {
		return problem.New("the %s side, %s, does not build", failure.SideName(), c.change.Names[failure.Side]).Showing(broken.Output).
			Advise("Nothing was measured, and your files are unchanged. Mend the errors above, or choose another side.")
	}
	return failure.Err
}

// A listing is what one function gives on one side.
type listing struct {
	found    []workload.Benchmark
	failures []*workload.Failure
}

func (l listing) has(bm workload.Benchmark) bool {
	return slices.ContainsFunc(l.found, func(other workload.Benchmark) bool { return other.Name == bm.Name })
}

// fails reports whether the named benchmark, or one above it, fails.
func (l listing) fails(name string) bool {
	return slices.ContainsFunc(l.failures, func(f *workload.Failure) bool { return strings.HasPrefix(name+"/", f.Name+"/") })
}

func (c *comparison) list(ctx context.Context, side *measure.Side, f function, pattern string) (listing, error) {
	bin, err := side.Tests(ctx, f.pkg)
	if err != nil {
		return listing{}, err
	}
	started := time.Now()
	found, failures, err := bin.List(ctx, c.Job, f.name, pattern)
	c.spent += time.Since(started)
	return listing{found, failures}, err
}

func (c *comparison) gatherFunction(ctx context.Context, carrier *carrier, f function, pattern string) error {
	sides := c.change.sides
	if f.on[measure.Old] && f.on[measure.New] {
		c.Progress.Tick("building %s", f.pkg.ImportPath)
		if err := sides.Build(ctx, f.pkg, false); err != nil {
			return c.brokenSide(err)
		}
	}
	var lists [2]listing
	for side := range sides {
		if f.on[side] {
			var err error
			if lists[side], err = c.list(ctx, sides[side], f, pattern); err != nil {
				return c.brokenSide(&measure.SideFailure{Side: side, Err: err})
			}
		}
	}
	old, new := lists[measure.Old], lists[measure.New]
	c.reportFailures(old, new)
	var added []workload.Benchmark
	for _, bm := range new.found {
		switch {
		case old.has(bm):
			c.subjects = append(c.subjects, &measure.Benchmark{Benchmark: bm, Sides: sides, Identical: f.identical})
		case old.fails(bm.Name):
			c.addUnpaired(bm, measure.New, "it failed on the old side")
		default:
			added = append(added, bm)
		}
	}
	for _, bm := range old.found {
		if new.fails(bm.Name) {
			c.addUnpaired(bm, measure.Old, "it failed on the new side")
		} else if !new.has(bm) {
			c.addUnpaired(bm, measure.Old, "only on the old side")
			c.Report.Warn("%s is on the old side only.", bm.Name)
		}
	}
	return carrier.carry(ctx, f, pattern, added)
}

func (c *comparison) reportFailures(old, new listing) {
	for _, f := range new.failures {
		switch {
		case old.fails(f.Name):
			c.Report.Warn("On both sides, %v.", f)
		case f.Skipped && len(old.found) == 0:
			c.Report.Warn("%v.", f)
		default:
			c.Report.Fail("On the new side only, %v.", f)
		}
	}
	for _, f := range old.failures {
		if !new.fails(f.Name) {
			c.Report.Warn("On the old side, %v.", f)
		}
	}
}

// addUnpaired adds the row of a benchmark that ran on one side only, with the time of that one cold run.
func (c *comparison) addUnpaired(bm workload.Benchmark, side int, note string) {
	row := report.Comparison{Pkg: bm.Pkg.ImportPath, Name: bm.ShortName(), Procs: bm.Procs, Unit: report.UnitTime, Verdict: report.Inconclusive, Note: note}
	if side == measure.Old {
		row.Old, row.NOld = bm.PerOp.Seconds(), 1
	} else {
		row.New, row.NNew = bm.PerOp.Seconds(), 1
	}
	c.unpaired = append(c.unpaired, row)
}
