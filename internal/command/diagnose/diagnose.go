// Package diagnose is the diagnose command: it gathers evidence from
// benchmarks, tests, a program, saved files or a live service, and reports what it shows.
package diagnose

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/rules/datarace"
	"github.com/pitstop/pitstop/internal/rules/gcpressure"
	"github.com/pitstop/pitstop/internal/rules/goroutineleak"
	"github.com/pitstop/pitstop/internal/rules/heapgrowth"
	"github.com/pitstop/pitstop/internal/rules/threadgrowth"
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
	// costOnly leaves out the search for causes.
	costOnly bool
	// spent counts against the budget. Building does not.
	spent time.Duration
}

// Run fills in the job's report.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	in := &inquiry{Job: j, opts: opts}
	targets, err := sortArgs(j, opts.Args)
	if err != nil {
		return err
	}
	switch {
	case len(targets.urls) > 0 || opts.IsService:
		err = in.service(ctx, targets)
	case len(targets.files) > 0 && (opts.Program != nil || opts.Race):
		err = problem.New("-- and -race run code, and saved files were named too").Advise("Give either files, or packages to run.")
	case len(targets.files) > 0:
		in.openQuietly(ctx, targets.patterns)
		err = in.files(ctx, targets.files)
	default:
		if err = in.code(ctx, targets.patterns); err == nil {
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
	p, err := in.Open(ctx, patterns)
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
	if in.costOnly {
		result := finding.Join(in.variant, recordings, nil, finding.Options{})
		result.AddTo(in.Report)
		return result
	}
	if in.variant.Project != nil {
		in.Progress.Step("looking for causes")
	}
	result := finding.Run(ctx, in.variant, recordings, finding.Options{Rules: rules.All})
	result.AddTo(in.Report)
	return result
}

// gravest are the causes that break a program, and so come before any cost; the worst is last.
var gravest = []string{heapgrowth.Rule.ID, goroutineleak.Rule.ID, threadgrowth.Rule.ID, datarace.Rule.ID}

// conclude puts the findings in order, and sums up.
func (in *inquiry) conclude() {
	r := in.Report
	finding.Sort(r.Findings)
	// The collector is a symptom, and every benchmark that allocates shows it in the same words.
	const mostCollectors = 2
	collectors := 0
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool {
		if f.Cause == gcpressure.Rule.ID {
			collectors++
		}
		return f.Cause == gcpressure.Rule.ID && collectors > mostCollectors
	})
	slices.SortStableFunc(r.Findings, func(a, b report.Finding) int { return slices.Index(gravest, b.Cause) - slices.Index(gravest, a.Cause) })
	r.Summary = cmp.Or(finding.Summary(r), r.Summary)
}
