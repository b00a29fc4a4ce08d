package measure

import (
	"cmp"
	"context"
	"runtime"

	"github.com/pitstop/pitstop/internal/workload"
)

// A Program is a subject. One run is one operation.
type Program struct {
	*workload.Program
	Sides Sides
	Procs int // GOMAXPROCS; 0 leaves it to the environment
	// Identical says that the sides are known to be the same.
	Identical bool

	// First holds each side's first run, which warms the caches and is not a sample.
	First [2]*workload.ProgramResult
}

// Describe implements Subject.
func (p *Program) Describe() Description {
	const units = 3 // wall time, CPU time and peak memory
	return p.Sides.describe(Description{Pkg: p.Main.ImportPath, Name: p.Name(), Procs: cmp.Or(p.Procs, runtime.GOMAXPROCS(0)), Units: units, Identical: p.Identical})
}

func (p *Program) target(layout int) target {
	return target{pkg: p.Main.ImportPath, program: true, layout: layout}
}

// Prepare implements Subject.
func (p *Program) Prepare(ctx context.Context, layout int) error {
	if err := p.Sides.link(ctx, p.target(layout)); err != nil {
		return err
	}
	for side := range p.Sides {
		if p.First[side] == nil {
			res, err := p.run(ctx, side, layout)
			if err != nil {
				return err
			}
			p.First[side] = &res
		}
	}
	return nil
}

// Sample implements Subject.
func (p *Program) Sample(ctx context.Context, side, layout int) (Sample, error) {
	res, err := p.run(ctx, side, layout)
	return Sample{N: 1, Values: res.Values()}, err
}

// run fails where the program hangs, or ends otherwise than the old side first
// did: a run that gives up early must not pass for a fast one.
func (p *Program) run(ctx context.Context, side, layout int) (workload.ProgramResult, error) {
	bin, err := p.Sides[side].binary(ctx, p.target(layout))
	if err != nil {
		return workload.ProgramResult{}, err
	}
	res, err := p.Run(ctx, bin, workload.ProgramRun{Procs: p.Procs})
	if err == nil && (res.Crashed() || p.First[Old] != nil && res.ExitCode != p.First[Old].ExitCode) {
		err = &SideFailure{Side: side, Err: res.Failure(p.Name())}
	}
	return res, err
}
