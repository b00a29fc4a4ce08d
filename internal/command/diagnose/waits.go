package diagnose

import (
	"context"
	"os"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// nothingFound sums up evidence that gives neither hotspots nor findings.
const nothingFound = "No known cause was found."

// addWaits adds what a recorded workload lost to the scheduler, to locks and to the collector. traceFile may be empty.
func (in *inquiry) addWaits(ctx context.Context, rec *profile.Recording, traceFile string) error {
	e := waiting.Of(rec)
	e.Trace = in.readTrace(ctx, rec.Name, traceFile)
	waiting.Add(ctx, in.Job, rec.Name, e)
	return ctx.Err()
}

// readTrace reads and deletes a trace that pitstop recorded. It returns nil if there is none to use.
func (in *inquiry) readTrace(ctx context.Context, workload, file string) *trace.Summary {
	if file == "" {
		return nil
	}
	defer os.Remove(file)
	in.Progress.Step("reading the trace of %s", workload)
	f, err := os.Open(file)
	var summary *trace.Summary
	if err == nil {
		defer f.Close()
		summary, err = waiting.ReadTrace(ctx, in.Job, workload, f)
	}
	if err == nil {
		summary.Facts.Recorded = true
	} else if ctx.Err() == nil {
		in.Report.Warn("Left out: %s.", problem.FirstLine(err))
	}
	return summary
}
