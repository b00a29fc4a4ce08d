package investigate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/diagnose"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/gotool"
	"github.com/pitstop/pitstop/internal/problem"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// How long one benchmark is recorded for.
const (
	shortest = 200 * time.Millisecond
	longest  = 1500 * time.Millisecond
	traced   = 300 * time.Millisecond
	// longOp is the time of an operation from which other cores could have helped it.
	longOp = 20 * time.Millisecond
)

// A profiled benchmark has its CPU and allocation profiles.
type profiled struct {
	workload.Benchmark
	*profile.Recording
}

func (in *inquiry) benchmarks(ctx context.Context, suite *workload.Suite) error {
	in.spent += suite.Spent
	done, err := in.profileAll(ctx, suite.Benchmarks)
	if len(done) == 0 {
		return errors.Join(err, ctx.Err())
	}
	recordings := make([]*profile.Recording, len(done))
	for i, b := range done {
		recordings[i] = b.Recording
	}
	result := in.join(ctx, recordings...)
	for _, b := range done {
		if err == nil && ctx.Err() == nil {
			err = in.watchGoroutines(ctx, b, result)
		}
	}
	return err
}

// profileAll shares the budget between the benchmarks. One that fails is left out.
func (in *inquiry) profileAll(ctx context.Context, all []workload.Benchmark) ([]profiled, error) {
	var done []profiled
	var unreached, failed []string
	for i, bm := range all {
		if len(done) > 0 && in.left() < shortest+bm.PerOp {
			unreached = append(unreached, bm.Name)
			continue
		}
		if err := in.recorder.BuildTests(ctx, bm.Pkg); err != nil {
			return done, err
		}
		in.Progress.Step("profiling %s (%d of %d)", bm.Name, i+1, len(all))
		// A benchmark runs for up to twice what it is given, and traces follow.
		d := min(max(in.left()/time.Duration(2*(len(all)-i)+2), shortest), longest)
		start := time.Now()
		run, err := in.recorder.Benchmark(ctx, bm, record.Cost, d)
		in.spend(start)
		if failure, ok := errors.AsType[*workload.Failure](err); ok {
			failed = append(failed, failure.Error())
		} else if err != nil {
			return done, err
		} else {
			done = append(done, profiled{bm, &run.Recording})
		}
	}
	if len(done) == 0 {
		return nil, problem.New("no benchmark could be profiled").Showing(strings.Join(failed, "\n")).Advise("They ran for one operation, but not for many. Mend them first.")
	}
	for _, failure := range failed {
		in.Report.Warn("Left out: %s.", failure)
	}
	if len(unreached) > 0 {
		in.Report.Warn("The budget is spent, so %s not profiled: %s. Raise -budget, or choose with -bench.", report.Were(len(unreached), "benchmark"), report.Some(unreached))
	}
	return done, nil
}

// watchGoroutines traces a benchmark that uses goroutines, or that is long enough to gain by them.
func (in *inquiry) watchGoroutines(ctx context.Context, b profiled, result *diagnose.Result) error {
	perOp := time.Duration(b.Recording.PerOp[report.UnitTime] * float64(time.Second))
	var modes []record.Mode
	if result.IsConcurrent(b.Recording) {
		modes = []record.Mode{record.Trace, record.Waits}
	} else if perOp >= longOp {
		modes = []record.Mode{record.Trace}
	}
	return in.recordWaits(ctx, b.Recording, modes, 2*(traced+perOp), func(mode record.Mode) (*record.Run, error) {
		return in.recorder.Benchmark(ctx, b.Benchmark, mode, traced)
	})
}

// recordWaits runs a workload again in each mode, while the budget has room for a run that takes cost, and adds what that shows.
func (in *inquiry) recordWaits(ctx context.Context, rec *profile.Recording, modes []record.Mode, cost time.Duration, again func(record.Mode) (*record.Run, error)) error {
	all, traceFile := *rec, ""
	for _, mode := range modes {
		if in.left() < cost {
			in.Report.Warn("The budget left no time to record what goroutines wait for. Raise -budget.")
			break
		}
		in.Progress.Step("recording the %s of %s", mode, rec.Name)
		start := time.Now()
		run, err := again(mode)
		in.spend(start)
		if failure, ok := errors.AsType[*workload.Failure](err); ok {
			in.Report.Warn("The %s could not be recorded: %s.", mode, failure)
			break
		} else if err != nil {
			return err
		}
		all.Profiles, traceFile = slices.Concat(all.Profiles, run.Profiles), traceFile+run.TraceFile
	}
	return in.addWaits(ctx, &all, traceFile)
}

// tests profiles the packages' tests, where they have no benchmarks. none is the error if they have no tests either.
func (in *inquiry) tests(ctx context.Context, none error) error {
	tested := slices.DeleteFunc(slices.Clone(in.Project.Named), func(pkg *gotool.Package) bool { return !pkg.HasTests() })
	if len(tested) == 0 {
		return none
	}
	in.Report.Warn("There are no benchmarks, so the tests were profiled instead; they may not use the code as your users do. Start a benchmark with: pitstop bench -new FUNC")
	var recordings []*profile.Recording
	var unreached []string
	var last error
	for i, pkg := range tested {
		if ctx.Err() != nil || i > 0 && in.left() <= 0 {
			unreached = append(unreached, pkg.ImportPath)
			continue
		}
		run, err := in.profileTests(ctx, pkg, max(in.left()/time.Duration(min(len(tested)-i, 4)), time.Second))
		if _, isFailure := errors.AsType[*workload.Failure](err); isFailure {
			in.Report.Warn("Left out: the %s.", err)
			last = problem.New("the %s", err).Showing(run.Result.Output()).Advise("Mend them first.").Try("go test %s", problem.Quote(pkg.ImportPath))
		} else if err != nil && ctx.Err() == nil {
			return err
		} else if err == nil {
			recordings = append(recordings, &run.Recording)
		}
	}
	if len(unreached) > 0 && ctx.Err() == nil {
		in.Report.Warn("The budget is spent, so these packages' tests were not profiled: %s.", report.Some(unreached))
	}
	if len(recordings) == 0 {
		return last
	}
	in.join(ctx, recordings...)
	return nil
}

func (in *inquiry) profileTests(ctx context.Context, pkg *gotool.Package, limit time.Duration) (*record.Process, error) {
	if err := in.recorder.BuildTests(ctx, pkg); err != nil {
		return nil, err
	}
	in.Progress.Step("profiling the tests of %s", pkg.ImportPath)
	defer in.spend(time.Now())
	run, err := in.recorder.Tests(ctx, pkg, limit)
	if err == nil {
		in.warnOfEnd(ctx, run)
	}
	return run, err
}
