// Package compare judges a change that a person made: is it faster, slower or the same?
package compare

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/measure/verdict"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// Options are compare's arguments and flags.
type Options struct {
	Args       []string // revisions, files and packages
	Patch      string
	Env, Flags []string
	Bench      string
	Program    *workload.ProgramSpec
	Prove      bool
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
	change   *change
	subjects []measure.Subject
	program  *workload.Program
	// unpaired holds the rows of benchmarks that give results on one side only.
	unpaired []report.Comparison
	// spent is the part of the budget that has gone.
	spent time.Duration
}

// Run compares two sides, and fails the report if the new one is worse.
func Run(ctx context.Context, j *job.Job, opts Options) (err error) {
	j.Report.Options = &report.Options{Threshold: opts.Threshold, FailOn: strings.Join(opts.FailOn, ","), Shard: opts.Shard.String(), TestFlags: strings.Join(opts.TestFlags, " ")}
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
		if err := c.change.sides[measure.New].Variant.CheckReadable(ctx); err != nil {
			return err
		}
	}
	j.Report.Options.Old, j.Report.Options.New = c.change.Names[measure.Old], c.change.Names[measure.New]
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

func (c *comparison) judge(ctx context.Context) error {
	gather := c.gatherBenchmarks
	if c.Program != nil {
		gather = c.gatherProgram
	}
	if err := gather(ctx); err != nil {
		return err
	}
	if c.Prove && c.Shard.Index <= 1 {
		if err := c.prove(ctx); err != nil {
			return err
		}
	}
	budget := c.Budget - c.spent
	if slices.ContainsFunc(c.Report.Gates, func(g report.Gate) bool { return g.Status == report.Failed }) {
		budget = min(budget, 30*time.Second) // the verdict is in; the figures are a courtesy
	}
	referee := measure.NewReferee(c.subjects, measure.Options{
		Threshold: c.Threshold, Decide: append([]string{report.UnitTime}, c.FailOn...), Shares: c.Shard.Count, Progress: c.Progress,
	})
	if len(c.subjects) > 0 {
		c.Progress.Step("measuring %s", report.Plural(len(c.subjects), "workload"))
	}
	err := referee.Run(ctx, max(budget, c.Budget/4), nil)
	c.Report.Comparisons = append(referee.Comparisons(), c.unpaired...)
	referee.Attach(c.Report)
	if err == nil {
		err = c.account(referee)
	}
	if err == nil && c.Explain {
		err = c.explain(ctx, referee)
	}
	if err != nil {
		return err
	}
	return conclude(c.Report)
}

// account reports failures during measurement, and what doubt would cost to remove.
func (c *comparison) account(referee *measure.Referee) error {
	measured := false
	for _, contest := range referee.Contests {
		measured = measured || contest.Pairs() > 0
		switch f := contest.Failure; {
		case f == nil:
		case f.Side == measure.New:
			c.Report.Fail("On the new side only, %v.", f)
		default:
			c.Report.Warn("On the old side, %v.", f)
		}
		if p, ok := contest.Subject.(*measure.Program); ok {
			c.warnOfProgram(p)
		}
	}
	if needed := referee.BudgetToSettle(); needed > 0 {
		c.Report.Warn("The budget of %s ran out; about -budget %s would settle what is inconclusive.",
			measure.Duration(c.Budget), measure.Duration(max(needed, 2*c.Budget)))
	}
	if !measured && (c.Shard.Count == 0 || len(c.subjects) > 0) && len(c.Report.Against) == 0 && len(c.Report.Comparisons) > 0 {
		return problem.New("nothing could be measured on both sides").Showing(strings.Join(c.Report.Warnings, "\n")).
			Advise("A workload must run on the old side as well as the new.")
	}
	return nil
}

func (c *comparison) prove(ctx context.Context) error {
	opts := prove.Options{TestFlags: c.TestFlags, Program: c.program}
	for _, s := range c.subjects {
		if b, ok := s.(*measure.Benchmark); ok {
			opts.Benchmarks = append(opts.Benchmarks, b.Benchmark)
		}
	}
	sides := c.change.sides
	gates, err := prove.New(c.Progress, sides[measure.Old].Variant, opts).Run(ctx, sides[measure.New].Variant, c.change.Files)
	c.Report.Gates = gates
	for _, g := range gates {
		if g.Status == report.Failed {
			first, _, _ := strings.Cut(g.Detail, "\n")
			c.Report.Fail("The %s gate failed: %s", g.Gate, first)
		}
	}
	return err
}

// conclude applies -fail-on to the rows, and sums them up.
func conclude(r *report.Report) error {
	outcome, err := verdict.Of(r)
	r.Merge(outcome)
	return err
}
