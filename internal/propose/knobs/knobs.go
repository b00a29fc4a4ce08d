// Package knobs tries settings of the runtime and the compiler through the
// referee, and weighs the time that each saves against the memory that it takes.
package knobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/order"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/workload"
)

// The rules' ids.
const (
	gogc       = "gogc"
	gomemlimit = "gomemlimit"
	gomaxprocs = "gomaxprocs"
	pgo        = "pgo"
)

// IDs lists the knobs, as -rules names them.
var IDs = []string{gogc, gomemlimit, gomaxprocs, pgo}

// mostWorkloads bounds the workloads that each setting is measured on.
const mostWorkloads = 3

// Options say what to try, and on what.
type Options struct {
	Rules    []string
	Original binaries.Side
	// Runs are the profiles of the workloads to choose from.
	Runs      []*record.Run
	Threshold float64
	MaxMemory int64 // bytes; 0 for the default
	// ProcsAreSet says that -cpu has chosen GOMAXPROCS.
	ProcsAreSet bool
	Budget      *budget.Budget
	Progress    *progress.Meter
	// NewSampler returns the sampler of a runner, which must also report peak memory where it can.
	NewSampler func(*measure.Runner) measure.Sampler
}

type tuner struct {
	Options
	found  *report.Report
	chosen []*record.Run
	// peak is the most memory that a chosen workload takes as it is; 0 where that cannot be measured.
	peak, limit float64
}

// Try returns a part of a report with a trial for each setting. Of those that help, the recommended ones have the outcome Kept.
func Try(ctx context.Context, opts Options) (*report.Report, error) {
	t := &tuner{Options: opts, found: report.New("")}
	// A setting is for the whole process, so the workloads that allocate fastest stand for the rest.
	t.chosen = slices.SortedStableFunc(slices.Values(opts.Runs), func(a, b *record.Run) int { return cmp.Compare(allocationRate(b), allocationRate(a)) })
	t.chosen = t.chosen[:min(len(t.chosen), mostWorkloads)]
	err := t.findLimit(ctx)
	var results []*result
	settings := t.settings()
	for i, s := range settings {
		res := &result{Trial: report.Trial{Rule: s.rule, Setting: s.text, Outcome: report.Untried, Reason: "the budget was spent"}}
		results = append(results, res)
		hasTime := i == 0 || t.Budget.Left() > 0
		if err == nil && hasTime {
			// Most settings are soon seen not to help, so the time is cut at most three ways.
			share := t.Budget.Left() / time.Duration(min(len(settings)-i, 3))
			err = t.try(ctx, s, res, max(share, time.Second))
		}
	}
	t.found.Trials = recommend(results, t.limit, t.Threshold)
	return t.found, err
}

// allocationRate is in bytes a second.
func allocationRate(run *record.Run) float64 {
	return run.PerOp[report.UnitBytes] / max(run.PerOp[report.UnitTime], 1e-12)
}

// sampler lengthens a workload's samples until they fill a heap of the given size a few times.
func (t *tuner) sampler(run *record.Run, side binaries.Side, heap float64) measure.Sampler {
	const fills, shortest, longest = 3, 0.05, 1.0
	seconds := shortest
	if rate := allocationRate(run); rate*10*longest > heap {
		seconds = min(max(fills*heap/rate, shortest), longest)
	}
	return t.NewSampler(&measure.Runner{Workload: run.Workload, Sides: measure.Sides{t.Original, side}, Length: time.Duration(seconds * float64(time.Second))})
}

// findLimit measures the peak memory with nothing set, and from that the default limit.
func (t *tuner) findLimit(ctx context.Context) error {
	for _, run := range t.chosen {
		sampler := t.sampler(run, t.Original, 0)
		if sampler.Prepare(ctx, 0) == nil {
			sample, _ := sampler.Sample(ctx, workload.Old, 0) // a failure shows again in each trial
			t.peak = max(t.peak, sample.Values[report.UnitPeakMemory])
		}
	}
	const headroom = 128 << 20
	switch {
	case ctx.Err() != nil:
	case t.peak == 0:
		t.found.Warn("Peak memory could not be measured, so the settings are judged by time alone.")
	case t.MaxMemory == 0:
		t.limit = max(2*t.peak, t.peak+headroom)
	default:
		t.limit = float64(t.MaxMemory)
		if t.peak > t.limit {
			t.found.Warn("With nothing set, the peak memory is already %s, which is over -max-memory.", memory(t.peak))
		}
	}
	return ctx.Err()
}

func memory(n float64) string { return report.Quantity(n, report.UnitPeakMemory) }

func (t *tuner) try(ctx context.Context, s setting, res *result, limit time.Duration) error {
	t.Progress.Step("trying %s", s.text)
	side, err := s.side()
	if err != nil {
		res.Reason = err.Error()
		return nil
	}
	var samplers []measure.Sampler
	for _, run := range t.chosen {
		sampler := t.sampler(run, side, s.heap)
		samplers = append(samplers, sampler)
		// A guided build compiles every dependency again, which would leave its trial no time.
		if broken, ok := errors.AsType[*binaries.BuildError](sampler.Prepare(ctx, 0)); ok {
			res.Reason = "it does not build: " + broken.First()
			return nil
		}
	}
	referee := measure.NewReferee(samplers, measure.Options{Threshold: t.Threshold, Rough: true, Progress: t.Progress, Now: t.Budget.Now})
	// A row that does not lean to a gain once it has an interval gets no more than that.
	err = referee.Run(ctx, limit, func(s *measure.Series) bool {
		in := s.Interval(report.UnitTime)
		return !in.Bounded || in.Median < -t.Threshold
	})
	res.judge(referee)
	t.Progress.Note("%s: %s", s.text, res.Reason)
	return err
}

// A result is a setting's trial and the figures that settings are ranked by.
type result struct {
	report.Trial
	// ratio is the best new / old of time, and peak the most memory.
	ratio, peak float64
}

func (r *result) judge(referee *measure.Referee) {
	r.Comparisons = referee.Comparisons()
	rank := map[report.Verdict]int{report.Worse: 3, report.Better: 2, report.Inconclusive: 1}
	var decisive report.Comparison
	for i, c := range referee.Series {
		if c.Failure != nil {
			r.Outcome, r.Reason = report.Rejected, c.Failure.Error()
			return
		}
		if row := c.Comparison(report.UnitTime); i == 0 || rank[row.Verdict] > rank[decisive.Verdict] {
			decisive = row
		}
		r.peak = max(r.peak, c.Comparison(report.UnitPeakMemory).New)
	}
	// The row that the outcome rests on goes first.
	slices.SortStableFunc(r.Comparisons, func(a, b report.Comparison) int {
		return order.FalseFirst(a.Name != decisive.Name, b.Name != decisive.Name)
	})
	r.Reason = decisive.Name + " is " + decisive.Speed()
	switch decisive.Verdict {
	case report.Worse:
		r.Outcome = report.Slower
	case report.Better:
		r.Outcome, r.ratio = report.Kept, *decisive.Ratio
	case report.Same:
		r.Outcome, r.Reason = report.NoGain, "the time is the same"
	default:
		r.Outcome, r.Reason = report.Undecided, fmt.Sprintf("in %s, %s", report.Plural(decisive.NOld, "pair"), decisive.Note)
	}
}
