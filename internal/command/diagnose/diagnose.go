// Package diagnose is the diagnose command: it gathers evidence from
// benchmarks, tests, a program, saved files or a live service, and reports what it shows.
package diagnose

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// Options say what to diagnose.
type Options struct {
	// Args are package patterns, files and folders of profiles, "-" for standard input, or a URL.
	Args  []string
	Bench string
	// Program is set where the workload is a main package.
	Program *workload.ProgramSpec
	Race    bool
	// Service says how to watch one. IsService is set where the command line chose any of that.
	Service   service.Options
	IsService bool
}

const (
	defaultBudget = time.Minute
	// afterInterrupt bounds the search for causes once the user has pressed Ctrl-C.
	afterInterrupt = 15 * time.Second
)

// An inquiry is one run of the command.
type inquiry struct {
	*job.Job
	opts Options
	// variant has no Project where there is no source.
	variant  variant.Variant
	recorder *record.Recorder
	// spent counts against the budget. Building does not.
	spent time.Duration
}

// Run fills in the job's report.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	in := &inquiry{Job: j, opts: opts}
	input := saved.Input{Dir: j.Dir, Stdin: j.Stdin, Progress: j.Progress}
	targets, err := input.SortArgs(opts.Args)
	if err != nil {
		return err
	}
	switch {
	case len(targets.URLs) > 0 || opts.IsService:
		err = in.service(ctx, targets)
	case len(targets.Files) > 0 && (opts.Program != nil || opts.Race):
		err = problem.New("-- and -race run code, and saved files were named too").Advise("Give either files, or packages to run.")
	case len(targets.Files) > 0:
		in.openQuietly(ctx, targets.Patterns)
		var found *report.Report
		if found, err = input.Diagnose(ctx, targets.Files, j.Project, true); err == nil {
			j.Report.Merge(found)
		}
	default:
		if err = in.code(ctx, targets.Patterns); err == nil {
			err = in.sawSomething()
		}
	}
	in.conclude()
	return err
}

// openQuietly finds the source, if it is at hand.
func (in *inquiry) openQuietly(ctx context.Context, patterns []string) {
	if p, err := in.Open(ctx, patterns); err == nil {
		in.variant = variant.Of(p)
	} else if len(patterns) > 0 {
		in.Report.Warn("The source is left out: %s.", problem.FirstLine(err))
	}
}

func (in *inquiry) code(ctx context.Context, patterns []string) error {
	p, err := in.OpenReadable(ctx, patterns)
	if err != nil {
		return err
	}
	in.variant = variant.Of(p)
	in.recorder = record.New(in.Job, in.variant)
	if in.opts.Program != nil {
		return in.program(ctx)
	}
	q, err := newQueue(in.variant, in.opts.Bench)
	switch {
	case err != nil:
	case len(q) > 0:
		err = in.benchmarks(ctx, q)
	default:
		// With nothing to run, Discover only says why.
		if _, err = workload.Discover(ctx, in.Job, in.variant, in.opts.Bench); errors.Is(err, workload.ErrNoBenchmarks) {
			err = in.tests(ctx, err)
		}
	}
	if err == nil && in.opts.Race {
		err = in.racesInTests(ctx)
	}
	return err
}

// sawSomething returns an error if the workloads ran, and nothing can be said of them.
func (in *inquiry) sawSomething() error {
	if len(in.Report.Hotspots)+len(in.Report.Findings)+len(in.Report.Gates) > 0 {
		return nil
	}
	return problem.New("the profiles have no samples in your code: it was waiting, or ran too briefly").
		Advise("Give it a second or more of work: a larger input, a benchmark, or for a server -load.")
}

// left returns what remains of the budget.
func (in *inquiry) left() time.Duration { return cmp.Or(in.Budget, defaultBudget) - in.spent }

// spend counts the time since start against the budget.
func (in *inquiry) spend(start time.Time) { in.spent += time.Since(start) }

// join adds what the recordings show to the report. It does so after Ctrl-C too.
func (in *inquiry) join(ctx context.Context, recordings ...*profile.Recording) *finding.Result {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), afterInterrupt)
		defer cancel()
	}
	if in.variant.Project != nil {
		in.Progress.Step("looking for causes")
	}
	result := finding.Run(ctx, in.variant, recordings, finding.Options{Rules: rules.All})
	in.Report.Merge(result.Report())
	return result
}

// conclude puts the findings in order, and sums up.
func (in *inquiry) conclude() {
	r := in.Report
	r.Findings = finding.Rank(r.Findings)
	r.Summary = cmp.Or(finding.Summary(r), r.Summary)
}
