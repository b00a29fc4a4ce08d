// Package compare judges a change that a person made: is it faster, slower or the same?
package compare

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/measure/verdict"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/program"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// Options are compare's arguments and flags.
type Options struct {
	Args       []string // revisions, files and packages
	Patch      string
	Env, Flags []string
	Bench      string
	Program    *program.Spec
	Service    *service.Options
	Goal       string // the unit that sums the change up; "" for time
	Prove      bool
	Allow      []string // gates
	Explain    bool
	TestFlags  []string
	Threshold  float64
	FailOn     []string // units
	Shard      verdict.Shard
}

// A comparison is one run of the command.
type comparison struct {
	*job.Job
	Options
	change  *change
	budget  *budget.Budget
	runners []*measure.Runner
	// carriedBack holds those of the runners whose workload the change adds.
	carriedBack []*measure.Runner
	// unpaired holds the rows of workloads that give results on one side only.
	unpaired []report.Comparison
	leftOut  []report.LeftOutCalls
}

// Run compares two sides, and fails the report if the new one is worse.
func Run(ctx context.Context, j *job.Job, opts Options) (err error) {
	j.Report.Options = &report.Options{Threshold: opts.Threshold, FailOn: strings.Join(opts.FailOn, ","), Shard: opts.Shard.String(), TestFlags: strings.Join(opts.TestFlags, " ")}
	j.Report.Options.Allow = opts.Allow
	j.Report.Options.Goal = opts.Goal
	c := &comparison{Job: j, Options: opts}
	files, revisions, patterns := c.sortArgs()
	if err := c.checkUsage(files, revisions, patterns); err != nil {
		return err
	}
	switch {
	case len(files) == 0:
		c.change, err = c.openChange(ctx, revisions, patterns)
	case isExecutable(files[0]) || isExecutable(files[1]):
		c.change, err = c.openBinaries(ctx, files)
	default:
		j.Report.Options.Old, j.Report.Options.New = opts.Args[0], opts.Args[1]
		if err := compareFiles(j, files[0], files[1], opts.Threshold); err != nil {
			return err
		}
		return conclude(j.Report)
	}
	if err != nil {
		return err
	}
	if c.Prove {
		if err := c.change.sides[workload.New].Variant.CheckReadable(ctx); err != nil {
			return err
		}
	}
	j.Report.Options.Old, j.Report.Options.New = c.change.Names[workload.Old], c.change.Names[workload.New]
	j.Report.Diff = c.change.diff()
	return c.judge(ctx)
}

func (c *comparison) sortArgs() (files, revisions, patterns []string) {
	for _, arg := range c.Args {
		info, err := os.Stat(c.Path(arg))
		switch {
		case arg == "-":
			files = append(files, arg)
		case err == nil && !info.IsDir(): // a pipe too, as in <(go test -bench .)
			files = append(files, c.Path(arg))
		case project.IsRelative(arg) || len(revisions) == 2 || c.altersTree():
			patterns = append(patterns, arg)
		default:
			revisions = append(revisions, arg)
		}
	}
	return files, revisions, patterns
}

// altersTree reports whether the new side is made from the working tree.
func (c *comparison) altersTree() bool { return c.Patch != "" || len(c.Env)+len(c.Flags) > 0 }

func (c *comparison) checkUsage(files, revisions, patterns []string) error {
	others := slices.Concat(revisions, patterns)
	switch {
	case len(files) == 0:
		return nil
	case len(files) == 1 && len(others) == 1:
		return problem.New("there is no file %s to compare with %s", others[0], files[0]).
			Advise("Give two result files or two test binaries. For a revision that has the name of a file, write NAME^0.")
	case len(files) != 2 || len(others) > 0:
		return problem.New("compare takes exactly two files, and was given: %s", strings.Join(c.Args, " ")).
			Advise("For a patch, use -patch FILE. For a revision that has the name of a file, write NAME^0.").Try("pitstop compare old.txt new.txt")
	case c.altersTree() || c.Prove:
		return problem.New("-patch, -env, -flags and -prove need source, and two files were given").Advise("Leave out the flag, or the files.")
	}
	return nil
}

// conclude gives the verdict on the gates and the rows, and sums them up.
func conclude(r *report.Report) error {
	// All that is held against the change so far is workloads that fail with it.
	if len(r.Against) > 0 {
		r.Verdict = report.Refused
	}
	outcome, err := verdict.Of(r)
	r.Merge(outcome)
	return err
}
