// Package testrun runs a test binary to the end, and compares such runs. A test
// that panics, exits or hangs is named, and the binary is started again without it.
package testrun

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// maxStarts bounds how often one binary is started again after a crash.
const maxStarts = 30

// A Run describes one pass.
type Run struct {
	Binary, Dir string
	Env         []string
	Flags       testflags.Flags
	// Enter, if set, readies Dir. What it returns is called after the pass.
	Enter func(context.Context) (leave func(), err error)
	// Cover, if set, may wrap each process.
	Cover func(context.Context, proc.Cmd) proc.Cmd
	// Skip names tests to leave out.
	Skip []string
	// Patience is how long no test may begin or end before those that run count as hung.
	// If it is 0, only go test's own timeout holds.
	Patience time.Duration
	// StopAtHang gives up on the other tests after a hang, which is slow to find.
	StopAtHang bool
	// AccessLog, if set, is a file in which the binary lists the paths that it opens, as it does for go test's cache.
	AccessLog string
}

// Repeating returns a run of only the named test, count times.
func (r Run) Repeating(name string, count int) Run {
	others := slices.DeleteFunc(slices.Clone(r.Flags.Test), func(arg string) bool { return strings.HasPrefix(arg, "-test.count=") })
	r.Flags.Run = testflags.Pattern(name)
	r.Flags.Test = append([]string{"-test.count=" + strconv.Itoa(count)}, others...)
	return r
}

// Do runs the tests.
func (r Run) Do(ctx context.Context) (*Result, error) {
	leave, err := r.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	result := &Result{Tests: map[string]Test{}}
	for start := range maxStarts {
		log, ended, err := r.once(ctx)
		if err != nil {
			return nil, err
		}
		culprits := log.close(ended)
		for name, test := range log.tests {
			if test.Outcome >= result.Tests[name].Outcome {
				result.Tests[name] = *test
			}
		}
		if start == 0 {
			result.Preamble, result.NoMatch = log.preamble, log.noMatch
		}
		result.Slowest = max(result.Slowest, log.slowest)
		result.Elapsed += ended.Wall
		result.LeftChildren = result.LeftChildren || ended.LeftChildren
		result.Unfinished = len(culprits) > 0
		if !result.Unfinished || log.hung && r.StopAtHang {
			break
		}
		r.Skip = slices.Concat(r.Skip, culprits, log.finishedWithout(culprits))
	}
	return result, nil
}

func (r Run) once(ctx context.Context) (*log, proc.Result, error) {
	cmd := r.command(ctx, "-test.v=test2json")
	patience := cmp.Or(r.Patience, cmd.Timeout)
	impatient, giveUp := context.WithCancel(ctx)
	defer giveUp()
	timer := time.AfterFunc(patience, giveUp)
	defer timer.Stop()
	log := newLog(func() { timer.Reset(patience) })
	cmd.Stdout = log
	ended, err := proc.Run(impatient, cmd)
	if impatient.Err() != nil && ctx.Err() == nil {
		ended.TimedOut, err = !log.complete || !ended.OK(), nil
	}
	return log, ended, err
}

// PassingQuietly runs the binary without -v, as plain go test does, and returns
// those of the named tests that are seen not to fail.
func (r Run) PassingQuietly(ctx context.Context, names []string) ([]string, error) {
	leave, err := r.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	res, err := proc.Run(ctx, r.command(ctx, "-test.v=false"))
	if err != nil || res.OK() {
		return names, err
	}
	// Without the final verdict, or the whole output, a failure may be missing.
	output := "\n" + strings.ReplaceAll(res.Output(), "\r", "")
	if res.Flooded || !strings.Contains(output, "\nFAIL\n") {
		return nil, nil
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return name == Outside || strings.Contains(output, "--- FAIL: "+TopLevel(name)+" ")
	}), nil
}

func (r Run) enter(ctx context.Context) (leave func(), err error) {
	if r.Enter == nil {
		return func() {}, nil
	}
	return r.Enter(ctx)
}

// command starts the binary as go test does.
func (r Run) command(ctx context.Context, verbosity string) proc.Cmd {
	var skip []string
	if r.Flags.Skip != "" {
		skip = append(skip, r.Flags.Skip)
	}
	for _, name := range r.Skip {
		skip = append(skip, testflags.Pattern(name))
	}
	timeout := r.Flags.Limit()
	words := slices.Concat(r.Flags.Exec, []string{
		r.Binary, verbosity, "-test.paniconexit0", "-test.timeout=" + timeout.String(),
		"-test.run=" + r.Flags.Run, "-test.skip=" + strings.Join(skip, "|"),
	}, r.Flags.Test)
	if r.AccessLog != "" {
		// It goes before the user's flags, which may end with arguments.
		words = slices.Insert(words, len(r.Flags.Exec)+1, "-test.testlogfile="+r.AccessLog)
	}
	// The binary's own timeout leaves out init and TestMain. For those, go test adds a minute.
	cmd := proc.Cmd{Path: words[0], Args: words[1:], Dir: r.Dir, Env: r.Env, Merge: true, Timeout: timeout + time.Minute}
	if r.Cover != nil {
		return r.Cover(ctx, cmd)
	}
	return cmd
}
