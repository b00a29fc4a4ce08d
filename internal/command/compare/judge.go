package compare

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// judge measures the workloads, runs the gates if they were asked for, and explains what moved.
func (c *comparison) judge(ctx context.Context) error {
	if err := c.gather(ctx); err != nil {
		return err
	}
	samplers := make([]measure.Sampler, len(c.runners))
	for i, r := range c.runners {
		samplers[i] = r
	}
	referee := measure.NewReferee(samplers, measure.Options{
		Threshold: c.Threshold, Decide: append([]string{report.UnitTime}, c.FailOn...), Shares: c.Shard.Count, Progress: c.Progress,
	})
	err := c.measure(ctx, referee)
	c.Report.Comparisons = append(referee.Comparisons(), c.unpaired...)
	c.withholdDoubtfulGains()
	c.Report.Evidence = append(c.Report.Evidence, referee.Loads()...)
	maps.Copy(c.Report.Files, referee.SampleFiles())
	if err != nil {
		return err
	}
	if err := c.account(referee); err != nil {
		return err
	}
	if err := c.explain(ctx, referee); err != nil {
		return err
	}
	return conclude(c.Report)
}

func (c *comparison) measure(ctx context.Context, referee *measure.Referee) error {
	if len(c.runners) > 0 {
		c.Progress.Step("measuring %s", report.Plural(len(c.runners), "workload"))
	}
	// Samples come first, since the checks are never cut short and may take the rest of the budget.
	const enoughIfRefused = 30 * time.Second
	if err := referee.Run(ctx, min(max(c.budget.Left()/2, c.Budget/4), enoughIfRefused), nil); err != nil {
		return err
	}
	// A short budget must at least show a change that is plain from every pair.
	if err := referee.Run(ctx, min(c.budget.Left(), enoughIfRefused), func(s *measure.Series) bool { return !s.Interval(report.UnitTime).Bounded }); err != nil {
		return err
	}
	if err := c.checkWorkloads(ctx); err != nil {
		return err
	}
	if c.Prove && c.Shard.Index <= 1 {
		if goOn, err := c.prove(ctx); err != nil || !goOn {
			return err
		}
	}
	// Time is kept for an explanation only if there is something to explain.
	if err := referee.Run(ctx, c.budget.Left()-min(c.Budget/5, explainTime), nil); err != nil {
		return err
	}
	if len(c.toExplain(referee)) > 0 {
		return nil
	}
	return referee.Run(ctx, c.budget.Left(), nil)
}

func (c *comparison) prove(ctx context.Context) (goOn bool, err error) {
	c.Progress.Step("checking the behaviour")
	gates, err := prove.Pair(ctx, c.Progress, c.change.Pair, prove.Options{TestFlags: c.TestFlags, Workloads: c.workloads, Binaries: c.Binaries})
	c.Report.SetGates(gates, c.Allow)
	return !c.isRefused(), err
}

func (c *comparison) isRefused() bool {
	return slices.ContainsFunc(c.Report.Gates, func(g report.Gate) bool { return g.Status == report.Failed })
}

// workloads returns those that run on both sides.
func (c *comparison) workloads() []workload.Workload {
	var all []workload.Workload
	for _, r := range c.runners {
		all = append(all, r.Workload)
	}
	return all
}

// account reports failures during measurement, and what doubt would cost to remove.
func (c *comparison) account(referee *measure.Referee) error {
	measured := false
	for i, s := range referee.Series {
		measured = measured || s.Pairs() > 0
		switch f := s.Failure; {
		case f == nil:
		case c.runners[i].Workload.Info().Serves:
			if err := c.accountForServer(f); err != nil {
				return err
			}
		case f.Side == workload.New:
			c.Report.Fail("On the new side only, %v.", f)
		default:
			c.Report.Warn("On the old side, %v.", f)
		}
		if calibration := c.runners[i].Calibration; calibration != nil {
			c.Warn(calibration.Warnings...)
			if calibration.OutputDiffers && !c.Prove {
				c.Report.Warn("The two sides printed different output. Give -prove to see whether the change is the reason.")
			}
		}
	}
	if needed := referee.BudgetToSettle(); needed > 0 && !c.isRefused() {
		c.Report.Warn("The budget of %s ran out; about -budget %s would settle what is inconclusive.", budget.Format(c.Budget), budget.Format(max(needed, 2*c.Budget)))
	}
	switch {
	case measured || len(c.Report.Against) > 0 || c.isRefused():
		return nil
	case len(c.Report.Comparisons) == 0:
		return nil // the change reaches no workload
	case c.Shard.Count > 0 && len(c.runners) == 0:
		return nil // other shards may have something to measure
	}
	return problem.New("nothing could be measured on both sides").Showing(strings.Join(c.Report.Warnings, "\n")).
		Advise("A workload must run on the old side as well as the new.")
}
