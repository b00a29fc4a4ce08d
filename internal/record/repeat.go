package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/workload"
)

// AmpleSamples is the number of CPU samples with which a share of 3% is rarely missed, and one of 1% rarely taken for it.
const AmpleSamples = 300

// mostRuns ends the repeats of a process that does next to no work.
const mostRuns = 40

// Repeat runs a process that was recorded in mode Cost again, until the runs
// together have AmpleSamples or another would not fit in limit, and merges their
// profiles into p. A run that ends otherwise than the first is the last, and is dropped.
func (p *Process) Repeat(ctx context.Context, limit time.Duration) error {
	runs, samples := []*Process{p}, p.CPUSamples()
	deadline := time.Now().Add(limit)
	for !p.Stopped && samples < AmpleSamples && len(runs) < mostRuns && time.Until(deadline) > p.Result.Wall {
		// A process that mostly waits would take the whole limit for a handful of samples.
		const leastBusy = 0.02
		if p.Result.Wall > time.Second && p.Result.CPU.Seconds() < leastBusy*p.Result.Wall.Seconds() {
			break
		}
		next, err := p.again(ctx, time.Until(deadline))
		_, failed := errors.AsType[*workload.Failure](err)
		if ctx.Err() != nil || failed || err == nil && (next.Stopped || next.Result.ExitCode != p.Result.ExitCode) {
			break
		} else if err != nil {
			return err
		}
		runs, samples = append(runs, next), samples+next.CPUSamples()
	}
	if len(runs) == 1 {
		return nil
	}
	return p.merge(runs)
}

// merge makes p stand for all the runs, each one operation.
func (p *Process) merge(runs []*Process) error {
	for i, first := range p.Profiles {
		parts := make([]*pprof.Profile, len(runs))
		for n, run := range runs {
			part, err := pprof.ParseData(run.Profiles[i].Data)
			if err != nil {
				return err
			}
			if n > 0 {
				forgetInUse(part) // it does not add up over runs
			}
			parts[n], part.Comments = part, nil
		}
		merged, err := pprof.Merge(parts)
		if err == nil && first.Kind == profile.CPU {
			// Starting and ending are not sampled, so a short run overstates the kernel's tick.
			setPeriod(merged, time.Duration(slices.MinFunc(parts, func(a, b *pprof.Profile) int { return cmp.Compare(a.Period, b.Period) }).Period))
		}
		if err == nil {
			p.Profiles[i], err = finish(first.Name, merged, int64(len(runs)))
		}
		if err != nil {
			return err
		}
	}
	for unit := range p.PerOp {
		var total float64
		for _, run := range runs {
			total += run.PerOp[unit]
		}
		p.PerOp[unit] = total / float64(len(runs))
	}
	return nil
}
