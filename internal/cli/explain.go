package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/explain"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func explainCommand() *command {
	return &command{
		name: "explain", args: "FUNC [package]",
		summary: "show what the compiler decided in a function",
		help: `Prints the function with its escapes, inlining, bounds checks, dead branches,
intrinsics and devirtualised calls, and beside each line its cost in the last run.

    pitstop explain Parse ./parser
    pitstop explain Parser.Next        a method; (*Parser).Next or Next will do too
    pitstop explain Parse.func1        a closure
    pitstop explain -asm parse.go:40   the function at a line, with its assembly`,
		flags: []cli.Flag{
			tagsFlag(),
			&cli.BoolFlag{Name: "asm", Usage: "put each line's assembly under it"},
		},
		run: func(ctx context.Context, c *call) error {
			if len(c.args) == 0 {
				return problem.New("explain needs the name of a function").Advise("pitstop diagnose names those that cost most.").Try("pitstop explain FUNC ./...")
			}
			return explain.Run(ctx, c.Job, explain.Options{Func: c.args[0], Packages: c.args[1:], Assembly: c.flags.Bool("asm"), AllInstances: c.style.Verbose})
		},
	}
}
