package measure

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// mostLinkers bounds the memory that linking takes.
const mostLinkers = 4

// A Sampler takes the samples of one workload on two sides. Simulations have their own.
type Sampler interface {
	Describe() Description
	// Prepare links both sides in the given layout, numbered from 0, and does
	// whatever else must not happen between the two samples of a pair.
	Prepare(ctx context.Context, layout int) error
	// Sample times one fresh process. The error is a *workload.SideFailure where the workload is at fault.
	Sample(ctx context.Context, side, layout int) (workload.Sample, error)
}

// A Description is what the referee must know about a sampler.
type Description struct {
	Pkg, Name string
	Procs     int
	// Units is how many units it reports, each of which is a row.
	Units int
	// LayoutReach is the largest change that link layout alone is taken to make.
	LayoutReach float64
	// OneLayout is set where the sides cannot be linked again.
	OneLayout bool
	// Identical is set where the sides are known to be the same.
	Identical bool
}

// Sides are the old and the new side of a comparison.
type Sides [2]binaries.Side

// A Runner is the Sampler that runs a workload.
type Runner struct {
	Workload workload.Workload
	Sides    Sides
	// Identical says that the sides are known to be the same.
	Identical bool
	// Meter, if set, adds peak memory to the units.
	Meter *workload.Meter
	// Length replaces the usual time of a sample.
	Length time.Duration
	// Calibration is set by the first Prepare.
	Calibration *workload.Calibration
}

// Describe implements Sampler.
func (r *Runner) Describe() Description {
	info := r.Workload.Info()
	d := Description{Pkg: info.Target.Pkg, Name: info.RowName, Procs: info.Procs, Units: len(info.Units), Identical: r.Identical}
	if slices.Contains(info.Units, "B/s") {
		d.Units-- // it follows from the time
	}
	if r.Meter != nil && !slices.Contains(info.Units, report.UnitPeakMemory) {
		d.Units++
	}
	if r.Sides[workload.Old].SharesBinaries(r.Sides[workload.New]) {
		d.OneLayout = true // both sides run one binary, so its layout favours neither
		return d
	}
	// Where the linker cannot align functions, a tight loop's speed follows its address.
	const aligned, unaligned = 0.15, 0.5
	d.LayoutReach = aligned
	for _, side := range r.Sides {
		if side.Prebuilt != nil {
			d.OneLayout = true
		} else if !side.Project.Go.AtLeast("go1.25") {
			d.LayoutReach = unaligned
		}
	}
	return d
}

// Prepare implements Sampler.
func (r *Runner) Prepare(ctx context.Context, layout int) error {
	bins, err := r.Sides.Link(ctx, r.Workload.Info().Target, layout)
	if err != nil || r.Calibration != nil {
		return err
	}
	calibration, err := r.Workload.Calibrate(ctx, bins, r.Length)
	if err == nil {
		r.Calibration = &calibration
	}
	return err
}

// Sample implements Sampler.
func (r *Runner) Sample(ctx context.Context, side, layout int) (workload.Sample, error) {
	bin, err := r.Sides[side].InLayout(ctx, r.Workload.Info().Target, layout)
	if err != nil {
		return workload.Sample{}, err
	}
	run := r.Calibration.Runs[side]
	run.Meter = r.Meter
	out, err := r.Workload.Run(ctx, bin, run)
	if err != nil {
		return workload.Sample{}, workload.OnSide(side, err)
	}
	return out.Samples[len(out.Samples)-1], nil // any before it were the warm-up
}

// Link builds a target on both sides at once, and returns when nothing is
// building. Once a series needs many layouts, spare cores link the next ones.
func (s Sides) Link(ctx context.Context, target binaries.Target, layout int) (bins [2]*binaries.Binary, err error) {
	var errs [2]error
	var linking sync.WaitGroup
	spare := min(runtime.GOMAXPROCS(0), mostLinkers)
	isNew := false
	for i, side := range s {
		if !side.Has(target, layout) {
			isNew = true
			spare--
		}
		linking.Go(func() { bins[i], errs[i] = side.InLayout(ctx, target, layout) })
	}
	if !isNew || layout < fewLayouts {
		spare = 0
	}
	for ahead := layout + 1; spare > 0 && ahead < maxLayouts; ahead++ {
		for _, side := range s {
			if spare > 0 && !side.Has(target, ahead) {
				spare--
				linking.Go(func() { _, _ = side.InLayout(ctx, target, ahead) }) // a failure comes again in its turn
			}
		}
	}
	linking.Wait()
	return bins, cmp.Or(workload.OnSide(workload.Old, errs[workload.Old]), workload.OnSide(workload.New, errs[workload.New]))
}
