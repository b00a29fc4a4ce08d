package diagnose

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// How long one benchmark is recorded for.
const (
	shortest = 300 * time.Millisecond
	longest  = 1500 * time.Millisecond
)

// mostLonger bounds a second run for more samples: a benchmark that only waits never has enough.
const mostLonger = 4

// previewAfter is how long after the first build a long run says what it has found so far.
const previewAfter = 25 * time.Second

// A profiled benchmark has its CPU and allocation profiles.
type profiled struct {
	workload.Benchmark
	*profile.Recording
	order [2]int        // of its function, and within that
	took  time.Duration // to record
	given time.Duration // the time that it was asked to run for
}

// A survey is the profiling of a queue of benchmarks.
type survey struct {
	*inquiry
	queue    queue
	done     []profiled
	failures []*workload.Failure
}

func (in *inquiry) benchmarks(ctx context.Context, q queue) error {
	s := &survey{inquiry: in, queue: q}
	err := s.profileAll(ctx)
	if len(s.done) == 0 {
		return cmp.Or(err, ctx.Err(), s.noneRan())
	}
	for _, f := range s.failures {
		in.Report.Warn("%s", workload.LeftOut(f.Name, f))
	}
	if names := s.queue.names(); len(names) > 0 && err == nil {
		in.Report.Warn("The budget is spent, so %s not reached: %s. Raise -budget, or choose with -bench.", report.Were(len(names), "benchmark"), report.Some(names))
		in.Progress.Detail("not reached: %s", strings.Join(names, " "))
	}
	if err == nil {
		err = s.sampleMore(ctx)
	}
	slices.SortFunc(s.done, func(a, b profiled) int { return slices.Compare(a.order[:], b.order[:]) })
	result := in.join(ctx, s.recordings()...)
	for _, b := range s.done {
		if err == nil && ctx.Err() == nil {
			err = in.watchGoroutines(ctx, b, result)
		}
	}
	return err
}

func (s *survey) recordings() []*profile.Recording {
	recordings := make([]*profile.Recording, len(s.done))
	for i, b := range s.done {
		recordings[i] = b.Recording
	}
	return recordings
}

func (s *survey) noneRan() error {
	if len(s.failures) > 0 {
		return workload.AllFailed(s.variant, s.failures)
	}
	where := strings.Join(s.Project.Patterns, " ")
	return problem.New("no benchmark matches -bench %s in %s", problem.Quote(s.opts.Bench), where).
		Advise("Nothing was measured, and your files are unchanged. See the names of the sub-benchmarks.").Try("go test -run '^$' -bench . -benchtime 1x %s", where)
}

// spare is what is left of the budget for CPU profiles. A fifth is kept for traces.
func (s *survey) spare() time.Duration { return s.left() - (s.left()+s.spent)/5 }

// profileAll shares the budget between the benchmarks. One that fails is left out.
func (s *survey) profileAll(ctx context.Context) error {
	var previewAt time.Time
	for previewed := false; len(s.queue) > 0 && (len(s.done) == 0 || s.spare() >= shortest); {
		f := s.queue[0]
		if err := s.recorder.BuildTests(ctx, f.pkg); err != nil {
			return err
		}
		if previewAt.IsZero() {
			previewAt = time.Now().Add(previewAfter)
		}
		if err := s.profileNext(ctx, f); err != nil {
			return err
		}
		if !previewed && time.Now().After(previewAt) && len(s.queue) > 0 && len(s.done) > 0 {
			previewed = true
			s.preview(ctx)
		}
	}
	return nil
}

func (s *survey) profileNext(ctx context.Context, f *family) error {
	defer s.spend(time.Now())
	if !f.listed {
		found, failures, err := s.recorder.List(ctx, f.pkg, f.name, f.pattern)
		if err != nil {
			return err
		}
		f.fill(found)
		s.failures = append(s.failures, failures...)
	}
	waiting := len(s.queue.names())
	next, ok := s.queue.pop()
	if !ok {
		return nil
	}
	s.Progress.Step("profiling %s (%d of %d)", next.Name, len(s.done)+1, len(s.done)+waiting)
	// A benchmark runs for up to twice what it is given.
	b := profiled{Benchmark: next.Benchmark, order: [2]int{f.order, next.order}}
	err := s.record(ctx, &b, min(max(s.spare()/time.Duration(2*waiting), shortest), longest))
	if failure, ok := errors.AsType[*workload.Failure](err); ok {
		s.failures = append(s.failures, failure)
		return nil
	} else if err == nil {
		s.done = append(s.done, b)
	}
	return err
}

func (s *survey) record(ctx context.Context, b *profiled, d time.Duration) error {
	start := time.Now()
	run, err := s.recorder.Benchmark(ctx, b.Benchmark, record.Cost, d)
	if err == nil {
		b.Recording, b.given, b.took = &run.Recording, d, time.Since(start)
	}
	return err
}

// sampleMore spends what is left on the benchmarks that have the fewest samples,
// as on a busy machine, where a second's run may get a fraction of a second's CPU.
func (s *survey) sampleMore(ctx context.Context) error {
	slices.SortStableFunc(s.done, func(a, b profiled) int { return cmp.Compare(a.CPUSamples(), b.CPUSamples()) })
	for i := range s.done {
		b := &s.done[i]
		longer := min(float64(record.AmpleSamples)/float64(max(b.CPUSamples(), 1)), mostLonger)
		if longer < 2 || time.Duration(longer*float64(b.took)) > s.spare() {
			continue
		}
		s.Progress.Step("profiling %s for longer", b.Benchmark.Name)
		start := time.Now()
		err := s.record(ctx, b, time.Duration(longer*float64(b.given)))
		s.spend(start)
		if _, failed := errors.AsType[*workload.Failure](err); err != nil && !failed {
			return err
		}
	}
	return nil
}

// preview notes the first findings, while the rest are still being profiled.
func (s *survey) preview(ctx context.Context) {
	const most = 5
	s.Progress.Step("looking for the first causes")
	findings := finding.Run(ctx, s.variant, s.recordings(), finding.Options{Rules: rules.All}).Findings
	for _, f := range findings[:min(len(findings), most)] {
		if !f.Small {
			s.Progress.Note("so far: %s: %s in %s [%s]", f.Position(), f.Message, f.Workload, f.Cause)
		}
	}
}
