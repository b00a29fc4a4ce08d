package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/tune"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func tuneCommand() *command {
	return &command{
		name:    "tune",
		args:    "[profiles] [packages] [-- args]",
		summary: "make it faster: diagnose, try fixes, prove them, print the patch",
		help: `Profiles each package's benchmarks, or where it has none, the calls that its
tests make; or with --, a main package run with the arguments after it.
It tries a fix for each hot cause, and keeps those that pass
the gates and are measured better. Your files change only with -w, or by apply.

    pitstop tune ./...
    pitstop tune -goal allocs/op -bench Parse ./parser
    pitstop tune -risky . -- big.txt
    pitstop tune cpu.pprof ./...
    pitstop tune ./cmd/server -load 'GET /items' -- -port {port}
    pitstop tune -proposer ./agent.sh ./...
    pitstop tune -knobs -max-memory 512MiB

It exits 0 whether or not it keeps anything.`,
		flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "w", Usage: "write the kept fixes to your files"},
			&cli.BoolFlag{Name: "risky", Usage: "let fixes of grade review into the patch"},
			&cli.StringFlag{Name: "goal", Value: report.UnitTime, Usage: "improve `UNIT`: sec/op, B/op, allocs/op, or for a program cpu-sec/op or peak-B; under a load, the default is cpu-sec/op"},
			&cli.StringFlag{Name: "rules", Usage: "try only these comma-separated `IDS`, or all but those after a -, or none"},
			&cli.StringFlag{Name: "proposer", Usage: "after the rules, ask the shell command `CMD` for changes; the budget is then 30m unless you set it"},
			&cli.BoolFlag{Name: "knobs", Usage: "also try GOGC, GOMEMLIMIT, GOMAXPROCS and a PGO build, as advice"},
			&cli.StringFlag{Name: "max-memory", Usage: "recommend only settings whose peak memory is within `SIZE`, such as 512MiB"},
			allowFlag(), benchFlag(), callsFlag(), thresholdFlag(), testFlagsFlag(), budgetFlag(5 * time.Minute), cpuFlag(), tagsFlag(), markdownFlag(),
		}, slices.Concat(programFlags(), loadFlags())...),
		stored: true,
		run:    runTune,
	}
}

func runTune(ctx context.Context, c *call) error {
	opts := tune.Options{
		Bench: c.flags.String("bench"), Goal: parseUnit(c.flags.String("goal")), Rules: c.flags.String("rules"),
		Risky: c.flags.Bool("risky"), Write: c.flags.Bool("w"), Knobs: c.flags.Bool("knobs") || c.flags.IsSet("max-memory"),
	}
	// A Go file stands for its package.
	isGo := func(arg string) bool { return strings.HasSuffix(arg, ".go") }
	args, err := saved.Input{Dir: c.Dir}.SortArgs(slices.DeleteFunc(slices.Clone(c.args), isGo))
	if err != nil {
		return err
	}
	if len(args.URLs) > 0 {
		return problem.New("tune cannot change a server that is already running").Advise("Name its main package, and give the URL to -load.").Try("pitstop help tune")
	}
	opts.Profiles = args.Files
	for _, arg := range c.args {
		if isGo(arg) || slices.Contains(args.Patterns, arg) {
			opts.Patterns = append(opts.Patterns, arg)
		}
	}
	if c.flags.IsSet("proposer") {
		opts.Proposer = new(c.flags.String("proposer"))
	}
	// An agent takes minutes over one proposal.
	if opts.Proposer != nil && !c.flags.IsSet("budget") {
		c.Budget = 30 * time.Minute
	}
	if opts.TestFlags, err = c.words("testflags"); err != nil {
		return err
	}
	if opts.Allow, err = parseAllow(c.flags.String("allow")); err != nil {
		return err
	}
	if opts.Threshold, err = parseThreshold(c.flags.String("threshold")); err != nil {
		return err
	}
	if opts.MaxMemory, err = parseSize(c.flags.String("max-memory")); err != nil {
		return err
	}
	if opts.Program, opts.Service, err = c.programAndLoad(); err != nil {
		return err
	}
	if opts.Service != nil && !c.flags.IsSet("goal") {
		opts.Goal = report.UnitCPU
	}
	return tune.Run(ctx, c.Job, opts)
}

// parseSize reads 512MiB, 1.5GB, 64M and plain bytes. Empty is 0.
func parseSize(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	bytes, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil || bytes < 1<<20 || bytes > 1<<60 {
		return 0, problem.New("-max-memory is %q, which is not a size of 1MiB or more", text).Advise("Give it as in -max-memory 512MiB.")
	}
	return int64(bytes), nil
}
