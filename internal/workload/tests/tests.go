// Package tests is the workload that is one run of all of a package's tests, as a search for races needs.
package tests

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// All returns the tests of each package that has any, at the last value of -cpu.
func All(settings workload.Settings, pkgs []*gotool.Package) []workload.Workload {
	procs, dirs := settings.Procs(), new(testdir.Dirs)
	var all []workload.Workload
	for _, pkg := range pkgs {
		if pkg.HasTests() {
			all = append(all, &tests{dirs: dirs, target: binaries.Tests(pkg), procs: procs[len(procs)-1], timeout: max(settings.Budget, workload.Patience)})
		}
	}
	return all
}

type tests struct {
	dirs    *testdir.Dirs
	target  binaries.Target
	procs   int
	timeout time.Duration
}

func (t *tests) Info() workload.Info {
	name := "tests of " + t.target.Pkg
	return workload.Info{
		Target: t.target, Name: name, RowName: name, Procs: cmp.Or(t.procs, runtime.GOMAXPROCS(0)),
		Units: workload.WholeRunUnits,
	}
}

func (t *tests) Run(ctx context.Context, bin *binaries.Binary, run workload.Run) (workload.Outcome, error) {
	// A test that uses up a file must not fail the second time for that.
	dir, err := t.dirs.For(ctx, bin, true)
	if err != nil {
		return workload.Outcome{}, err
	}
	flags := testflags.Parse(bin.Variant.Project.Go.GOFLAGS, nil)
	res, peak, err := run.Exec(ctx, proc.Cmd{
		Path:    bin.Path,
		Args:    slices.Concat([]string{"-test.run=" + flags.Run, "-test.skip=" + flags.Skip}, run.TestArgs, flags.Test),
		Dir:     dir,
		Env:     append(bin.Variant.Environ(), workload.ProcsEnv(t.procs)...),
		Merge:   !run.SplitOutput,
		Timeout: t.timeout,
	})
	if err != nil {
		return workload.Outcome{}, err
	}
	return workload.WholeRun(t.Info().Name, run, res, peak)
}

func (t *tests) Calibrate(ctx context.Context, bins [2]*binaries.Binary, _ time.Duration) (workload.Calibration, error) {
	return workload.CalibrateWholeRuns(ctx, t, bins)
}
