package measure

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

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

	ahead []int // the layouts to link next
	// stretch lengthens both samples of a pair, by another factor each time. A fixed
	// number of operations could always hold one more collection on one side.
	stretch float64
}

// Describe implements Sampler.
func (r *Runner) Describe() Description {
	info := r.Workload.Info()
	d := Description{Pkg: info.Target.Pkg, Name: info.RowName, Procs: info.Procs, Units: len(info.Units), Identical: r.Identical}
	if slices.Contains(info.Units, report.UnitRate) {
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

// Linked implements LinkingSampler.
func (r *Runner) Linked() (both, old []int) {
	target := r.Workload.Info().Target
	next := r.Sides[workload.New].Layouts(target)
	for _, layout := range r.Sides[workload.Old].Layouts(target) {
		if slices.Contains(next, layout) {
			both = append(both, layout)
		} else {
			old = append(old, layout)
		}
	}
	return both, old
}

// LinkNext implements LinkingSampler.
func (r *Runner) LinkNext(layouts []int) { r.ahead = layouts }

// Prepare implements Sampler.
func (r *Runner) Prepare(ctx context.Context, layout int) error {
	r.stretch = 1 + rand.Float64()/4
	target := r.Workload.Info().Target
	// Both sides are about to be linked, and any further cores may as well go on to the next layout.
	if both, _ := r.Linked(); !slices.Contains(both, layout) && runtime.GOMAXPROCS(0) >= 4 {
		defer r.Sides.linkAhead(ctx, target, r.ahead).Wait()
	}
	bins, err := r.Sides.Link(ctx, target, layout)
	if err != nil || r.Calibration != nil {
		return err
	}
	calibration, err := r.Workload.Calibrate(ctx, bins, r.Length)
	if err == nil {
		r.Calibration = &calibration
	}
	return err
}

// WhyTurns implements DuetSampler.
func (r *Runner) WhyTurns() string {
	differs := func(key string) bool { return r.Sides[workload.Old].Getenv(key) != r.Sides[workload.New].Getenv(key) }
	switch {
	case r.Meter != nil || slices.ContainsFunc([]string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG"}, differs):
		return "the sides differ in the runtime's settings"
	case len(proc.Cores()) == 0:
		return "this system cannot pin a process to a core"
	}
	return r.Calibration.WhyTurns
}

// Sample implements Sampler.
func (r *Runner) Sample(ctx context.Context, side, layout int) (workload.Sample, error) {
	return r.sample(ctx, side, layout, r.run(side))
}

func (r *Runner) run(side int) workload.Run {
	run := r.Calibration.Runs[side]
	run.N, run.Meter = int(float64(run.N)*r.stretch), r.Meter
	return run
}

func (r *Runner) sample(ctx context.Context, side, layout int, run workload.Run) (workload.Sample, error) {
	bin, err := r.Sides[side].InLayout(ctx, r.Workload.Info().Target, layout)
	if err != nil {
		return workload.Sample{}, err
	}
	out, err := r.Workload.Run(ctx, bin, run)
	if err != nil {
		return workload.Sample{}, workload.OnSide(side, err)
	}
	return out.Samples[len(out.Samples)-1], nil // any before it were the warm-up
}

// Link builds a target on both sides at once.
func (s Sides) Link(ctx context.Context, target binaries.Target, layout int) (bins [2]*binaries.Binary, err error) {
	var errs [2]error
	var linking sync.WaitGroup
	for i, side := range s {
		linking.Go(func() { bins[i], errs[i] = side.InLayout(ctx, target, layout) })
	}
	linking.Wait()
	return bins, cmp.Or(workload.OnSide(workload.Old, errs[workload.Old]), workload.OnSide(workload.New, errs[workload.New]))
}

// linkAhead starts to link layouts. A failure comes again in that layout's turn.
func (s Sides) linkAhead(ctx context.Context, target binaries.Target, layouts []int) *sync.WaitGroup {
	var linking sync.WaitGroup
	for _, layout := range layouts {
		linking.Go(func() { _, _ = s.Link(ctx, target, layout) })
	}
	return &linking
}
