// Package testrun runs a test binary to the end. A test that panics, exits or
// hangs is named, and the binary is started again without it.
package testrun

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// maxStarts bounds how often one binary is started again after a crash.
	maxStarts = 30
	// deadline bounds a process that keeps starting new tests.
	deadline = 2 * time.Hour
)

// An Outcome is how a test ended. Later ones are worse.
type Outcome int

// The outcomes. A test that never started has the zero value.
const (
	Skipped Outcome = iota + 1
	Passed
	Failed
	Crashed // it panicked, or ended the process
	Hung
)

// Bad reports whether go test would count the outcome as a failure.
func (o Outcome) Bad() bool { return o >= Failed }

// Outside stands for the code that runs around the tests: init and TestMain.
const Outside = "init or TestMain"

// A Test is the result of one test, subtest, example or fuzz seed.
type Test struct {
	Outcome Outcome
	Message string // the first thing that a failing test said
	Flooded bool
}

// A Result is one pass over a package's tests.
type Result struct {
	Tests map[string]Test
	// Slowest is the longest time in which no test began or ended, hangs aside.
	Slowest      time.Duration
	Elapsed      time.Duration
	LeftChildren bool
	Unfinished   bool // some tests were not reached
}

// Count returns how many top-level tests had the outcome.
func (r *Result) Count(outcome Outcome) int {
	n := 0
	for name, test := range r.Tests {
		if test.Outcome == outcome && !strings.Contains(name, "/") {
			n++
		}
	}
	return n
}

// Names lists, in order, the tests that keep accepts, less those with a subtest that it accepts.
func (r *Result) Names(keep func(name string, t Test) bool) []string {
	kept := map[string]bool{}
	for name, test := range r.Tests {
		if keep(name, test) {
			kept[name] = true
		}
	}
	return innermost(kept)
}

func innermost(names map[string]bool) []string {
	leaves := maps.Clone(names)
	for name := range names {
		for i, c := range name {
			if c == '/' {
				delete(leaves, name[:i])
			}
		}
	}
	return slices.Sorted(maps.Keys(leaves))
}

// A Run describes one pass.
type Run struct {
	Binary, Dir string
	Env         []string
	Flags       testflags.Flags
	// Enter, if set, readies Dir. What it returns is called after the pass.
	Enter func(context.Context) (leave func(), err error)
	// Skip names tests to leave out.
	Skip []string
	// Patience is how long no test may begin or end before those that run count as hung.
	Patience time.Duration
	// StopAtHang gives up on the other tests after a hang, which is slow to find.
	StopAtHang bool
}

// Repeating returns a run of only the named test, count times.
func (r Run) Repeating(name string, count int) Run {
	others := slices.DeleteFunc(slices.Clone(r.Flags.Test), func(arg string) bool { return strings.HasPrefix(arg, "-test.count=") })
	r.Flags.Run = workload.Pattern(name)
	r.Flags.Test = append([]string{"-test.count=" + strconv.Itoa(count)}, others...)
	return r
}

// Do runs the tests.
func (r Run) Do(ctx context.Context) (*Result, error) {
	if r.Enter != nil {
		leave, err := r.Enter(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	result := &Result{Tests: map[string]Test{}}
	skip := slices.Clone(r.Skip)
	for range maxStarts {
		log, ended, err := r.once(ctx, skip)
		if err != nil {
			return nil, err
		}
		culprits := log.close(ended)
		for name, test := range log.tests {
			if test.Outcome >= result.Tests[name].Outcome {
				result.Tests[name] = *test
			}
		}
		result.Slowest = max(result.Slowest, log.slowest)
		result.Elapsed += ended.Wall
		result.LeftChildren = result.LeftChildren || ended.LeftChildren
		result.Unfinished = !log.complete
		if len(culprits) == 0 || log.hung && r.StopAtHang {
			break
		}
		skip = append(skip, culprits...)
		skip = append(skip, log.finishedWithout(culprits)...)
	}
	return result, nil
}

func (r Run) once(ctx context.Context, skip []string) (*log, proc.Result, error) {
	impatient, giveUp := context.WithCancel(ctx)
	defer giveUp()
	timer := time.AfterFunc(r.Patience, giveUp)
	defer timer.Stop()
	log := newLog(func() { timer.Reset(r.Patience) })

	args := []string{"-test.v=test2json", "-test.paniconexit0", "-test.run=" + r.Flags.Run, "-test.timeout=" + r.Flags.Timeout.String()}
	var patterns []string
	if r.Flags.Skip != "" {
		patterns = append(patterns, r.Flags.Skip)
	}
	for _, name := range skip {
		patterns = append(patterns, workload.Pattern(name))
	}
	if len(patterns) > 0 {
		args = append(args, "-test.skip="+strings.Join(patterns, "|"))
	}
	ended, err := proc.Run(impatient, proc.Cmd{
		Path: r.Binary, Args: append(args, r.Flags.Test...), Dir: r.Dir, Env: r.Env,
		Stdout: log, Merge: true, Timeout: deadline,
	})
	if impatient.Err() != nil && ctx.Err() == nil {
		ended.TimedOut, err = !log.complete || !ended.OK(), nil
	}
	return log, ended, err
}
