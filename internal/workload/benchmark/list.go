package benchmark

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// maxCrashes is how many sub-benchmarks of one function may crash before the rest are given up.
	maxCrashes = 3
	// watchLimit is the most files that are watched for a benchmark's writes.
	watchLimit = 5000
)

// A lister runs what a pattern selects in one top-level function for one
// operation, which is the only way to learn its sub-benchmarks.
type lister struct {
	*Kind
	bin      *binaries.Binary
	function function
	pattern  string
	dir      string // where it runs
	// gaveResult is set once a sub-benchmark has ended.
	gaveResult bool
	workload.Listing
}

func (l *lister) list(ctx context.Context) (workload.Listing, error) {
	if l.neverStart[l.bin.Path] {
		l.fail(&workload.Failure{Name: l.function.name, How: "never began, like the others in its package"})
		return l.Listing, nil
	}
	l.settings.Progress.Tick("trying %s", l.function.name)
	var err error
	if l.dir, err = l.dirs.For(ctx, l.bin, false); err != nil {
		return workload.Listing{}, err
	}
	before := tree.Read(l.dir, watchLimit)
	for range maxCrashes {
		again, err := l.run(ctx)
		if err != nil {
			return workload.Listing{}, err
		}
		if !again {
			break
		}
	}
	if after := tree.Read(l.dir, watchLimit); before != nil && after != nil {
		if written := after.ChangedSince(before); len(written) > 0 {
			for _, w := range l.Workloads {
				w.(*benchmark).writes = true
			}
			l.warn("writes into the source tree under go test, and so into the folder that it runs in here: %s. Use b.TempDir.", report.Some(written))
		}
	}
	return l.Listing, nil
}

func (l *lister) warn(format string, args ...any) {
	l.Warnings = append(l.Warnings, l.function.name+" "+fmt.Sprintf(format, args...))
}

// selection leaves out what has failed so far.
func (l *lister) selection() selection {
	selected := selection{bench: []string{l.pattern}}
	for _, f := range l.Failures {
		selected.skip = append(selected.skip, testflags.Pattern(f.Name))
	}
	return selected
}

// run reports whether a sub-benchmark took the process down, so that others may remain.
func (l *lister) run(ctx context.Context) (again bool, err error) {
	res, err := l.launch(ctx)
	if err != nil {
		return false, err
	}
	if res.Flooded {
		l.warn("floods its output, and printing is part of what it times.")
	}
	if res.LeftChildren {
		l.warn("leaves processes running; they are stopped after each run.")
	}
	file, started := readResults(res), l.started(res)
	again = l.noteFailures(res, file, started)
	l.Workloads = l.benchmarks(file.Results, started, res.Wall)
	if len(l.Failures)+len(l.Workloads) == 0 && len(file.Skipped) > 0 {
		l.fail(&workload.Failure{Name: l.function.name, How: "skips itself", Skipped: true})
	}
	return again, nil
}

func (l *lister) noteFailures(res proc.Result, file *benchfile.File, started []string) (subCrashed bool) {
	name := l.function.name
	if len(started) == 0 && res.TimedOut {
		l.neverStart[l.bin.Path] = true
		l.fail(&workload.Failure{Name: name, How: fmt.Sprintf("never began: init or TestMain was still running after %v", res.Wall.Round(time.Second))})
		return false
	}
	if len(started) == 0 {
		l.fail(failure(name, res, file.Failures))
		return false
	}
	last, endedBadly := started[len(started)-1], !res.OK() && !l.Cut
	// Package testing ends with FAIL, unless the process died under it.
	died := endedBadly && !bytes.Contains(res.Stdout, []byte("\nFAIL\n"))
	if died {
		l.fail(failure(last, res, nil))
	}
	for _, f := range file.Failures {
		if f.Name != "" {
			f.Detail = cmp.Or(f.Detail, loggedBefore(res.Stdout, "--- FAIL: Benchmark"+f.Name))
			l.fail(failure("Benchmark"+f.Name, proc.Result{}, []benchfile.Failure{f}))
		}
	}
	if endedBadly && len(l.Failures) == 0 {
		l.fail(failure(name, res, file.Failures))
	}
	return died && last != name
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
func (l *lister) fail(f *workload.Failure) {
	if !slices.ContainsFunc(l.Failures, func(known *workload.Failure) bool { return strings.HasPrefix(known.Name+"/", f.Name+"/") }) {
		l.Failures = append(l.Failures, f)
	}
}

// launch runs the process. It stops it when no benchmark has started or ended for
// too long, and when a function's many sub-benchmarks have taken a quarter of the budget.
func (l *lister) launch(ctx context.Context) (proc.Result, error) {
	watched, stop := context.WithCancel(ctx)
	defer stop()
	silence := time.AfterFunc(l.startPatience(), stop)
	defer silence.Stop()
	var began time.Time
	cmd := command(l.bin, l.selection(), l.settings.Procs()[0], []string{"-test.benchtime=1x", "-test.v"})
	cmd.Dir, cmd.Timeout = l.dir, l.startPatience()+10*l.opPatience()
	cmd.Tee = writerFunc(func(p []byte) {
		if !bytes.Contains(p, []byte(l.function.name)) {
			return
		}
		silence.Reset(l.opPatience())
		if began.IsZero() {
			began = time.Now()
		}
		// Package testing prints a name alone on its line just before that benchmark runs.
		startsAnother := l.gaveResult && !bytes.Contains(p[bytes.LastIndex(p, []byte(l.function.name)):], []byte("\t"))
		if startsAnother && time.Since(began) > max(l.settings.Budget/4, time.Second) {
			l.Cut = true
			stop()
		}
		l.gaveResult = l.gaveResult || bytes.Contains(p, []byte("\t"))
	})
	res, err := proc.Run(watched, cmd)
	if ctx.Err() == nil && watched.Err() != nil {
		res.TimedOut, err = true, nil
	}
	if l.Cut {
		l.warn("has more sub-benchmarks than the budget has room to list. Raise -budget, or choose with -bench.")
	}
	return res, err
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// started returns the names that -test.v printed on lines of their own.
func (l *lister) started(res proc.Result) []string {
	var names []string
	for _, m := range regexp.MustCompile(`(?m)(`+l.function.name+`(?:/\S*)?)\r?$`).FindAllSubmatchIndex(res.Stdout, -1) {
		if !bytes.HasSuffix(res.Stdout[:m[2]], []byte(": ")) { // as in "--- FAIL: BenchmarkX"
			names = append(names, string(res.Stdout[m[2]:m[3]]))
		}
	}
	return names
}

// benchmarks returns a workload for each result, at each value of -cpu.
func (l *lister) benchmarks(results []benchfile.Result, started []string, launch time.Duration) []workload.Workload {
	hasStarted := map[string]bool{}
	for _, name := range started {
		hasStarted[strings.TrimPrefix(name, "Benchmark")] = true
	}
	// At GOMAXPROCS=1 a result has no suffix, and a name may end in -8 by itself.
	suffixed := slices.ContainsFunc(results, func(r benchfile.Result) bool { return !hasStarted[r.Name] })
	var found []workload.Workload
	for _, r := range results {
		if suffixed {
			r.Name, r.Procs = benchfile.CutProcs(r.Name)
		}
		if !hasStarted[r.Name] {
			continue // output of the code under test can look like a result
		}
		for _, procs := range l.settings.Procs() {
			info := workload.Info{
				Target: binaries.Tests(l.bin.Pkg), Name: "Benchmark" + r.Name, RowName: r.Name, TimerName: "Benchmark" + r.Name,
				Procs: cmp.Or(procs, r.Procs), SeveralProcs: len(l.settings.CPUs) > 1, Units: benchfile.SortedUnits(r.Values),
				PerOp: seconds(r.Values[report.UnitTime]), Launch: launch, Loops: true,
			}
			found = append(found, &benchmark{info: info, dirs: &l.dirs, procs: procs, mayPause: l.function.mayPause, listed: l.selection()})
		}
	}
	return found
}
