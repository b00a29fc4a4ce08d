package measure

import (
	"context"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// sampleTime is the timed work in a sample. Many short samples beat few long ones.
	sampleTime = 20 * time.Millisecond
	// longestSample bounds how far a sample is lengthened.
	longestSample = time.Second
	// selfWarming is the time from which one operation is its own warm-up.
	selfWarming = 250 * time.Millisecond
	// smallHeap is the live heap up to which a short sample sees its share of collections.
	smallHeap = 4 << 20
)

// A Benchmark is a subject.
type Benchmark struct {
	workload.Benchmark
	Sides Sides
	// Identical says that the sides are known to be the same.
	Identical bool
	// Meter, if set, adds peak memory to the units.
	Meter *workload.Meter
	// Length replaces the usual time of a sample.
	Length time.Duration

	runs [2]workload.BenchRun // set by calibrate
}

// Describe implements Subject.
func (b *Benchmark) Describe() Description {
	d := Description{Pkg: b.Pkg.ImportPath, Name: b.ShortName(), Procs: b.Procs, Units: b.Units, Identical: b.Identical}
	if b.Meter != nil {
		d.Units++
	}
	return b.Sides.describe(d)
}

// Prepare implements Subject.
func (b *Benchmark) Prepare(ctx context.Context, layout int) error {
	if err := b.Sides.link(ctx, target{pkg: b.Pkg.ImportPath, layout: layout}); err != nil || b.runs[Old].N > 0 {
		return err
	}
	return b.calibrate(ctx, layout)
}

// Sample implements Subject.
func (b *Benchmark) Sample(ctx context.Context, side, layout int) (Sample, error) {
	bin, err := b.Sides[side].binary(ctx, target{pkg: b.Pkg.ImportPath, layout: layout})
	if err != nil {
		return Sample{}, err
	}
	results, err := bin.Bench(ctx, b.Benchmark, b.runs[side])
	if err != nil {
		return Sample{}, blame(side, err)
	}
	last := results[len(results)-1] // the one before it was the warm-up
	return Sample{N: last.N, Values: last.Values}, nil
}

// A probe is what a first run shows of one side.
type probe struct {
	perOp      float64 // seconds
	bytesPerOp float64
	liveHeap   float64
	overhead   time.Duration // the process's time outside the timer
}

func (b *Benchmark) calibrate(ctx context.Context, layout int) error {
	var probes [2]probe
	for side := range b.Sides {
		var err error
		if probes[side], err = b.probe(ctx, side, layout); err != nil {
			return blame(side, err)
		}
	}
	b.runs = planRuns(probes, b.Shortened(max(b.Length, sampleTime)))
	for side, p := range probes {
		timed := time.Duration(float64(b.runs[side].N) * p.perOp * max(b.Stretch, 1) * float64(time.Second))
		b.runs[side].Meter, b.runs[side].Timeout = b.Meter, workload.Patience+20*(timed+p.overhead)
	}
	return nil
}

// heapAfterCycle finds the live heap in a line of gctrace output.
var heapAfterCycle = regexp.MustCompile(`\d->\d+->(\d+) MB, `)

func (b *Benchmark) probe(ctx context.Context, side, layout int) (probe, error) {
	bin, err := b.Sides[side].binary(ctx, target{pkg: b.Pkg.ImportPath, layout: layout})
	if err != nil {
		return probe{}, err
	}
	debug := "GODEBUG=" + bin.Variant.Getenv("GODEBUG")
	results, res, err := bin.BenchOutput(ctx, b.Benchmark, workload.BenchRun{Time: sampleTime, Env: []string{debug + ",gctrace=1"}, SplitOutput: true})
	if err != nil {
		return probe{}, err
	}
	r := results[0]
	p := probe{perOp: r.Values[report.UnitTime], bytesPerOp: r.Values[report.UnitBytes]}
	if !(p.perOp > 0) { // the benchmark hides its time, or has none
		p.perOp = sampleTime.Seconds() / float64(r.N)
	}
	if b.Stretch > 2 {
		return p, nil // its untimed work grows with the sample, so a longer one saves nothing
	}
	p.overhead = max(0, res.Wall-2*time.Duration(p.perOp*float64(r.N)*float64(time.Second)))
	for _, m := range heapAfterCycle.FindAllSubmatch(res.Stderr, -1) {
		megabytes, _ := strconv.ParseFloat(string(m[1]), 64)
		p.liveHeap = max(p.liveHeap, megabytes*(1<<20))
	}
	return p, nil
}

// planRuns chooses each side's number of operations.
func planRuns(probes [2]probe, length time.Duration) [2]workload.BenchRun {
	var ops [2]float64
	for side, p := range probes {
		// Where set-up takes most of a process, a longer sample costs little more.
		ops[side] = max(length, min(p.overhead/8, longestSample/4)).Seconds() / p.perOp
		if p.liveHeap > smallHeap && p.bytesPerOp > 0 {
			// A sample must pay for the collections that its garbage causes: at least two.
			// A benchmark that needs many seconds for them spends next to nothing on them.
			if wanted := 2 * p.liveHeap / p.bytesPerOp; wanted*p.perOp < 20*longestSample.Seconds() {
				ops[side] = max(ops[side], min(wanted, longestSample.Seconds()/p.perOp))
			}
		}
	}
	// The time per operation depends a little on N, so close sides get the same.
	if ratio := probes[New].perOp / probes[Old].perOp; ratio > 0.5 && ratio < 2 {
		ops[Old] = max(ops[Old], ops[New])
		ops[New] = ops[Old]
	}
	count := 2
	if min(probes[Old].perOp, probes[New].perOp) >= selfWarming.Seconds() {
		count = 1
	}
	var runs [2]workload.BenchRun
	for side := range runs {
		runs[side] = workload.BenchRun{N: int(min(max(math.Round(ops[side]), 1), 1e9)), Count: count}
	}
	return runs
}
