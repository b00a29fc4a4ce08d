package diagnose

import (
	"context"
	"errors"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Change is the workloads that a comparison found better or worse: benchmarks, or a program.
type Change struct {
	Benchmarks []workload.Benchmark
	Program    *workload.Program
}

// How long a workload is recorded for on each side. A program runs at least once.
const (
	sideTime    = 700 * time.Millisecond
	programTime = 3 * time.Second
)

// ExplainChange profiles both sides of a comparison. It adds to the report the
// lines whose cost moved, the compiler's decisions that changed, and the profiles,
// with the new side's cost by line and its decisions in the hotspots.
// Lines are scaled to the medians in the report's comparisons, which are surer than one profiled run.
func ExplainChange(ctx context.Context, j *job.Job, old, new variant.Variant, change Change) error {
	before, err := profileSide(ctx, j, old, change, "old")
	var after *finding.Result
	if err == nil {
		after, err = profileSide(ctx, j, new, change, "new")
	}
	var decisions []report.Shift
	if err == nil {
		j.Report.Merge(after.Profiles("new"))
		j.Report.Merge(before.Profiles("old"))
		j.Report.Shifts = append(j.Report.Shifts, finding.Shifts(before, after)...)
		decisions, err = finding.ChangedDecisions(ctx, before, after)
		j.Report.Lines = append(j.Report.Lines, after.Lines...)
		j.Report.Decisions = append(j.Report.Decisions, after.Decisions...)
	}
	j.Report.Shifts = append(j.Report.Shifts, decisions...)
	if err != nil && ctx.Err() == nil {
		// The verdicts stand without their explanation.
		j.Report.Warn("The change could not be traced to lines: %s.", problem.FirstLine(err))
	}
	return ctx.Err()
}

func profileSide(ctx context.Context, j *job.Job, v variant.Variant, change Change, side string) (*finding.Result, error) {
	recorder := record.New(j, v)
	defer recorder.Close()
	var recordings []*profile.Recording
	if change.Program != nil {
		prog := *change.Program
		if prog.Main = v.Project.Package(prog.Main.ImportPath); prog.Main == nil {
			return nil, errors.New("the program is not on both sides")
		}
		j.Progress.Step("profiling the %s %s", side, prog.Name())
		run, err := recorder.Program(ctx, &prog, record.Cost, prog.Timeout)
		if err == nil {
			err = run.Repeat(ctx, programTime-run.Result.Wall)
		}
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, &run.Recording)
	}
	for _, bm := range change.Benchmarks {
		// The sides may be different folders.
		if bm.Pkg = v.Project.Package(bm.Pkg.ImportPath); bm.Pkg == nil {
			return nil, errors.New(bm.Name + " is not on both sides")
		}
		j.Progress.Step("profiling the %s %s", side, bm.Name)
		run, err := recorder.Benchmark(ctx, bm, record.Cost, sideTime)
		if err == nil && run.CPUSamples() < record.AmpleSamples/mostLonger {
			run, err = recorder.Benchmark(ctx, bm, record.Cost, mostLonger*sideTime)
		}
		if err != nil {
			return nil, err
		}
		isOurs := func(c report.Comparison) bool {
			return c.Pkg == bm.Pkg.ImportPath && c.Name == bm.ShortName() && c.Procs == bm.Procs
		}
		useMedians(j.Report.Comparisons, isOurs, side, run.PerOp)
		recordings = append(recordings, &run.Recording)
	}
	return finding.Join(v, recordings, nil, finding.Options{}), nil
}

// useMedians sets a recording's costs to those of its rows. Where a row did not move, both
// sides get the same, so that no line is blamed for a difference that the referee did not find.
func useMedians(rows []report.Comparison, isOurs func(report.Comparison) bool, side string, perOp map[string]float64) {
	for _, c := range rows {
		if !isOurs(c) {
			continue
		}
		if perOp[c.Unit] = c.New; side == "old" && (c.Verdict == report.Better || c.Verdict == report.Worse) {
			perOp[c.Unit] = c.Old
		}
	}
}
