package record

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// shortest is the least timed work that a workload which loops is profiled for.
	shortest = 250 * time.Millisecond
	// ampleSamples is the number of CPU samples with which a share of 3% is rarely missed, and one of 1% rarely taken for it.
	ampleSamples = 300
	// mostRuns ends the repeats of a process that does next to no work.
	mostRuns = 40
)

// A Plan says how much time profiling may take.
type Plan struct {
	// Time is for all the workloads, with their building and listing. One is profiled however short it is.
	Time time.Duration
	// Longest is the most timed work for one that loops.
	Longest time.Duration
	// Limit is shared by those that end by themselves. One that outlasts its share is stopped.
	Limit time.Duration
	// Lister, if set, has the binaries in which the queue's groups are listed.
	Lister workload.Builder
	// AfterEach, if set, sees the runs so far.
	AfterEach func([]*Run)
}

// ProfileAll records the CPU and allocation profiles of the queue's workloads,
// until it is empty or the time is spent. One that fails is added to the queue's
// failures. The runs are in the order of their source, and are returned along with any error.
func (r *Recorder) ProfileAll(ctx context.Context, q *workload.Queue, plan Plan) ([]*Run, error) {
	start, builtBefore := time.Now(), r.building
	left := func() time.Duration {
		// Looking for causes will compile each package again, so a build counts twice.
		return plan.Time - time.Since(start) - (r.building - builtBefore)
	}
	var runs []*Run
	var err error
	for err == nil && !q.Empty() {
		if len(runs) > 0 && left() < shortest {
			break
		}
		var run *Run
		if run, err = r.profileNext(ctx, q, plan, left(), plan.Limit-time.Since(start)); run == nil {
			continue
		}
		runs = append(runs, run)
		if plan.AfterEach != nil {
			plan.AfterEach(runs)
		}
		err = ctx.Err()
	}
	// What is left goes to those with the fewest samples, as on a busy machine, where a second's run may get a fraction of a second's CPU.
	slices.SortStableFunc(runs, func(a, b *Run) int { return cmp.Compare(a.CPUSamples(), b.CPUSamples()) })
	for _, run := range runs {
		if err == nil {
			err = r.repeat(ctx, run, min(left(), 8*plan.Longest))
		}
	}
	place := map[workload.Workload]int{}
	for i, w := range q.Listed() {
		place[w] = i
	}
	slices.SortFunc(runs, func(a, b *Run) int { return place[a.Workload] - place[b.Workload] })
	return runs, err
}

// profileNext returns nil if the queue's turn gave no profile.
func (r *Recorder) profileNext(ctx context.Context, q *workload.Queue, plan Plan, left, limit time.Duration) (*Run, error) {
	lister := plan.Lister
	if lister == nil {
		lister = r
	}
	w, err := q.Next(ctx, lister)
	if w == nil {
		return nil, err
	}
	remaining := time.Duration(1 + len(q.Waiting()))
	// A benchmark runs for up to twice what it is given.
	length := min(max(left/(2*remaining), shortest), plan.Longest)
	// Most processes end well within their share, so it is cut at most four ways.
	limit = max(limit/min(remaining, 4), time.Second)
	r.progress.Step("profiling %s", w.Info().Name)
	run, err := r.Record(ctx, w, Cost, length, limit)
	if failure := workload.AsFailure(err); failure != nil {
		q.Failures = append(q.Failures, failure)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return run, nil
}

// repeat records a workload again until it has enough samples or another run
// would not fit in limit, and merges the profiles into first.
func (r *Recorder) repeat(ctx context.Context, first *Run, limit time.Duration) error {
	info := first.Workload.Info()
	if first.Stopped || info.InPlace {
		return nil
	}
	wanted, most := int64(ampleSamples), mostRuns
	if info.Loops {
		// It had the time that it was given. If that yields few samples, it may only be waiting.
		wanted, most = ampleSamples/3, 4
	}
	runs, samples := []*Run{first}, first.CPUSamples()
	deadline := time.Now().Add(limit)
	for samples < wanted && len(runs) < most && time.Until(deadline) > first.Result.Wall {
		next, err := r.Record(ctx, first.Workload, Cost, first.length, time.Until(deadline))
		if ctx.Err() != nil || workload.AsFailure(err) != nil {
			break
		}
		if err != nil {
			return err
		}
		if next.Stopped || next.Result.ExitCode != first.Result.ExitCode {
			break // it is not a run of the same work
		}
		runs, samples = append(runs, next), samples+next.CPUSamples()
	}
	if len(runs) == 1 {
		return nil
	}
	return merge(runs)
}
