package diagnose

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

const (
	// longestProfile is the most that one benchmark is recorded for at a time.
	longestProfile = 1500 * time.Millisecond
	// previewAfter is how long into the budget a long run says what it has found so far.
	previewAfter = 25 * time.Second
)

// code diagnoses the workloads of the user's packages.
func (d *diagnosis) code(ctx context.Context, patterns []string) error {
	p, err := d.OpenReadable(ctx, patterns)
	if err != nil {
		return err
	}
	d.variant = variant.Of(p)
	workloads, err := catalog.Open(ctx, d.variant, catalog.Request{Settings: d.Settings(), Bench: d.opts.Bench, Program: d.opts.Program})
	if err != nil {
		return err
	}
	d.recorder = record.New(d.Binaries.Side(d.variant), d.Progress)
	if err := workloads.BuildFirst(ctx, d.recorder); err != nil {
		return err
	}
	d.budget = d.StartBudget()
	if err := d.profile(ctx, workloads); err != nil {
		return err
	}
	if d.opts.Race {
		if err := d.findRaces(ctx, workloads); err != nil {
			return err
		}
	}
	if len(d.Report.Hotspots)+len(d.Report.Findings)+len(d.Report.Gates) == 0 {
		return problem.New("the profiles have no samples in your code: it was waiting, or ran too briefly").
			Advise("Give it a second or more of work: a larger input, a benchmark, or for a server -load.")
	}
	return nil
}

// profile reports what was recorded even if an error or Ctrl-C ends it.
func (d *diagnosis) profile(ctx context.Context, workloads *catalog.Catalog) error {
	// The last third is kept for the search for causes, and for traces.
	plan := record.Plan{Time: d.Budget * 2 / 3, Longest: longestProfile, Limit: d.Budget}
	previewed := false
	plan.AfterEach = func(runs []*record.Run) {
		isLate := d.Budget-d.budget.Left() > previewAfter
		if isLate && !previewed && !workloads.Empty() {
			previewed = true
			d.preview(ctx, runs)
		}
	}
	runs, err := d.recorder.ProfileAll(ctx, workloads.Queue, plan)
	d.Warn(d.recorder.Warnings...)
	if len(runs) == 0 {
		return cmp.Or(err, workloads.NoneLeft(ctx))
	}
	d.Warn(workloads.AllWarnings()...)
	d.Report.Calls = workload.CallsOf(record.Workloads(runs), workloads.LeftOut)
	if names := workloads.Waiting(); len(names) > 0 && err == nil {
		d.Warn(catalog.NotReached(workloads, names))
		d.Progress.Detail("not reached: %s", strings.Join(names, ", "))
	}
	result := d.join(ctx, record.Recordings(runs)...)
	for _, run := range runs {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			break
		}
		d.warnOfEnd(run)
		err = d.recordWaits(ctx, run, waitModes(run, result.IsConcurrent(&run.Recording)))
	}
	return err
}

// preview notes the first findings, while the rest are still being profiled.
func (d *diagnosis) preview(ctx context.Context, runs []*record.Run) {
	const most = 5
	d.Progress.Step("looking for the first causes")
	findings := finding.Run(ctx, d.variant, record.Recordings(runs), finding.Options{Rules: rules.All}).Findings
	for _, f := range findings[:min(len(findings), most)] {
		if !f.Small {
			d.Progress.Note("so far: %s: %s in %s [%s]", f.Position(), f.Message, f.Workload, f.Cause)
		}
	}
}

// warnOfEnd says how a process that is recorded whole ended, unless that was as it should.
func (d *diagnosis) warnOfEnd(run *record.Run) {
	if run.Workload.Info().Loops {
		return
	}
	d.Progress.Detail("%s printed: %s", run.Name, problem.Excerpt(run.Result.Output(), 5))
	switch res := run.Result; {
	case run.Stopped:
		d.Report.Warn("%s was still running after %v, and was stopped; the profile ends there. Raise -budget to see more, or put a server under load with -load.", run.Name, res.Wall.Round(time.Second))
	case res.ExitCode < 0:
		d.Report.Warn("%s was ended by a signal; the profile ends there.", run.Name)
	case !res.OK():
		d.Report.Warn("%s ended with exit status %d%s; the profile ends there.", run.Name, res.ExitCode, lastWords(res))
	}
}

var failureLine = regexp.MustCompile(`(?m)^(panic: |\s*--- FAIL: ).*`)

// lastWords returns, in brackets, the line that most likely says why a process failed.
func lastWords(res proc.Result) string {
	line := failureLine.FindString(res.Output())
	if line == "" {
		stderr := strings.TrimSpace(string(res.Stderr))
		line = stderr[strings.LastIndexByte(stderr, '\n')+1:]
	}
	if line == "" {
		return ""
	}
	return " (" + problem.Excerpt(strings.TrimSpace(line), 1) + ")"
}
