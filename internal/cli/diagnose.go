package cli

import (
	"context"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/diagnose"
)

func diagnoseCommand() *command {
	return &command{
		name:    "diagnose",
		args:    "[packages | files | URL] [-- args]",
		summary: "say where time and memory go, and why",
		help: `Charges the cost to your own lines, and names its cause where that is known.

    pitstop diagnose ./parser               its benchmarks, or else the calls that its tests make
    pitstop diagnose . -- -n 100 in.txt     a program, unmodified
    pitstop diagnose cpu.pprof heap.pprof   saved profiles, traces, logs or dumps; - is standard input
    pitstop diagnose http://localhost:6060  a live net/http/pprof endpoint
    pitstop diagnose ./cmd/server -load 'GET /items' -- -port {port}
                                            a server, started unmodified and put under load

It exits 0 whether or not it finds anything.`,
		flags: slices.Concat([]cli.Flag{
			benchFlag(), callsFlag(), budgetFlag(time.Minute), tagsFlag(), cpuFlag(), markdownFlag(),
			&cli.BoolFlag{Name: "race", Usage: "also run under the race detector, and report each race with both stacks"},
		}, programFlags(), serviceFlags()),
		stored: true,
		run: func(ctx context.Context, c *call) error {
			program, err := c.programSpec()
			if err != nil {
				return err
			}
			opts := diagnose.Options{Args: c.args, Bench: c.flags.String("bench"), Program: program, Race: c.flags.Bool("race")}
			opts.Service, opts.IsService = c.serviceOptions()
			return diagnose.Run(ctx, c.Job, opts)
		},
	}
}
