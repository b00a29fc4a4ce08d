package workload

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

const (
	// maxCrashes is how many sub-benchmarks of one function may crash before the rest are given up.
	maxCrashes = 3
	// watchLimit is the most files that are watched for a benchmark's writes.
	watchLimit = 5000
)

// List runs what pattern selects in one top-level function for one operation,
// the only way to learn its sub-benchmarks. It returns them at each of the job's -cpu values.
func (b *Binary) List(ctx context.Context, j *job.Job, function, pattern string) ([]Benchmark, []*Failure, error) {
	j.Progress.Tick("trying %s", function)
	before := tree.Read(b.Pkg.Dir, watchLimit)
	l := &listing{bin: b, job: j, function: function, pattern: pattern}
	for range maxCrashes {
		again, err := l.run(ctx)
		if err != nil {
			return nil, nil, err
		}
		if !again {
			break
		}
	}
	if after := tree.Read(b.Pkg.Dir, watchLimit); before != nil && after != nil {
		if written := after.ChangedSince(before); len(written) > 0 {
			j.Report.Warn("%s writes into the source tree, as it does under go test: %s. Use b.TempDir.", function, report.Some(written))
		}
	}
	if b.mayPause(function) {
		for i, bm := range l.found {
			l.found[i].Stretch = b.measureStretch(ctx, bm)
		}
	}
	if len(j.CPUs) == 0 {
		return l.found, l.failures, nil
	}
	var pinned []Benchmark
	for _, bm := range l.found {
		for _, procs := range j.CPUs {
			bm.Procs, bm.Pinned = procs, true
			pinned = append(pinned, bm)
		}
	}
	return pinned, l.failures, nil
}

type listing struct {
	bin               *Binary
	job               *job.Job
	function, pattern string
	found             []Benchmark
	failures          []*Failure
}

// run reports whether a sub-benchmark took the process down, so that others may remain.
func (l *listing) run(ctx context.Context) (again bool, err error) {
	res, started, err := l.launch(ctx)
	if err != nil {
		return false, err
	}
	l.warnOfManners(res)
	file, err := benchfile.ReadAt(bytes.NewReader(res.Stdout), 1)
	if err != nil {
		file = new(benchfile.File)
	}
	l.found = benchmarksIn(l.bin, file.Results, started, res.Wall)
	last := l.function
	if len(started) > 0 {
		last = started[len(started)-1]
	}
	crashed := res.TimedOut || !res.OK() && !bytes.Contains(res.Stdout, []byte("\nFAIL\n"))
	if crashed {
		l.fail(failure(last, res, nil))
	}
	for _, f := range file.Failures {
		if f.Name != "" {
			f.Detail = cmp.Or(f.Detail, loggedBefore(res.Stdout, "--- FAIL: Benchmark"+f.Name))
			l.fail(failure("Benchmark"+f.Name, proc.Result{}, []benchfile.Failure{f}))
		}
	}
	if len(l.failures) == 0 && (!res.OK() || len(started) == 0) {
		l.fail(failure(l.function, res, file.Failures))
	}
	if len(l.failures)+len(l.found) == 0 && len(file.Skipped) > 0 {
		l.fail(&Failure{Name: l.function, How: "skips itself", Skipped: true})
	}
	return crashed && last != l.function, nil
}

// loggedBefore returns the indented lines just above a mark. Under -test.v, they are the reason for a failure.
func loggedBefore(output []byte, mark string) string {
	before, _, _ := strings.Cut(string(output), mark)
	lines := strings.Split(strings.TrimRight(before, " \r\n"), "\n")
	first := len(lines)
	for first > 0 && strings.HasPrefix(lines[first-1], "    ") {
		first--
	}
	return strings.Join(lines[first:], "\n")
}

// fail records a failure, unless that of a benchmark below it already explains it.
func (l *listing) fail(f *Failure) {
	if !slices.ContainsFunc(l.failures, func(known *Failure) bool { return strings.HasPrefix(known.Name+"/", f.Name+"/") }) {
		l.failures = append(l.failures, f)
	}
}

func (l *listing) warnOfManners(res proc.Result) {
	if res.Flooded {
		l.job.Report.Warn("%s floods its output, and printing is part of what it times.", l.function)
	}
	if res.LeftChildren {
		l.job.Report.Warn("%s leaves processes running; they are stopped after each run.", l.function)
	}
}

// launch runs the process, and stops it when no benchmark has started for too
// long. It returns the names that started, which -test.v prints on lines of their own.
func (l *listing) launch(ctx context.Context) (proc.Result, []string, error) {
	var skip []string
	for _, f := range l.failures {
		skip = append(skip, Pattern(f.Name))
	}
	cmd := l.bin.benchCmd(l.pattern, "1x", l.job.ProcsList()[0], "-test.v", "-test.skip="+strings.Join(skip, "|"))
	patience := max(Patience/4, l.job.Budget/10)
	if l.job.Budget == 0 {
		patience = Patience
	}
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	watch := &startWatch{timer: time.AfterFunc(patience, cancel), patience: patience, mark: []byte(l.function)}
	defer watch.timer.Stop()
	cmd.Tee, cmd.Timeout = watch, 10*patience
	res, err := proc.Run(watched, cmd)
	if ctx.Err() == nil && watched.Err() != nil {
		res.TimedOut, err = true, nil
	}
	var started []string
	for _, m := range regexp.MustCompile(`(?m)(`+l.function+`(?:/\S*)?)\r?$`).FindAllSubmatchIndex(res.Stdout, -1) {
		if !bytes.HasSuffix(res.Stdout[:m[2]], []byte(": ")) { // as in "--- FAIL: BenchmarkX"
			started = append(started, string(res.Stdout[m[2]:m[3]]))
		}
	}
	return res, started, err
}

// startWatch puts off a timer whenever the benchmark's name is printed.
type startWatch struct {
	timer    *time.Timer
	patience time.Duration
	mark     []byte
}

func (w *startWatch) Write(p []byte) (int, error) {
	if bytes.Contains(p, w.mark) {
		w.timer.Reset(w.patience)
	}
	return len(p), nil
}

func benchmarksIn(bin *Binary, results []Result, started []string, launch time.Duration) []Benchmark {
	// At GOMAXPROCS=1 a result has no suffix, and a name may end in -8 by itself.
	suffixed := slices.ContainsFunc(results, func(r Result) bool { return !slices.Contains(started, "Benchmark"+r.Name) })
	var found []Benchmark
	for _, r := range results {
		if suffixed {
			r.Name, r.Procs = benchfile.CutProcs(r.Name)
		}
		// Output of the code under test can look like a result.
		if slices.Contains(started, "Benchmark"+r.Name) {
			perOp := time.Duration(r.Values[report.UnitTime] * float64(time.Second))
			delete(r.Values, "B/s")
			found = append(found, Benchmark{Pkg: bin.Pkg, Name: "Benchmark" + r.Name, Procs: r.Procs, Units: len(r.Values), PerOp: perOp, Launch: launch})
		}
	}
	return found
}
