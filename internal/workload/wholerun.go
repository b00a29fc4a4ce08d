package workload

import (
	"context"
	"fmt"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// WholeRunUnits are the units of a workload whose whole process is one operation.
var WholeRunUnits = []string{report.UnitTime, report.UnitCPU, report.UnitPeakMemory}

// WholeRun returns the outcome of such a process. The error is a *Failure only if run wanted another exit status.
func WholeRun(name string, run Run, res proc.Result, peak int64) (Outcome, error) {
	values := map[string]float64{report.UnitTime: res.Wall.Seconds(), report.UnitCPU: res.CPU.Seconds()}
	out := Outcome{Result: res, Samples: []Sample{NewSample(1, values, peak)}}
	if run.Status != nil && (Crashed(res) || res.ExitCode != *run.Status) {
		return out, FailureOf(name, res)
	}
	return out, nil
}

// CalibrateWholeRuns runs such a workload once on each side, which warms the
// caches. From then on, both sides must end as the old one first did.
func CalibrateWholeRuns(ctx context.Context, w Workload, bins [2]*binaries.Binary) (Calibration, error) {
	name := w.Info().Name
	old, err := w.Run(ctx, bins[Old], Run{})
	if err == nil && Crashed(old.Result) {
		err = FailureOf(name, old.Result)
	}
	if err != nil {
		return Calibration{}, OnSide(Old, err)
	}
	run := Run{Status: &old.ExitCode}
	c := Calibration{Runs: [2]Run{run, run}, WhyTurns: "a whole process is timed"}
	if !old.OK() {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%v. If that is an error, the figures are for a run that gave up.", FailureOf(name, old.Result)))
	}
	next, err := w.Run(ctx, bins[New], run)
	if err == nil && next.StdoutDigest != old.StdoutDigest {
		c.OutputDiffers = true
	}
	return c, OnSide(New, err)
}
