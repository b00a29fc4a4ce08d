package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/vet"
	"github.com/pitstop/pitstop/internal/output/sarif"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func vetCommand() *command {
	return &command{
		name:    "vet",
		args:    "[packages]",
		summary: "run the rules as a static check, with no measurement",
		help: `It reports the places where an edit is known and nearly always pays, and exits 1 if
there are any. With -profile, it reports whatever cause is hot there instead.
A comment //pitstop:ignore [ID,...] on a line, or above it, silences that line.

    pitstop vet ./...
    pitstop vet -profile cpu.pprof
    go vet -vettool=$(which pitstop) ./...`,
		flags: []cli.Flag{
			&cli.StringFlag{Name: "rules", Usage: "check only the rules in `LIST`, or with -ID all but that one"},
			&cli.StringSliceFlag{Name: "profile", Usage: "keep only what is hot in the pprof `FILE`; may be repeated", TakesFile: true},
			&cli.BoolFlag{Name: "sarif", Usage: "print the report as SARIF 2.1.0, for code scanning"},
			tagsFlag(), markdownFlag(),
		},
		run: runVet,
	}
}

func runVet(ctx context.Context, c *call) error {
	if c.program != nil {
		return problem.New("vet runs nothing, so it takes no -- and arguments").Advise("To measure a program, diagnose it.").Try("pitstop diagnose . --")
	}
	if c.flags.Bool("sarif") {
		if c.flags.Bool("json") || c.flags.Bool("markdown") {
			return problem.New("-sarif cannot be combined with -json or -markdown").Advise("Give one of them.")
		}
		c.render = sarif.Write
	}
	return vet.Run(ctx, c.Job, vet.Options{Patterns: c.args, Rules: c.flags.String("rules"), Profiles: c.flags.StringSlice("profile")})
}
