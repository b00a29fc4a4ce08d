package diagnose

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// traced is how long a benchmark is traced for.
	traced = 300 * time.Millisecond
	// longOp is the time of an operation from which other cores could have helped it.
	longOp = 5 * time.Millisecond
)

// watchGoroutines traces a benchmark that uses goroutines, or that is long enough to gain by them.
func (in *inquiry) watchGoroutines(ctx context.Context, b profiled, result *finding.Result) error {
	perOp := time.Duration(b.Recording.PerOp[report.UnitTime] * float64(time.Second))
	var modes []record.Mode
	if result.IsConcurrent(b.Recording) {
		modes = []record.Mode{record.Trace, record.Waits}
	} else if perOp >= longOp {
		modes = []record.Mode{record.Trace}
	}
	return in.recordWaits(ctx, b.Recording, modes, 2*(traced+perOp), func(mode record.Mode) (*record.Run, error) {
		return in.recorder.Benchmark(ctx, b.Benchmark, mode, traced)
	})
}

// recordWaits runs a workload again in each mode, while the budget has room for a run that takes cost, and adds what that shows.
func (in *inquiry) recordWaits(ctx context.Context, rec *profile.Recording, modes []record.Mode, cost time.Duration, again func(record.Mode) (*record.Run, error)) error {
	all, traceFile := *rec, ""
	for _, mode := range modes {
		if in.left() < cost {
			in.Report.Warn("The budget left no time to record what goroutines wait for. Raise -budget.")
			break
		}
		in.Progress.Step("recording the %s of %s", mode, rec.Name)
		start := time.Now()
		run, err := again(mode)
		in.spend(start)
		if failure, ok := errors.AsType[*workload.Failure](err); ok {
			in.Report.Warn("The %s could not be recorded: %s.", mode, failure)
			break
		} else if err != nil {
			return err
		}
		all.Profiles, traceFile = slices.Concat(all.Profiles, run.Profiles), traceFile+run.TraceFile
	}
	return in.addWaits(ctx, &all, traceFile)
}
