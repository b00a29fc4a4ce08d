package investigate

import (
	"context"
	"os"

	"github.com/pitstop/pitstop/internal/diagnose"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/waiting"
)

// addWaits adds what a recorded workload lost to the scheduler, to locks and to the collector. traceFile may be empty.
func (in *inquiry) addWaits(ctx context.Context, rec *profile.Recording, traceFile string) error {
	e := waiting.Of(rec)
	if traceFile != "" {
		defer os.Remove(traceFile)
		f, err := os.Open(traceFile)
		if err != nil {
			return err
		}
		defer f.Close()
		in.Progress.Step("reading the trace of %s", rec.Name)
		if e.Trace, err = waiting.ReadTrace(ctx, in.Job, rec.Name, f); err != nil && ctx.Err() == nil {
			in.Report.Warn("Left out: %s.", diagnose.FirstLine(err))
		} else if err == nil {
			e.Trace.Facts.Recorded = true
		}
	}
	waiting.Add(ctx, in.Job, rec.Name, e)
	return nil
}
