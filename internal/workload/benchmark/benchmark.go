// Package benchmark is the workload that is one leaf benchmark at one GOMAXPROCS.
package benchmark

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// A benchmark also keeps what its runs have shown about how it must be run.
type benchmark struct {
	info workload.Info
	dirs *testdir.Dirs
	// procs is the value of -cpu, or 0 to leave GOMAXPROCS to the environment.
	procs int
	// mayPause is set until it is known whether it stops its timer in every operation.
	mayPause bool
	// writes is set if it writes into its folder, which both sides share.
	writes bool
	// listed selects it along with its siblings, as when it was listed.
	listed selection
	// args and env are for one that was added to its binary.
	args, env []string

	ranAlone, needsSiblings bool
	// stretch is its wall time over its timed work, if it stops the timer in its loop; otherwise 0.
	stretch float64
}

// A selection is the patterns of -test.bench and -test.skip.
type selection struct{ bench, skip []string }

func (b *benchmark) Info() workload.Info { return b.info }

// alone selects the benchmark and no other. Its pattern also matches longer
// names, as that of users does users/1, so whatever has a further level is skipped.
func (b *benchmark) alone() selection {
	pattern := testflags.Pattern(b.info.TimerName)
	return selection{bench: []string{pattern}, skip: []string{pattern + "/"}}
}

func (b *benchmark) Run(ctx context.Context, bin *binaries.Binary, run workload.Run) (workload.Outcome, error) {
	if len(run.Also) > 0 {
		return b.runWithOthers(ctx, bin, run)
	}
	if b.mayPause && run.N == 0 {
		b.measureStretch(ctx, bin)
	}
	if b.needsSiblings {
		return b.run(ctx, bin, run, b.listed)
	}
	out, err := b.run(ctx, bin, run, b.alone())
	if err == nil && !b.ranAlone { // the two sides of a duet get here at once, but only to read
		b.ranAlone = true
	}
	// A sub-benchmark that ran when it was listed may need what an earlier one leaves behind.
	isSub := strings.Contains(b.info.TimerName, "/")
	mayNeedSiblings := isSub && !b.ranAlone
	if workload.AsFailure(err) == nil || !mayNeedSiblings {
		return out, err
	}
	if together, err := b.run(ctx, bin, run, b.listed); err == nil {
		b.needsSiblings = true
		return together, nil
	}
	return out, err
}

// runWithOthers runs whole functions, so that each benchmark has the siblings that it may need.
func (b *benchmark) runWithOthers(ctx context.Context, bin *binaries.Binary, run workload.Run) (workload.Outcome, error) {
	var all selection
	for _, w := range append([]workload.Workload{b}, run.Also...) {
		if other, ok := w.(*benchmark); ok && !slices.Contains(all.bench, other.listed.bench[0]) {
			all.bench = append(all.bench, other.listed.bench...)
			all.skip = append(all.skip, other.listed.skip...)
		}
	}
	return b.run(ctx, bin, run, all)
}

func (b *benchmark) run(ctx context.Context, bin *binaries.Binary, run workload.Run, selected selection) (workload.Outcome, error) {
	count := max(run.Count, 1)
	benchtime, expected := max(b.shortened(run.Time), time.Microsecond).String(), run.Time+b.info.PerOp
	if run.N > 0 {
		// A cold operation can be far slower than the rest, so it says little about many.
		benchtime, expected = fmt.Sprint(run.N, "x"), min(time.Duration(run.N)*b.info.PerOp, time.Second+b.info.PerOp)
	}
	cmd := command(bin, selected, b.procs, slices.Concat([]string{"-test.benchtime=" + benchtime, fmt.Sprint("-test.count=", count)}, b.args, run.TestArgs))
	cmd.Dir, cmd.Merge, cmd.Env = run.Dir, !run.SplitOutput, append(cmd.Env, b.env...)
	if cmd.Dir == "" {
		var err error
		if cmd.Dir, err = b.dirs.For(ctx, bin, b.testsWrite()); err != nil {
			return workload.Outcome{}, err
		}
	}
	cmd.Timeout = workload.Patience + 10*time.Duration(count)*(expected+b.info.Launch)
	if run.PerOp > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprintf("PITSTOP_TIMER=%s %.0f", b.info.TimerName, max(run.PerOp*1e12, 1)))
	}
	res, peak, err := run.Exec(ctx, cmd)
	out := workload.Outcome{Result: res}
	if err != nil {
		return out, err
	}
	file := readResults(res)
	wanted := strings.TrimPrefix(b.info.TimerName, "Benchmark")
	for _, r := range file.Results {
		// At GOMAXPROCS=1 a result has no suffix, and a name may end in -8 by itself.
		if name, _ := benchfile.CutProcs(r.Name); r.Name == wanted || name == wanted {
			sample := workload.NewSample(r.N, r.Values, peak)
			sample.Use = takeUse(r.Values)
			out.Samples = append(out.Samples, sample)
		}
	}
	passed := res.OK()
	if run.Profiled && !res.TimedOut {
		passed = bytes.Contains(res.Stdout, []byte("\nPASS\n"))
	}
	// A failure in a later count leaves the exit status 0.
	if passed && len(file.Failures) == 0 && len(out.Samples) == count {
		return out, nil
	}
	out.Samples = nil
	return out, failure(b.info.Name, res, file.Failures)
}

// takeUse removes from a result what the binary's timer added to it. It returns nil if that added nothing.
func takeUse(values map[string]float64) *workload.Use {
	const prefix, nanosecond = "pitstop-", 1e-9
	use := &workload.Use{
		Wall: values[prefix+"wall"] * nanosecond, CPU: values[prefix+"cpu"] * nanosecond,
		Wait: values[prefix+"wait"] * nanosecond, Collector: values[prefix+"collector"], Elsewhere: values[prefix+"elsewhere"],
	}
	maps.DeleteFunc(values, func(unit string, _ float64) bool { return strings.HasPrefix(unit, prefix) })
	if use.Wall <= 0 || use.CPU <= 0 {
		return nil
	}
	return use
}

// command starts a test binary for benchmarks, with what go test would hand it from GOFLAGS.
func command(bin *binaries.Binary, selected selection, procs int, args []string) proc.Cmd {
	flags := testflags.Parse(bin.Variant.Project.Go.GOFLAGS, nil)
	skip := selected.skip
	if flags.Skip != "" {
		skip = append(slices.Clip(skip), flags.Skip)
	}
	own := []string{"-test.run=^$", "-test.bench=" + strings.Join(selected.bench, "|"), "-test.skip=" + strings.Join(skip, "|"), "-test.benchmem"}
	if procs > 0 {
		own = append(own, fmt.Sprint("-test.cpu=", procs))
	}
	return proc.Cmd{
		Path: bin.Path, Args: slices.Concat(own, args, flags.Bench), Merge: true,
		// With -test.cpu alone, a b.Loop benchmark's first run has the default GOMAXPROCS.
		Env: append(bin.Variant.Environ(), workload.ProcsEnv(procs)...),
	}
}

// readResults returns what a process printed. Its names still have their -N suffix.
func readResults(res proc.Result) *benchfile.File {
	file, err := benchfile.ReadAt(bytes.NewReader(res.Stdout), 1)
	if err != nil {
		return new(benchfile.File)
	}
	return file
}

// failure says why a process gave no result. reported is what package testing said had failed.
func failure(name string, res proc.Result, reported []benchfile.Failure) *workload.Failure {
	switch {
	case len(reported) > 0 && !workload.Crashed(res):
		return &workload.Failure{Name: name, How: "failed", Why: problem.Excerpt(strings.TrimSpace(reported[0].Detail), 3)}
	case res.OK():
		return &workload.Failure{Name: name, How: "gave no result: it was skipped, or the process ended early", Skipped: true}
	}
	return workload.FailureOf(name, res)
}
