package cli

import (
	"context"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/doctor"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func doctorCommand() *command {
	return &command{
		name:    "doctor",
		summary: "say how small a change this machine can resolve, and what disturbs it",
		help: `Reports the Go version, cores, container quota, frequency governor, turbo and other
load, each with what to do about it. Then it compares a benchmark with itself for
-budget, to measure the noise. It needs no module, and changes no setting.`,
		flags: []cli.Flag{budgetFlag(10 * time.Second)},
		run: func(ctx context.Context, c *call) error {
			if len(c.args) > 0 {
				return problem.New("doctor looks at the machine, and takes no arguments").Advise("To check benchmarks, use bench.").Try("pitstop doctor")
			}
			return doctor.Run(ctx, c.Job)
		},
	}
}
