package benchmark

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// sampleTime is the timed work in a sample. Many short samples beat few long ones.
	sampleTime = 20 * time.Millisecond
	// longestSample bounds how far a sample is lengthened.
	longestSample = time.Second
	// selfWarming is the length from which a run is its own warm-up.
	selfWarming = 250 * time.Millisecond
	// smallHeap is the live heap up to which a short sample sees its share of collections.
	smallHeap = 4 << 20
	// hugeHeap is the live heap from which a machine may not have room for both sides at once.
	hugeHeap = 256 << 20
	// parallelGrain is the work that RunParallel hands a goroutine at a time.
	parallelGrain = 100 * time.Microsecond
	// runtimesOwn is the most of its CPU time that the runtime spends beside a lone goroutine.
	runtimesOwn = 0.03
	// collections is how many a sample must pay for, where the heap is large. With fewer, one more or less would decide it.
	collections = 4
)

// A probe is what a first run shows of one side.
type probe struct {
	perOp      float64 // seconds
	bytesPerOp float64
	liveHeap   float64
	overhead   time.Duration // the process's time outside the timer
	// onlyOnce is set if it fails a second count, as one does that registers something before b.Loop.
	onlyOnce bool
	// use is that of a run without the collector; nil if it is not known.
	use *workload.Use
}

func (b *benchmark) Calibrate(ctx context.Context, bins [2]*binaries.Binary, length time.Duration) (workload.Calibration, error) {
	var probes [2]probe
	for side, bin := range bins {
		var err error
		if probes[side], err = b.probe(ctx, bin); err != nil {
			return workload.Calibration{}, workload.OnSide(side, err)
		}
	}
	runs := planRuns(probes, b.shortened(max(length, sampleTime)))
	hasTimer := bins[0].HasTimer && bins[1].HasTimer
	// RunParallel takes its grain from the run before. Given a number of operations, that is
	// a run of one, and without pitstop's timer the grain is so small that testing's own counter is timed.
	smallGrain := !hasTimer && min(probes[0].perOp, probes[1].perOp) < parallelGrain.Seconds()
	for side, p := range probes {
		if hasTimer {
			runs[side].PerOp = p.perOp
		}
		wall := seconds(float64(runs[side].N) * p.perOp * max(b.stretch, 1))
		runs[side].Timeout = workload.Patience + 20*(wall+p.overhead+b.info.Launch)
		// Its number of operations could take a sibling very long.
		if smallGrain || b.needsSiblings {
			runs[side].Time = seconds(float64(runs[side].N) * p.perOp * max(b.stretch/mostStretch, 1))
			runs[side].N = 0
		}
	}
	return workload.Calibration{Runs: runs, WhyTurns: b.whyTurns(probes)}, nil
}

func (b *benchmark) whyTurns(probes [2]probe) string {
	usual := []string{report.UnitTime, report.UnitBytes, report.UnitAllocs, report.UnitRate}
	switch {
	case b.needsSiblings:
		return "it runs with its siblings"
	case b.writes:
		return "it writes files, which the other side would see"
	case max(probes[0].liveHeap, probes[1].liveHeap) >= hugeHeap:
		return "its heap is too large to have twice at once"
	case slices.ContainsFunc(b.info.Units, func(unit string) bool { return !slices.Contains(usual, unit) }):
		return "it has units of its own, which may come from the clock"
	case probes[0].use == nil || probes[1].use == nil:
		return "its CPU time cannot be read"
	case b.info.Procs > 1 && max(probes[0].use.Elsewhere, probes[1].use.Elsewhere) > runtimesOwn:
		return "it works on several goroutines"
	}
	return ""
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// heapAfterCycle finds the live heap in a line of gctrace output.
var heapAfterCycle = regexp.MustCompile(`\d->\d+->(\d+) MB, `)

func (b *benchmark) probe(ctx context.Context, bin *binaries.Binary) (probe, error) {
	gctrace := "GODEBUG=" + bin.Variant.Getenv("GODEBUG") + ",gctrace=1"
	out, err := b.Run(ctx, bin, workload.Run{Time: sampleTime / 2, PerOp: max(b.info.PerOp.Seconds(), 1e-9), Env: []string{gctrace}, SplitOutput: true})
	if err != nil {
		return probe{}, err
	}
	sample := out.Samples[0]
	p := probe{perOp: sample.Values[report.UnitTime], bytesPerOp: sample.Values[report.UnitBytes]}
	if !(p.perOp > 0) { // the benchmark hides its time, or has none
		p.perOp = sampleTime.Seconds() / float64(sample.N)
	}
	if use := sample.Use; use != nil {
		// A busy machine must not make the samples shorter.
		p.perOp = min(p.perOp, max(use.Wall-use.Wait, use.CPU))
	}
	b.probeAgain(ctx, bin, &p, workload.Patience/4+10*out.Wall)
	if b.stretch > 2 {
		return p, ctx.Err() // its untimed work grows with the sample, so a longer one saves nothing
	}
	p.overhead = max(0, out.Wall-2*seconds(sample.Values[report.UnitTime]*float64(sample.N)))
	for _, m := range heapAfterCycle.FindAllSubmatch(out.Stderr, -1) {
		megabytes, _ := strconv.ParseFloat(string(m[1]), 64)
		p.liveHeap = max(p.liveHeap, megabytes*(1<<20))
	}
	return p, ctx.Err()
}

// probeAgain finds out whether a benchmark can run twice in a process, and whether it works on other goroutines.
func (b *benchmark) probeAgain(ctx context.Context, bin *binaries.Binary, p *probe, timeout time.Duration) {
	run := workload.Run{N: 1 + int(sampleTime.Seconds()/p.perOp/max(b.stretch, 1)), Count: 2, PerOp: p.perOp, Timeout: timeout}
	run.Env = []string{"PITSTOP_PROBE=1"}
	if p.perOp >= selfWarming.Seconds() {
		run.Count = 1
	}
	out, err := b.Run(ctx, bin, run)
	if err != nil && run.Count > 1 {
		p.onlyOnce, run.Count = true, 1
		out, _ = b.Run(ctx, bin, run)
	}
	for _, sample := range out.Samples {
		// A disturbance only ever adds to the figure.
		if sample.Use != nil && (p.use == nil || sample.Use.Elsewhere < p.use.Elsewhere) {
			p.use = sample.Use
		}
	}
}

// planRuns chooses each side's number of operations, and whether a count of them goes first as a warm-up.
func planRuns(probes [2]probe, length time.Duration) [2]workload.Run {
	old, next := probes[workload.Old], probes[workload.New]
	count := 2
	// A second count would set up again.
	setsUpSlowly := max(old.overhead, next.overhead) > selfWarming
	if old.onlyOnce || next.onlyOnce || setsUpSlowly {
		count, length = 1, max(length, selfWarming/2)
	}
	if min(old.perOp, next.perOp) >= selfWarming.Seconds() {
		count = 1
	}
	ops := [2]float64{old.opsFor(length), next.opsFor(length)}
	// The time per operation depends a little on N, so close sides get the same.
	if ratio := next.perOp / old.perOp; ratio > 0.5 && ratio < 2 {
		most := max(ops[0], ops[1])
		ops = [2]float64{most, most}
	}
	var runs [2]workload.Run
	for side := range runs {
		runs[side] = workload.Run{N: int(min(max(math.Round(ops[side]), 1), 1e9)), Count: count}
	}
	return runs
}

// opsFor returns the operations in a sample of at least the given length.
func (p probe) opsFor(length time.Duration) float64 {
	// Where set-up takes most of a process, a longer sample costs little more.
	ops := max(length, min(p.overhead/8, longestSample/4)).Seconds() / p.perOp
	if p.liveHeap <= smallHeap || p.bytesPerOp == 0 {
		return ops
	}
	// A sample must pay for the collections that its garbage causes.
	forCollections := collections * p.liveHeap / p.bytesPerOp
	if forCollections*p.perOp >= 40*longestSample.Seconds() {
		return ops // it spends next to nothing on them
	}
	return max(ops, min(forCollections, longestSample.Seconds()/p.perOp))
}
