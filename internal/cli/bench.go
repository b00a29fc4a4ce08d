package cli

import (
	"context"
	"io"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/bench"
	"github.com/pitstop/pitstop/internal/report"
)

func benchCommand() *command {
	return &command{
		name: "bench", args: "[packages]",
		summary: "say whether benchmarks measure anything, and what they measure",
		help: `Runs the benchmarks and looks for work that the compiler removed, b.N used as an
input, a missing loop and set-up inside the timer. Exits 1 if one is invalid.

    pitstop bench ./...
    pitstop bench -cpu 1,2,4 -bench Render    the scaling, and the serial share
    pitstop bench -new Parse                  print a benchmark to start from`,
		flags: []cli.Flag{
			benchFlag(), cpuFlag(), tagsFlag(), budgetFlag(5 * time.Minute),
			&cli.StringFlag{Name: "new", Usage: "print a sound benchmark of `FUNC`, with inputs that the tests give it"},
		},
		stored: true,
		run: func(ctx context.Context, c *call) error {
			if !c.flags.IsSet("new") {
				return bench.Run(ctx, c.Job, bench.Options{Packages: c.args, Bench: c.flags.String("bench")})
			}
			c.stored = false
			c.render = func(w io.Writer, r *report.Report) error {
				for _, b := range r.Benchmarks {
					if _, err := io.WriteString(w, b.Source); err != nil {
						return err
					}
				}
				return nil
			}
			return bench.New(ctx, c.Job, c.flags.String("new"), c.args)
		},
	}
}
