package diagnose

import (
	"context"
	"os"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/report"
)

// addWaits adds what a recorded workload lost to the scheduler, to locks and to the collector. traceFile may be empty.
func (in *inquiry) addWaits(ctx context.Context, rec *profile.Recording, traceFile string) error {
	in.findWaits(ctx, waiting.Recorded{Recording: rec, TraceFile: traceFile})
	return ctx.Err()
}

// findWaits also deletes the trace, which may be large.
func (in *inquiry) findWaits(ctx context.Context, rec waiting.Recorded) {
	if rec.TraceFile != "" {
		defer os.Remove(rec.TraceFile)
		in.Progress.Step("reading the trace of %s", rec.Name)
	}
	in.addResult(waiting.Find(ctx, in.variant, rec, in.Report.Findings))
}

func (in *inquiry) addResult(result waiting.Result) {
	in.Report.Findings = result.Findings
	in.addEvidence(result.Evidence, result.Warnings)
}

func (in *inquiry) addEvidence(evidence []report.Evidence, warnings []string) {
	in.Report.Evidence = append(in.Report.Evidence, evidence...)
	for _, warning := range warnings {
		in.Report.Warn("%s", warning)
	}
}
