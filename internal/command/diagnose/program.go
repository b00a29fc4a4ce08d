package diagnose

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// someWork is more CPU samples than it takes to start and to refuse one's arguments.
const someWork = 5

func (in *inquiry) program(ctx context.Context) error {
	prog, err := workload.OpenProgram(ctx, in.Job, in.Project, in.opts.Program)
	if err != nil {
		return err
	}
	if err := in.recorder.BuildProgram(ctx, prog.Main); err != nil {
		return err
	}
	in.Progress.Step("profiling %s", prog.Name())
	start := time.Now()
	run, err := in.recorder.Program(ctx, prog, record.Cost, in.left())
	if err == nil && !run.Stopped && !run.Result.OK() && run.CPUSamples() < someWork {
		return problem.New("%s ended with exit status %d before it did any work that a profile shows", prog.Name(), run.Result.ExitCode).
			Showing(run.Result.Output()).Advise("Check the arguments after --.")
	}
	if err == nil && !in.opts.Program.InPlace {
		err = run.Repeat(ctx, in.left()/2-time.Since(start))
	}
	in.spend(start)
	if _, ok := errors.AsType[*workload.Failure](err); ok {
		return problem.New("%v", err).Showing(string(run.Result.Stderr)).
			Advise("A fatal error of the runtime, syscall.Exit, syscall.Exec or a kill ends a program before anything can be saved. Let it return from main or call os.Exit.")
	} else if err != nil {
		return err
	}
	in.Progress.Detail("%s printed: %s", prog.Name(), problem.Excerpt(run.Result.Output(), 5))
	result := in.join(ctx, &run.Recording)
	in.warnOfEnd(ctx, run)
	if ctx.Err() != nil {
		return nil
	}
	// A program that runs in place may not be safe to run twice, and one that was stopped has used the budget.
	var modes []record.Mode
	if !in.opts.Program.InPlace && !run.Stopped && run.Result.Wall >= longOp {
		if modes = []record.Mode{record.Trace}; result.IsConcurrent(&run.Recording) {
			modes = append(modes, record.Waits)
		}
	}
	err = in.recordWaits(ctx, &run.Recording, modes, min(run.Result.Wall, longestWatch), func(mode record.Mode) (*record.Run, error) {
		again, err := in.recorder.Program(ctx, prog, mode, min(in.left(), longestWatch))
		if err != nil {
			return nil, err
		}
		return &again.Run, nil
	})
	if err == nil && in.opts.Race {
		err = in.racesInProgram(ctx, prog)
	}
	return err
}

// longestWatch bounds a program's later runs.
const longestWatch = 10 * time.Second

// warnOfEnd says how a process ended, unless that was as it should.
func (in *inquiry) warnOfEnd(ctx context.Context, run *record.Process) {
	switch res := run.Result; {
	case ctx.Err() != nil:
	case run.Stopped:
		in.Report.Warn("%s was still running after %v, and was stopped; the profile ends there. Raise -budget to see more, or put a server under load with -load.", run.Name, res.Wall.Round(time.Second))
	case res.ExitCode < 0:
		in.Report.Warn("%s was ended by a signal; the profile ends there.", run.Name)
	case !res.OK():
		in.Report.Warn("%s ended with exit status %d%s; the profile ends there.", run.Name, res.ExitCode, lastWords(res))
	}
}

var failureLine = regexp.MustCompile(`(?m)^(panic: |\s*--- FAIL: ).*`)

// lastWords returns, in brackets, the line that most likely says why a process failed.
func lastWords(res proc.Result) string {
	line := failureLine.FindString(res.Output())
	if line == "" {
		stderr := strings.TrimSpace(string(res.Stderr))
		line = stderr[strings.LastIndexByte(stderr, '\n')+1:]
	}
	if line == "" {
		return ""
	}
	return " (" + problem.Excerpt(strings.TrimSpace(line), 1) + ")"
}
