// Package tests is the workload that is one run of all of a package's tests.
package tests

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// Warning is for a run in which the tests stand in for benchmarks.
const Warning = "There are no benchmarks, so the tests were profiled instead; they may not use the code as your users do. Start a benchmark with: pitstop bench -new FUNC"

// Kind finds the tests of packages.
type Kind struct {
	workload.Settings
	Dirs *testdir.Dirs
}

// Noun implements workload.Kind.
func (Kind) Noun() string { return "package" }

// All returns the tests of each package that has any, at the last value of -cpu.
func (k Kind) All(pkgs []*gotool.Package) []workload.Workload {
	procs := k.Procs()
	var all []workload.Workload
	for _, pkg := range pkgs {
		if pkg.HasTests() {
			all = append(all, &tests{dirs: k.Dirs, target: binaries.Tests(pkg), procs: procs[len(procs)-1], timeout: max(k.Budget, workload.Patience)})
		}
	}
	return all
}

// Groups implements workload.Kind.
func (k Kind) Groups(_ context.Context, _ binaries.Side, pkg *gotool.Package) ([]workload.Group, error) {
	if !pkg.HasTests() {
		return nil, nil
	}
	return []workload.Group{workload.GroupOf(k.All([]*gotool.Package{pkg})...)}, nil
}

// None implements workload.Kind.
func (Kind) None(_ context.Context, v variant.Variant, _ []*gotool.Package, failures []*workload.Failure) error {
	if len(failures) == 0 {
		return workload.ErrNone
	}
	return problem.New("the %v", failures[0]).Showing(failures[0].Output).
		Advise("Mend them first.").Try("go test %s", strings.Join(v.Project.Patterns, " "))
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
		Units: workload.WholeRunUnits, StandIn: true,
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
