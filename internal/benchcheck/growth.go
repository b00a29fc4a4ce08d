package benchcheck

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/benchnasinput"
	"github.com/pitstop/pitstop/internal/rules/benchnoloop"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// sampleTime is how long a probe's longest run should take, in seconds.
	sampleTime = 0.02
	// mostN is the largest b.N that a probe asks for.
	mostN = 1 << 24
	// steadySiblings is how many steady benchmarks clear the others that share their source.
	steadySiblings = 3
)

// A point is the least time per operation that was seen at one b.N.
type point struct {
	n     int
	perOp float64
}

func (p point) total() float64 { return float64(p.n) * p.perOp }

func (p point) String() string {
	return fmt.Sprintf("%s/op at N=%s", seconds(p.perOp), report.Count(p.n))
}

func seconds(s float64) string { return report.Quantity(s, report.UnitTime) }

// at runs n operations count times in one process. Noise only ever adds time, so it keeps the least.
func (s subject) at(ctx context.Context, n, count int) (point, error) {
	timeout := 3*time.Second + 5*time.Duration(count)*s.Launch
	results, res, err := s.bin.BenchOutput(ctx, s.Benchmark, workload.BenchRun{N: n, Count: count, Timeout: timeout})
	if res.TimedOut && ctx.Err() == nil {
		return point{n, math.Inf(1)}, nil
	}
	p := point{n, math.Inf(1)}
	for _, r := range results {
		p.perOp = min(p.perOp, r.Values[report.UnitTime])
	}
	return p, err
}

// ramp raises b.N until a run takes enough seconds more than one operation does.
// It returns the runs that it made, the first with N=1.
func (s subject) ramp(ctx context.Context, enough float64) ([]point, error) {
	var points []point
	for n := 1; ; {
		p, err := s.at(ctx, n, 2)
		if err != nil {
			return nil, err
		}
		points = append(points, p)
		extra := p.total() - points[0].total()
		if n > 1 && extra >= enough || n >= mostN || p.total() > 10*sampleTime {
			return points, nil
		}
		// Small steps at first, in case the cost is exponential in N.
		step := 32.0
		if n < 16 {
			step = 4
		} else if n < 64 {
			step = 2
		}
		n = min(mostN, n*int(max(2, min(step, 1.5*enough/max(extra, 1e-9)))))
	}
}

func (c *checker) readsNEarly(s subject) bool { return s.leaf.earlyN != nil && !s.ambiguous }

func (c *checker) earlyN(ctx context.Context, s subject) (*fault, error) {
	results, err := s.bin.Bench(ctx, s.Benchmark, workload.BenchRun{Time: time.Duration(sampleTime * float64(time.Second))})
	if err != nil {
		return nil, err
	}
	return &fault{
		rule: benchnasinput.Rule, node: s.leaf.earlyN,
		message: "reads b.N before b.Loop has set it",
		evidence: fmt.Sprintf("measured: the loop ran %s times, at %s each, but b.N is at most 1 until that loop has ended",
			report.Count(results[0].N), seconds(results[0].Values[report.UnitTime])),
		remedy: "Give the input a fixed size. With b.Loop, b.N means something only after the loop.",
	}, nil
}

// surelyLoopless reports whether nothing that the benchmark runs can know b.N.
func (s subject) surelyLoopless() bool { return !s.opaque && len(s.reads) == 0 }

func (c *checker) lacksLoop(s subject) bool {
	return len(s.loops) == 0 && !s.ownTime && (s.surelyLoopless() || s.PerOp < 50*time.Millisecond && c.steady[s.leaf] < steadySiblings)
}

// noLoop shows that a run takes no longer for being asked to do more.
func (c *checker) noLoop(ctx context.Context, s subject) (*fault, error) {
	first, last := point{1, s.PerOp.Seconds()}, point{}
	if s.surelyLoopless() {
		var err error
		if last, err = s.at(ctx, mostN, 1); err != nil {
			return nil, err
		}
	} else {
		points, err := s.ramp(ctx, max(0.001, 3*first.total()))
		if err != nil {
			return nil, err
		}
		first, last = points[0], points[len(points)-1]
	}
	// The emptiest loop takes a fifth of a nanosecond an operation.
	if last.n < mostN || last.total() > max(0.001, 20*first.total()) {
		if len(s.inputs) == 0 {
			c.steady[s.leaf]++
		}
		return nil, nil
	}
	var node ast.Node = s.body
	if len(s.timed) > 0 {
		node = s.timed[len(s.timed)-1]
	}
	return &fault{
		rule: benchnoloop.Rule, node: node,
		message: "does its work once, however many operations go test asks for",
		evidence: fmt.Sprintf("measured: the whole run takes %s at N=1 and %s at N=%s, which go test reports as %s/op",
			seconds(first.total()), seconds(last.total()), report.Count(last.n), seconds(last.perOp)),
	}, nil
}

func (c *checker) feedsOnN(s subject) bool {
	return len(s.inputs) > 0 && c.steady[s.leaf] < steadySiblings
}

// suspectInput returns the input most likely to matter: a whole one, or else the outermost call of the last step.
func (s subject) suspectInput() input {
	inLoop := func(in input) bool {
		return slices.ContainsFunc(s.loops, func(l *loop) bool { return l.stmt.Pos() <= in.node.Pos() && in.node.End() <= l.stmt.End() })
	}
	rank := func(in input) int {
		r := 0
		for _, counts := range []bool{inLoop(in), in.whole, !s.src.callsLibrary(in.node)} {
			if r *= 2; counts {
				r++
			}
		}
		return r
	}
	inputs := slices.Clone(s.inputs)
	slices.Reverse(inputs)
	return slices.MaxFunc(inputs, func(a, b input) int { return rank(a) - rank(b) })
}

// growth shows that an operation gets dearer as b.N rises. Passing the index to
// code whose cost does not depend on it is a sound way to vary the input.
func (c *checker) growth(ctx context.Context, s subject) (*fault, error) {
	in := s.suspectInput()
	points, err := s.ramp(ctx, sampleTime)
	if err != nil {
		return nil, err
	}
	f := &fault{rule: benchnasinput.Rule, node: in.node}
	if f.message = fmt.Sprintf("hands the loop's index to %s, so an operation costs more the longer it runs", brief(in.node)); in.whole {
		f.message = fmt.Sprintf("lets b.N size the work of %s, so an operation costs more the longer it runs", brief(in.node))
	}
	top := points[len(points)-1]
	if n := len(points); n > 2 && top.perOp > 100*points[n-2].perOp && top.total() > 1 {
		if f.evidence = fmt.Sprintf("measured: %v, and %v", points[n-2], top); math.IsInf(top.perOp, 1) {
			f.evidence = fmt.Sprintf("measured: %v, but at N=%s it did not finish", points[n-2], report.Count(top.n))
		}
		return f, nil
	}
	points, err = s.rises(ctx, points, in.whole)
	if points == nil {
		c.steady[s.leaf]++
		return nil, err
	}
	f.evidence = fmt.Sprintf("measured: %v, %v and %v", points[0], points[1], points[2])
	return f, nil
}

// rises returns three points, evenly spread below the ramp's last, if the cost
// rises from each to the next, twice running. One step up may be a cache or a fast path.
func (s subject) rises(ctx context.Context, ramp []point, whole bool) ([]point, error) {
	top := ramp[len(ramp)-1]
	least := slices.MinFunc(ramp, func(a, b point) int { return cmp.Compare(a.perOp, b.perOp) })
	step := min(16, int(math.Sqrt(float64(top.n))))
	// A square root rises 4 times in a step of 16. With b.N as the very size, even a logarithm is a fault.
	each, overall := 2.2, 0.0
	if whole {
		each, overall = 1.2, 1.7
	}
	if step < 2 || math.IsInf(top.perOp, 1) || top.perOp < max(each*each, overall)*least.perOp/1.2 {
		return nil, nil
	}
	// In steep growth the lowest point is all start-up, so a shorter step is tried too.
	for _, step := range slices.Compact([]int{step, min(step, 4)}) {
		points := []point{{top.n / step / step, math.Inf(1)}, {top.n / step, math.Inf(1)}, top}
		rising := true
		for try := 0; try < 2 && rising; try++ {
			for i, p := range points {
				again, err := s.at(ctx, p.n, 3)
				if err != nil {
					return nil, err
				}
				points[i].perOp = min(p.perOp, again.perOp)
			}
			rising = points[1].perOp >= each*points[0].perOp && points[2].perOp >= max(each*points[1].perOp, overall*points[0].perOp)
		}
		if top = points[2]; rising {
			return points, nil
		} else if top.perOp < 5*points[1].perOp {
			break
		}
	}
	return nil, nil
}
