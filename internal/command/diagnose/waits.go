package diagnose

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// traced is how long a workload that loops is traced for, and longestWatch the most for any other.
	traced       = 300 * time.Millisecond
	longestWatch = 10 * time.Second
	// longOp is the time of an operation from which other cores could have helped it.
	longOp = 5 * time.Millisecond
)

// waitModes returns what else is worth recording of a workload.
func waitModes(run *record.Run, concurrent bool) []record.Mode {
	info := run.Workload.Info()
	isLong := run.OpTime() >= longOp
	switch {
	case info.InPlace || run.Stopped:
		return nil // it may not be safe to run twice, or it has used up the budget
	case !info.Loops && !isLong:
		return nil // its trace would show only a process starting
	case concurrent:
		return []record.Mode{record.Trace, record.Waits}
	case isLong:
		return []record.Mode{record.Trace}
	}
	return nil
}

// recordWaits runs a workload again in each mode that the budget has room for, and
// adds what it lost to the scheduler, to locks and to the collector.
func (d *diagnosis) recordWaits(ctx context.Context, run *record.Run, modes []record.Mode) error {
	cost := min(run.Result.Wall, longestWatch)
	if info := run.Workload.Info(); info.Loops {
		cost = 2*traced + run.OpTime() + info.Launch
	}
	all, traceFile := run.Recording, ""
	for _, mode := range modes {
		if d.budget.Left() < cost {
			d.Report.Warn("The budget left no time to record what goroutines wait for. Raise -budget.")
			break
		}
		d.Progress.Step("recording the %s of %s", mode, run.Name)
		again, err := d.recorder.Record(ctx, run.Workload, mode, traced, min(d.budget.Left(), longestWatch))
		if failure := workload.AsFailure(err); failure != nil {
			d.Report.Warn("The %s could not be recorded: %s.", mode, failure)
			break
		}
		if err != nil {
			return err
		}
		all.Profiles = slices.Concat(all.Profiles, again.Profiles)
		traceFile = cmp.Or(traceFile, again.TraceFile)
	}
	d.findWaits(ctx, waiting.Recorded{Recording: &all, TraceFile: traceFile})
	return ctx.Err()
}

// findWaits also deletes the trace, which may be large.
func (d *diagnosis) findWaits(ctx context.Context, rec waiting.Recorded) {
	if rec.TraceFile != "" {
		defer os.Remove(rec.TraceFile)
		d.Progress.Step("reading the trace of %s", rec.Name)
	}
	d.addResult(waiting.Find(ctx, d.variant, rec, d.Report.Findings))
}

func (d *diagnosis) addResult(result waiting.Result) {
	d.Report.Findings = result.Findings
	d.addEvidence(result.Evidence, result.Warnings)
}

func (d *diagnosis) addEvidence(evidence []report.Evidence, warnings []string) {
	d.Report.Evidence = append(d.Report.Evidence, evidence...)
	d.Warn(warnings...)
}
