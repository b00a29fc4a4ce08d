package workload

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A Benchmark is one leaf benchmark at one GOMAXPROCS.
type Benchmark struct {
	Pkg   *gotool.Package
	Name  string // as go test prints it, less the -N suffix: BenchmarkDraw/pixel
	Procs int
	// Pinned is set where -cpu chose Procs. Otherwise the environment does.
	Pinned bool
	// Units is the number of units that it reports, less any that follow from its time.
	Units int
	// PerOp is the time of one cold operation: good only for planning.
	PerOp time.Duration
	// Launch is the wall time of the process that ran it once, with its siblings.
	Launch time.Duration
	// Stretch is its wall time over its timed work, if it stops the timer in its loop; otherwise 0.
	Stretch float64
}

// ShortName is the name that comparisons use.
func (b Benchmark) ShortName() string { return strings.TrimPrefix(b.Name, "Benchmark") }

// Func is the name of the top-level function.
func (b Benchmark) Func() string {
	name, _, _ := strings.Cut(b.Name, "/")
	return name
}

// Pattern is the -test.bench that selects it.
func (b Benchmark) Pattern() string { return Pattern(b.Name) }

// Pattern returns the -run or -bench pattern that matches just the named test or benchmark.
func Pattern(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}

// A BenchRun says how to run a benchmark in one fresh process.
type BenchRun struct {
	// N is the number of operations. If it is 0, the benchmark runs for Time, Shortened.
	N     int
	Time  time.Duration
	Count int // 1 if 0
	// Args and Env are added to the binary's.
	Args, Env []string
	// Timeout replaces a generous one worked out from the benchmark's first run.
	Timeout time.Duration
	// SplitOutput keeps standard error apart from the results.
	SplitOutput bool
	// Profiled forgives a failing exit status after PASS: a TestMain that looks for leaks finds the profiler's goroutine.
	Profiled bool
	// Meter, if set, adds the process's peak memory to each result.
	Meter *Meter
}

// A Result is one run of one benchmark.
type Result = benchfile.Result

// A Failure is a workload that failed, panicked, hung or reported nothing.
type Failure struct {
	Name    string
	How     string // a verb phrase: "panicked"
	Output  string // the lines that say why
	Skipped bool   // it chose not to run
}

func (f *Failure) Error() string {
	if f.Output == "" {
		return f.Name + " " + f.How
	}
	return f.Name + " " + f.How + ": " + f.Output
}

// LeftOut is the warning for a run that goes on without a workload that failed.
func LeftOut(name string, failure error) string {
	return name + " is left out: it " + strings.TrimPrefix(failure.Error(), name+" ") + "."
}

// Patience is the least time after which a benchmark is taken to hang.
const Patience = 20 * time.Second

// Bench runs one benchmark and returns a result for each count. The error is a
// *Failure where the benchmark is at fault.
func (b *Binary) Bench(ctx context.Context, bm Benchmark, run BenchRun) ([]Result, error) {
	results, _, err := b.BenchOutput(ctx, bm, run)
	return results, err
}

// BenchOutput is Bench that also returns how the process ended and what it printed.
func (b *Binary) BenchOutput(ctx context.Context, bm Benchmark, run BenchRun) ([]Result, proc.Result, error) {
	count := max(run.Count, 1)
	benchtime, expected := max(bm.Shortened(run.Time), time.Microsecond).String(), run.Time+bm.PerOp
	if run.N > 0 {
		// A cold operation can be far slower than the rest, so it says little about many.
		benchtime, expected = fmt.Sprint(run.N, "x"), min(time.Duration(run.N)*bm.PerOp, time.Second+bm.PerOp)
	}
	procs := 0
	if bm.Pinned {
		procs = bm.Procs
	}
	cmd := b.benchCmd(bm.Pattern(), benchtime, procs, slices.Concat([]string{fmt.Sprint("-test.count=", count)}, run.Args)...)
	cmd.Env, cmd.Merge = append(cmd.Env, run.Env...), !run.SplitOutput
	if cmd.Timeout = run.Timeout; cmd.Timeout == 0 {
		cmd.Timeout = Patience + 10*time.Duration(count)*(expected+bm.Launch)
	}
	res, peak, err := run.Meter.Run(ctx, cmd)
	if err != nil {
		return nil, res, err
	}
	file, err := benchfile.ReadAt(bytes.NewReader(res.Stdout), 1)
	if err != nil {
		file = new(benchfile.File)
	}
	results := resultsOf(bm, file.Results)
	ended := res.OK() || run.Profiled && !res.TimedOut && bytes.Contains(res.Stdout, []byte("\nPASS\n"))
	if !ended || len(file.Failures) > 0 || len(results) < count {
		return nil, res, failure(bm.Name, res, file.Failures)
	}
	for _, r := range results {
		addPeak(r.Values, peak)
	}
	return results, res, nil
}

func (b *Binary) benchCmd(pattern, benchtime string, procs int, args ...string) proc.Cmd {
	cmd := proc.Cmd{
		Path: b.Path, Dir: b.Pkg.Dir, Env: b.Variant.Environ(), Merge: true,
		Args: append([]string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + benchtime, "-test.benchmem"}, args...),
	}
	if procs > 0 {
		// With the flag alone, a b.Loop benchmark's first run has the default GOMAXPROCS.
		cmd.Args = append(cmd.Args, fmt.Sprint("-test.cpu=", procs))
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", procs))
	}
	return cmd
}

// resultsOf picks bm's results from ones whose names still have their -N suffix.
func resultsOf(bm Benchmark, all []Result) []Result {
	var results []Result
	for _, r := range all {
		if r.Name != bm.ShortName() {
			if r.Name, r.Procs = benchfile.CutProcs(r.Name); r.Name != bm.ShortName() {
				continue
			}
		}
		r.Pkg = bm.Pkg.ImportPath
		results = append(results, r)
	}
	return results
}

var crashLine = regexp.MustCompile(`(?m)\b(?:panic|fatal error): .*`)

func failure(name string, res proc.Result, reported []benchfile.Failure) *Failure {
	output := res.Output()
	switch crash := crashLine.FindString(output); {
	case res.TimedOut:
		return &Failure{Name: name, How: fmt.Sprintf("hung, and was stopped after %v", res.Wall.Round(time.Second))}
	case !res.OK() && crash != "":
		return &Failure{Name: name, How: "panicked", Output: problem.Excerpt(crash, 1)}
	case len(reported) > 0:
		return &Failure{Name: name, How: "failed", Output: problem.Excerpt(strings.TrimSpace(reported[0].Detail), 3)}
	case !res.OK():
		lines := strings.Split(strings.TrimSpace(output), "\n")
		return &Failure{Name: name, How: fmt.Sprintf("failed with exit status %d", res.ExitCode), Output: problem.Excerpt(lines[len(lines)-1], 1)}
	}
	return &Failure{Name: name, How: "gave no result: it was skipped, or the process ended early"}
}
