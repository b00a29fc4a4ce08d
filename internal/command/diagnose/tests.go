package diagnose

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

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
		err = run.Repeat(ctx, limit-run.Result.Wall)
	}
	return run, err
}
