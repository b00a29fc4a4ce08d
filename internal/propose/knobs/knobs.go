// Package knobs tries settings of the runtime and the compiler through the
// referee, and weighs the time that each saves against the memory that it takes.
package knobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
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

// A Workload is a benchmark, or a program at the benchmark's GOMAXPROCS, with its profiles.
type Workload struct {
	workload.Benchmark
	Program   *workload.Program
	Recording *profile.Recording
}

// Options say what to try, and on what.
type Options struct {
	Rules     []string
	Original  *measure.Side
	Workloads []Workload
	Threshold float64
	MaxMemory int64 // bytes; 0 for the default
	Time      time.Duration
}

type tuner struct {
	*job.Job
	Options
	meter  *workload.Meter
	chosen []Workload
	// peak is the most memory that a chosen workload takes as it is; 0 where that cannot be measured.
	peak, limit float64
}

// Try returns a trial for each setting. Of those that help, the recommended ones have the outcome Kept.
func Try(ctx context.Context, j *job.Job, opts Options) ([]report.Trial, error) {
	t := &tuner{Job: j, Options: opts}
	deadline := time.Now().Add(opts.Time)
	// A setting is for the whole process, so the workloads that allocate fastest stand for the rest.
	t.chosen = slices.SortedStableFunc(slices.Values(opts.Workloads), func(a, b Workload) int { return cmp.Compare(b.allocationRate(), a.allocationRate()) })
	t.chosen = t.chosen[:min(len(t.chosen), mostWorkloads)]
	if err := t.findLimit(ctx); err != nil {
		return nil, err
	}
	var results []*result
	var err error
	settings := t.settings()
	for i, s := range settings {
		res := &result{Trial: report.Trial{Rule: s.rule, Setting: s.text, Outcome: report.Untried, Reason: "the budget was spent"}}
		if results = append(results, res); err == nil && (i == 0 || time.Until(deadline) > 0) {
			err = t.try(ctx, s, res, max(time.Second, time.Until(deadline)/time.Duration(min(len(settings)-i, 3))))
		}
	}
	return recommend(results, t.limit, t.Threshold), err
}

// allocationRate is in bytes a second.
func (w Workload) allocationRate() float64 {
	return w.Recording.PerOp[report.UnitBytes] / max(w.Recording.PerOp[report.UnitTime], 1e-12)
}

// subject lengthens a benchmark's samples until they fill a heap of the given size a few times.
func (t *tuner) subject(w Workload, side *measure.Side, heap float64) measure.Subject {
	sides := measure.Sides{t.Original, side}
	if w.Program != nil {
		return &measure.Program{Program: w.Program, Sides: sides, Procs: w.Procs}
	}
	const fills, shortest, longest = 3, 0.05, 1.0
	seconds := shortest
	if rate := w.allocationRate(); rate*10*longest > heap {
		seconds = min(max(fills*heap/rate, shortest), longest)
	}
	return &measure.Benchmark{Benchmark: w.Benchmark, Sides: sides, Meter: t.meter, Length: time.Duration(seconds * float64(time.Second))}
}

// findLimit measures the peak memory with nothing set, and from that the default limit.
func (t *tuner) findLimit(ctx context.Context) error {
	var err error
	if t.meter, err = workload.NewMeter(ctx, t.Project.Go); err != nil {
		return err
	}
	for _, w := range t.chosen {
		subject := t.subject(w, t.Original, 0)
		var sample measure.Sample
		if subject.Prepare(ctx, 0) == nil {
			sample, _ = subject.Sample(ctx, measure.Old, 0) // a failure shows again in each trial
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.peak = max(t.peak, sample.Values[report.UnitPeakMemory])
	}
	const headroom = 128 << 20
	if t.limit = float64(t.MaxMemory); t.peak == 0 {
		t.limit = 0
		t.Report.Warn("Peak memory cannot be measured here, so the settings are judged by time alone.")
	} else if t.limit == 0 {
		t.limit = max(2*t.peak, t.peak+headroom)
	} else if t.peak > t.limit {
		t.Report.Warn("With nothing set, the peak memory is already %s, which is over -max-memory.", memory(t.peak))
	}
	return nil
}

func memory(n float64) string { return report.Quantity(n, report.UnitPeakMemory) }

func (t *tuner) try(ctx context.Context, s setting, res *result, limit time.Duration) error {
	t.Progress.Step("trying %s", s.text)
	side, err := s.side(ctx)
	if err != nil {
		res.Outcome, res.Reason = report.Untried, err.Error()
		return ctx.Err()
	}
	var subjects []measure.Subject
	for _, w := range t.chosen {
		subjects = append(subjects, t.subject(w, side, s.heap))
	}
	referee := measure.NewReferee(subjects, measure.Options{Threshold: t.Threshold, Rough: true, Progress: t.Progress})
	// A row that does not lean to a gain once it has an interval gets no more than that.
	err = referee.Run(ctx, limit, func(c *measure.Contest) bool {
		in := c.Interval(report.UnitTime)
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
	var telling report.Comparison
	for i, c := range referee.Contests {
		if c.Failure != nil {
			r.Outcome, r.Reason = report.Rejected, c.Failure.Error()
			return
		}
		if row := c.Comparison(report.UnitTime); i == 0 || rank[row.Verdict] > rank[telling.Verdict] {
			telling = row
		}
		r.peak = max(r.peak, c.Comparison(report.UnitPeakMemory).New)
	}
	// The row that the outcome rests on goes first.
	slices.SortStableFunc(r.Comparisons, func(a, b report.Comparison) int {
		return order.FalseFirst(a.Name != telling.Name, b.Name != telling.Name)
	})
	switch r.Reason = telling.Name + " is " + telling.Speed(); telling.Verdict {
	case report.Worse:
		r.Outcome = report.Slower
	case report.Better:
		r.Outcome, r.ratio = report.Kept, *telling.Ratio
	case report.Same:
		r.Outcome, r.Reason = report.NoGain, "the time is the same"
	default:
		r.Outcome, r.Reason = report.Undecided, fmt.Sprintf("in %s, %s", report.Plural(telling.NOld, "pair"), telling.Note)
	}
}
