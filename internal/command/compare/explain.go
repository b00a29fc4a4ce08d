package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/command/diagnose"
	"github.com/pitstop/pitstop/internal/finding/benchcheck"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// mostExplained bounds the workloads that are profiled on both sides.
const mostExplained = 4

// explain traces the rows that moved to lines and compiler decisions: the worse ones first, then the largest.
func (c *comparison) explain(ctx context.Context, referee *measure.Referee) error {
	sides := c.change.sides
	if sides[measure.New].Prebuilt != nil {
		return nil
	}
	var moved []*measure.Contest
	for _, contest := range referee.Contests {
		if b, ok := contest.Subject.(*measure.Benchmark); weight(contest) > 0 && (!ok || b.Sides == sides) {
			moved = append(moved, contest)
		}
	}
	if len(moved) == 0 {
		return nil
	}
	slices.SortStableFunc(moved, func(a, b *measure.Contest) int { return cmp.Compare(weight(b), weight(a)) })
	change := diagnose.Change{Program: c.program}
	for _, contest := range moved[:min(len(moved), mostExplained)] {
		if b, ok := contest.Subject.(*measure.Benchmark); ok {
			change.Benchmarks = append(change.Benchmarks, b.Benchmark)
		}
	}
	return diagnose.ExplainChange(ctx, c.Job, sides[measure.Old].Variant, sides[measure.New].Variant, change)
}

// weight is how much a contest calls for an explanation; 0 if nothing moved.
func weight(c *measure.Contest) float64 {
	var total float64
	for unit, importance := range map[string]float64{report.UnitTime: 10, report.UnitAllocs: 1, report.UnitBytes: 1} {
		size := 1 + min(math.Abs(c.Interval(unit).Median), 3)
		switch c.Verdict(unit) {
		case report.Worse:
			total += 100 * importance * size
		case report.Better:
			total += importance * size
		}
	}
	return total
}

// checkBenchmarks warns of the new side's benchmarks that measure nothing.
func (c *comparison) checkBenchmarks(ctx context.Context) error {
	side := c.change.sides[measure.New]
	if side.Prebuilt != nil || len(c.subjects) == 0 {
		return nil
	}
	suite := new(workload.Suite)
	for _, s := range c.subjects {
		bm := s.(*measure.Benchmark).Benchmark
		bin, err := side.Tests(ctx, bm.Pkg)
		if err != nil {
			return err
		}
		suite.Add(bin, bm)
	}
	faults, err := benchcheck.Check(ctx, c.Job, side.Variant, suite)
	if err == nil {
		faults.Warn(c.Report)
	}
	return err
}
