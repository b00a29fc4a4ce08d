// Package diagnose is the diagnose command: it gathers evidence from
// benchmarks, tests' calls, a program, saved files or a live service, and reports what it shows.
package diagnose

import (
	"cmp"
	"context"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/program"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// Options say what to diagnose.
type Options struct {
	// Args are package patterns, files and folders of profiles, "-" for standard input, or a URL.
	Args  []string
	Bench string
	// Program is set where the workload is a main package.
	Program *program.Spec
	Race    bool
	// Service says how to watch one. IsService is set where the command line chose any of that.
	Service   service.Options
	IsService bool
}

// afterInterrupt bounds the search for causes once the user has pressed Ctrl-C.
const afterInterrupt = 15 * time.Second

// A diagnosis is one run of the command.
type diagnosis struct {
	*job.Job
	opts Options
	// variant has no Project where there is no source.
	variant  variant.Variant
	recorder *record.Recorder
	budget   *budget.Budget
}

// Run fills in the job's report.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	d := &diagnosis{Job: j, opts: opts}
	input := saved.Input{Dir: j.Dir, Stdin: j.Stdin, Progress: j.Progress}
	targets, err := input.SortArgs(opts.Args)
	if err != nil {
		return err
	}
	switch {
	case len(targets.URLs) > 0 || opts.IsService:
		err = d.service(ctx, targets)
	case len(targets.Files) > 0 && (opts.Program != nil || opts.Race):
		err = problem.New("-- and -race run code, and saved files were named too").Advise("Give either files, or packages to run.")
	case len(targets.Files) > 0:
		d.openQuietly(ctx, targets.Patterns)
		var found *report.Report
		if found, err = input.Diagnose(ctx, targets.Files, j.Project, true); err == nil {
			j.Report.Merge(found)
		}
	default:
		err = d.code(ctx, targets.Patterns)
	}
	d.conclude()
	return err
}

// openQuietly finds the source, if it is at hand.
func (d *diagnosis) openQuietly(ctx context.Context, patterns []string) {
	if p, err := d.Open(ctx, patterns); err == nil {
		d.variant = variant.Of(p)
	} else if len(patterns) > 0 {
		d.Report.Warn("The source is left out: %s.", problem.FirstLine(err))
	}
}

// join adds what the recordings show to the report. It does so after Ctrl-C too.
func (d *diagnosis) join(ctx context.Context, recordings ...*profile.Recording) *finding.Result {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), afterInterrupt)
		defer cancel()
	}
	if d.variant.Project != nil {
		d.Progress.Step("looking for causes")
	}
	result := finding.Run(ctx, d.variant, recordings, finding.Options{Rules: rules.All})
	d.Report.Merge(result.Report())
	return result
}

// conclude puts the findings in order, and sums up.
func (d *diagnosis) conclude() {
	r := d.Report
	r.Findings = finding.Rank(r.Findings)
	r.Summary = cmp.Or(finding.Summary(r), r.Summary)
}
