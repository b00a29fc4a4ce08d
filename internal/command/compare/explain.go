package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// mostExplained bounds the workloads that are profiled on both sides.
	mostExplained = 4
	// explainTime is about what that takes, and sideTime the timed work in each profile.
	explainTime = 15 * time.Second
	sideTime    = 700 * time.Millisecond
)

// toExplain returns the workloads whose rows moved: the worse ones first, then the largest.
func (c *comparison) toExplain(referee *measure.Referee) []workload.Workload {
	if !c.Explain || c.change.sides[workload.New].Prebuilt != nil {
		return nil
	}
	var moved []workload.Workload
	weights := map[workload.Workload]float64{}
	for i, s := range referee.Series {
		r := c.runners[i]
		carriedBack := slices.Contains(c.carriedBack, r)
		weights[r.Workload] = weight(s)
		if weights[r.Workload] > 0 && !carriedBack {
			moved = append(moved, r.Workload)
		}
	}
	slices.SortStableFunc(moved, func(a, b workload.Workload) int { return cmp.Compare(weights[b], weights[a]) })
	return moved[:min(len(moved), mostExplained)]
}

// weight is how much a series calls for an explanation; 0 if nothing moved.
func weight(s *measure.Series) float64 {
	var total float64
	for unit, importance := range map[string]float64{report.UnitTime: 10, report.UnitCPU: 10, report.UnitAllocs: 1, report.UnitBytes: 1} {
		size := 1 + min(math.Abs(s.Interval(unit).Median), 3)
		switch s.Verdict(unit) {
		case report.Worse:
			total += 100 * importance * size
		case report.Better:
			total += importance * size
		}
	}
	return total
}

// explain traces the rows that moved to lines and compiler decisions.
func (c *comparison) explain(ctx context.Context, referee *measure.Referee) error {
	moved := c.toExplain(referee)
	if len(moved) == 0 {
		return nil
	}
	// The verdicts stand without their explanation.
	if err := c.traceToLines(ctx, moved); err != nil && ctx.Err() == nil {
		c.Report.Warn("The change could not be traced to lines: %s.", problem.FirstLine(err))
	}
	return ctx.Err()
}

// traceToLines profiles both sides. It reports the lines whose cost moved, the compiler's
// decisions that changed, and the profiles, with the new side's cost by line.
func (c *comparison) traceToLines(ctx context.Context, moved []workload.Workload) error {
	// Each side gets a third of the time; the last is for asking the compiler.
	left := c.budget.LeftToFinish()
	before, profiled, err := c.profileSide(ctx, workload.Old, moved, left/3)
	if err != nil {
		return err
	}
	// The new side must have all that the old side had time for.
	after, _, err := c.profileSide(ctx, workload.New, profiled, max(left/3, explainTime))
	if err != nil {
		return err
	}
	c.Report.Merge(after.Profiles("new"))
	c.Report.Merge(before.Profiles("old"))
	decisions, err := finding.ChangedDecisions(ctx, before, after)
	c.Report.Merge(&report.Report{Shifts: append(finding.Shifts(before, after), decisions...), Lines: after.Lines, Decisions: after.Decisions})
	return err
}

func (c *comparison) profileSide(ctx context.Context, side int, workloads []workload.Workload, limit time.Duration) (*finding.Result, []workload.Workload, error) {
	recorder := record.New(c.change.sides[side], c.Progress)
	defer recorder.Close()
	queue := workload.QueueOf(workloads)
	runs, err := recorder.ProfileAll(ctx, queue, record.Plan{Time: limit, Longest: sideTime, Limit: max(c.Budget, workload.Patience)})
	c.Warn(recorder.Warnings...)
	if err == nil && len(queue.Failures) > 0 {
		err = queue.Failures[0]
	}
	var profiled []workload.Workload
	for _, run := range runs {
		profiled = append(profiled, run.Workload)
		// A whole process's profile is scaled to its CPU time, which is not what its rows give.
		if info := run.Workload.Info(); info.Loops {
			useMedians(c.Report.Comparisons, info, side, run.PerOp)
		}
	}
	return finding.Join(c.change.sides[side].Variant, record.Recordings(runs), nil, finding.Options{}), profiled, err
}

// useMedians sets a recording's costs to those of its rows, which are surer than one profiled run. Where a row
// did not move, both sides get the same, so that no line is blamed for a difference that the referee did not find.
func useMedians(rows []report.Comparison, info workload.Info, side int, perOp map[string]float64) {
	for _, row := range rows {
		if row.Pkg != info.Target.Pkg || row.Name != info.RowName || row.Procs != info.Procs {
			continue
		}
		perOp[row.Unit] = row.New
		moved := row.Verdict == report.Better || row.Verdict == report.Worse
		if moved && side == workload.Old {
			perOp[row.Unit] = row.Old
		}
	}
}
