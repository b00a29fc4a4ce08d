package diagnose

import (
	"context"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Saved is Run for saved files alone: it never runs the user's code. Without
// causes it only charges the cost to their lines, which compiles nothing.
func Saved(ctx context.Context, j *job.Job, names []string, causes bool) error {
	targets, err := sortArgs(j, names)
	if err != nil {
		return err
	}
	if others := append(targets.patterns, targets.urls...); len(others) > 0 {
		return problem.New("%s holds no run, profile or trace", others[0]).
			Advise("Measure it first.").Try("pitstop diagnose %s", problem.Quote(others[0]))
	}
	in := &inquiry{Job: j, costOnly: !causes}
	in.openQuietly(ctx, nil)
	err = in.files(ctx, targets.files)
	in.conclude()
	return err
}
