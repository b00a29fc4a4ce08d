package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/apply"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func applyCommand() *command {
	return &command{
		name:    "apply",
		args:    "[run]",
		summary: "write a stored run's patch, exactly as it was shown",
		help: `The run is an id from pitstop show -runs, or a folder; with none, the last run of
tune, wherever it was stored, passing over any that was cut short with no fix.
All files are written or none, and none that changed since the run read it.

    pitstop apply
    pitstop apply -only 1,3`,
		flags: []cli.Flag{
			&cli.StringFlag{Name: "only", Usage: "write only the trials with these comma-separated `IDS`, kept or withheld"},
		},
		run: func(ctx context.Context, c *call) error {
			if len(c.args) > 1 {
				return problem.New("apply takes one run, and was given %d", len(c.args)).Advise("Separate the ids after -only with commas.")
			}
			only := strings.FieldsFunc(c.flags.String("only"), func(r rune) bool { return r == ',' || r == ' ' })
			if c.flags.IsSet("only") && len(only) == 0 {
				return problem.New("-only names no trial").Try("pitstop apply -only 1,3")
			}
			return apply.Run(ctx, c.Job, c.flags.Args().First(), only)
		},
	}
}
