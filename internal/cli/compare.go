package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/compare"
	"github.com/pitstop/pitstop/internal/measure/verdict"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func compareCommand() *command {
	return &command{
		name:    "compare",
		args:    "[OLD [NEW]] [packages] [-- args]",
		summary: "is this change faster, slower or the same?",
		help: `OLD and NEW are two revisions, two test binaries or two files of go test -bench
output. One revision is compared with the working tree, and none means HEAD.
-patch, -env and -flags make the new side from the working tree instead.

The workload is the benchmarks that the change reaches, or in a package with none,
the calls that its tests make; or with --, a main package and its arguments.
Exit status 1 means that the verdict is against the change: refused, worse or unproven.

    pitstop compare
    pitstop compare -prove main ./parser
    pitstop compare -env GOGC=400 . -- big.txt
    pitstop compare ./cmd/server -load 'GET /items' -- -port {port}
    pitstop compare old.txt new.txt`,
		flags: append([]cli.Flag{
			&cli.StringFlag{Name: "patch", Usage: "make the new side by applying `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "env", Usage: "give the new side `KEY=VALUE`; may be repeated"},
			&cli.StringFlag{Name: "flags", Usage: "build the new side with `BUILDFLAGS`"},
			&cli.BoolFlag{Name: "prove", Usage: "also run the gates, which check that the behaviour is the same"},
			allowFlag(),
			&cli.BoolFlag{Name: "explain", Value: true, Usage: "profile both sides of a row that moved; -explain=false saves those seconds"},
			&cli.StringFlag{Name: "fail-on", Value: report.UnitTime, Usage: "exit 1 if one of these comma-separated `UNITS` is worse, or none; under a load, the default has cpu-sec/op too"},
			&cli.StringFlag{Name: "shard", Usage: "measure only part `I/N` of the benchmarks; show merges the reports"},
			benchFlag(), callsFlag(), thresholdFlag(), testFlagsFlag(), budgetFlag(5 * time.Minute), cpuFlag(), tagsFlag(), markdownFlag(),
		}, slices.Concat(programFlags(), loadFlags())...),
		stored: true,
		run:    runCompare,
	}
}

func runCompare(ctx context.Context, c *call) error {
	opts := compare.Options{
		Args: c.args, Patch: c.flags.String("patch"), Env: c.flags.StringSlice("env"), Bench: c.flags.String("bench"),
		Prove: c.flags.Bool("prove"), Explain: c.flags.Bool("explain"),
	}
	for word := range strings.SplitSeq(c.flags.String("fail-on"), ",") {
		word = strings.TrimSpace(word)
		if word != "" && word != "none" {
			opts.FailOn = append(opts.FailOn, parseUnit(word))
		}
	}
	var err error
	if opts.Flags, err = c.words("flags"); err != nil {
		return err
	}
	if opts.TestFlags, err = c.words("testflags"); err != nil {
		return err
	}
	if opts.Allow, err = parseAllow(c.flags.String("allow")); err != nil {
		return err
	}
	if len(opts.Allow) > 0 && !opts.Prove {
		return problem.New("-allow is for the gates, and only -prove runs them").Advise("Add -prove, or leave out -allow.")
	}
	if opts.Threshold, err = parseThreshold(c.flags.String("threshold")); err != nil {
		return err
	}
	if opts.Shard, err = verdict.ParseShard(c.flags.String("shard")); err != nil {
		return err
	}
	if opts.Program, opts.Service, err = c.programAndLoad(); err != nil {
		return err
	}
	if opts.Service != nil {
		opts.Goal = report.UnitCPU
		if !c.flags.IsSet("fail-on") {
			opts.FailOn = []string{report.UnitCPU, report.UnitTime}
		}
	}
	return compare.Run(ctx, c.Job, opts)
}

func thresholdFlag() cli.Flag {
	return &cli.StringFlag{Name: "threshold", Value: "3%", Usage: "the smallest `CHANGE` that counts as one"}
}

func testFlagsFlag() cli.Flag {
	return &cli.StringFlag{Name: "testflags", Usage: "pass `FLAGS` to the tests, such as -short"}
}

func allowFlag() cli.Flag {
	return &cli.StringFlag{Name: "allow", Usage: "accept a partial or skipped result of these comma-separated `GATES`; never a failed one"}
}

// parseAllow reads a list of gates.
func parseAllow(text string) ([]string, error) {
	var gates []string
	for name := range strings.SplitSeq(text, ",") {
		name = strings.TrimSpace(name)
		if name == "" || slices.Contains(gates, name) {
			continue
		}
		if !slices.Contains(prove.Names, name) {
			return nil, problem.New("-allow names %q, which is not a gate", name).Advise("The gates are %s.", strings.Join(prove.Names, ", "))
		}
		gates = append(gates, name)
	}
	return gates, nil
}

// parseThreshold reads 5% and 5 as percentages, and 0.05 as a share.
func parseThreshold(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent || share >= 1 {
		share /= 100
	}
	if err != nil || !(share >= 0 && share < 1) {
		return 0, problem.New("-threshold is %q, which is not a change from 0%% up to 100%%", text).Advise("Give it as in -threshold 5%%.")
	}
	return share, nil
}

// parseUnit accepts the names that go test and the tables use.
func parseUnit(word string) string {
	switch word {
	case "time", "ns/op", "sec":
		return report.UnitTime
	case "bytes", "B":
		return report.UnitBytes
	case "allocs":
		return report.UnitAllocs
	case "cpu":
		return report.UnitCPU
	case "memory":
		return report.UnitPeakMemory
	case "MB/s":
		return report.UnitRate
	}
	return word
}
