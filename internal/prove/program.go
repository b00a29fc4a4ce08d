package prove

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/answers"
)

// A programBaseline is what is known of the program on the old side.
type programBaseline struct {
	runs  []workload.Outcome
	spent time.Duration
}

func (c *change) runOldProgram(ctx context.Context) error {
	bin, err := c.opts.Binaries.Get(ctx, c.old.Variant, c.program.Info().Target, stripped)
	if err != nil {
		return err
	}
	result, err := c.program.Run(ctx, bin, workload.Run{})
	if err == nil {
		c.oldProgram.runs = append(c.oldProgram.runs, result)
		c.oldProgram.spent += result.Wall
	}
	return err
}

// runNewProgram builds the program from v and runs it, for not much longer than the old side took.
func (c *change) runNewProgram(ctx context.Context, v variant.Variant) (workload.Outcome, error) {
	bin, err := binaries.Build(ctx, v, c.program.Info().Target, stripped)
	if err != nil {
		return workload.Outcome{}, err
	}
	defer bin.Remove()
	var run workload.Run
	if len(c.oldProgram.runs) > 0 {
		run.Timeout = firstPatience + slowdown*c.oldProgram.runs[0].Wall
	}
	return c.program.Run(ctx, bin, run)
}

// sameProgram checks that the program does what it did, as far as it agrees with itself.
func (c *change) sameProgram(ctx context.Context) (report.Gate, error) {
	old := &c.oldProgram
	if len(old.runs) == 0 {
		if err := c.runOldProgram(ctx); err != nil {
			return report.Gate{}, err
		}
	}
	if old.runs[0].TimedOut {
		return report.Gate{}, problem.New("the program did not end before the change, so its output cannot be compared").
			Advise("It was stopped after %v. Give it a smaller input.", old.runs[0].Wall.Round(time.Second))
	}
	result, err := c.runNewProgram(ctx, c.new.Variant)
	if failure := workload.AsFailure(err); failure != nil {
		return failed("%v", failure), nil
	}
	if err != nil {
		return report.Gate{}, err
	}
	if result.TimedOut {
		return failed("the program did not end in time: it was stopped after %v", result.Wall.Round(time.Second)), nil
	}
	difference, varies := compareOutput(old.runs, result)
	// The old side is run again, to learn what it varies by itself.
	// At least one old run comes after the new one, so that a clock shows itself.
	for difference != "" {
		if err := c.runOldProgram(ctx); err != nil {
			return report.Gate{}, err
		}
		difference, varies = compareOutput(old.runs, result)
		if difference != "" && workload.EnoughOldRuns(len(old.runs), old.spent) {
			return failed("%s", difference), nil
		}
	}
	same := "the program gives the same output"
	if result.Answers != nil {
		same = "the server gives the same answers to " + report.Plural(len(result.Answers.Requests), "request") + ", in order and under load"
	}
	return passed("%s", sentence(same, listing("it varies by itself in", varies))), nil
}

// compareOutput returns how a run differs from what all the old runs agree on, and the parts in which they vary.
func compareOutput(olds []workload.Outcome, run workload.Outcome) (difference string, varies []string) {
	if run.Answers != nil {
		var logs []*answers.Log
		for _, old := range olds {
			logs = append(logs, old.Answers)
		}
		return answers.Compare(logs, run.Answers)
	}
	if difference, varies = compareRuns(olds, run); difference != "" {
		return "the program's " + difference, nil
	}
	return "", varies
}

// compareRuns is compareOutput for a program that runs to its end.
func compareRuns(olds []workload.Outcome, run workload.Outcome) (difference string, varies []string) {
	first := olds[0]
	if slices.ContainsFunc(olds, func(old workload.Outcome) bool { return old.ExitCode != first.ExitCode }) {
		varies = append(varies, "its exit status")
	} else if run.ExitCode != first.ExitCode {
		return fmt.Sprintf("exit status was %d and is now %d", first.ExitCode, run.ExitCode), nil
	}
	var stdouts, stderrs []string
	for _, old := range olds {
		stdouts, stderrs = append(stdouts, wholeOutput(old)), append(stderrs, string(old.Stderr))
	}
	for _, stream := range []struct {
		name string
		olds []string
		now  string
	}{{"output", stdouts, wholeOutput(run)}, {"standard error", stderrs, string(run.Stderr)}} {
		difference, varied := compareText(stream.olds, stream.now)
		if difference != "" {
			return stream.name + " " + difference, nil
		}
		if varied {
			varies = append(varies, "its "+stream.name)
		}
	}
	difference, files := compareFiles(olds, run.Written)
	return difference, append(varies, files...)
}

// wholeOutput stands in for the middle of a long output, which was not kept, with a digest.
func wholeOutput(run workload.Outcome) string {
	if run.Flooded {
		return string(run.Stdout) + "\nsha256 " + run.StdoutDigest
	}
	return string(run.Stdout)
}

func compareFiles(olds []workload.Outcome, written map[string]string) (difference string, varies []string) {
	first := olds[0].Written
	sameNames := true
	for _, name := range slices.Sorted(maps.Keys(first)) {
		always, same := true, true
		for _, old := range olds {
			digest, ok := old.Written[name]
			always, same = always && ok, same && digest == first[name]
			sameNames = sameNames && ok && len(old.Written) == len(first)
		}
		switch digest, ok := written[name]; {
		case always && !ok:
			return "file " + name + " is no longer written", nil
		case !same:
			varies = append(varies, name)
		case digest != first[name]:
			return "file " + name + " has other contents", nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		known := slices.ContainsFunc(olds, func(old workload.Outcome) bool { _, ok := old.Written[name]; return ok })
		if sameNames && !known {
			return "file " + name + " was not written before", nil
		}
	}
	return "", varies
}
