package measure

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// Duet runs both sides at once on one core, so that whatever slows that core slows
// both alike. Each side's time is the CPU time that it used while its timer ran.
// The samples are that many times as long as those in turns.
func (r *Runner) Duet(ctx context.Context, layout, times int) (pair [2]workload.Sample, err error) {
	// The cores that the duet leaves free link the layouts that come next.
	defer r.Sides.linkAhead(ctx, r.Workload.Info().Target, r.ahead).Wait()
	var from, to [2]*os.File
	for side := range pair {
		if from[side], to[1-side], err = os.Pipe(); err != nil {
			return pair, err
		}
		defer from[side].Close()
		defer to[1-side].Close()
	}
	cores := proc.Cores()
	core := cores[rand.IntN(len(cores))]
	var errs [2]error
	var running sync.WaitGroup
	first := rand.IntN(2)
	for _, side := range []int{first, 1 - first} {
		run := r.run(side)
		run.N *= times
		run.Env = append(workload.ProcsEnv(1), "PITSTOP_DUET="+strconv.Itoa(times))
		run.TestArgs = []string{"-test.cpu=1"}
		run.Timeout = time.Duration(times) * (r.Calibration.Runs[0].Timeout + r.Calibration.Runs[1].Timeout)
		run.Start = func(ctx context.Context, cmd proc.Cmd) (proc.Result, error) {
			cmd.Core, cmd.Files = &core, []*os.File{from[side], to[side]}
			return proc.Run(ctx, cmd)
		}
		running.Go(func() {
			pair[side], errs[side] = r.sample(ctx, side, layout, run)
			to[side].Close() // so that the other side does not wait for this one any more
		})
	}
	running.Wait()
	if err := cmp.Or(errs[0], errs[1]); err != nil {
		return pair, err
	}
	for _, sample := range pair {
		if sample.Use == nil {
			return pair, errors.New("a side did not report its CPU time")
		}
		setTime(sample, sample.Use.CPU)
	}
	return pair, nil
}

// setTime replaces a sample's seconds per operation, and the rate that follows from that.
func setTime(sample workload.Sample, seconds float64) {
	if _, hasRate := sample.Values[report.UnitRate]; hasRate {
		sample.Values[report.UnitRate] *= sample.Values[report.UnitTime] / seconds
	}
	sample.Values[report.UnitTime] = seconds
}
