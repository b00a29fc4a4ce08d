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

func (s benchmark) readsNEarly() bool { return s.leaf.earlyN != nil && !s.ambiguous }

func (c *checker) earlyN(ctx context.Context, s benchmark) (*fault, error) {
	out, err := s.run(ctx, workload.Run{Time: time.Duration(sampleTime * float64(time.Second))})
	if err != nil {
		return nil, err
	}
	return &fault{
		rule: benchnasinput.Rule, node: s.leaf.earlyN,
		message: "reads b.N before b.Loop has set it",
		evidence: fmt.Sprintf("measured: the loop ran %s times, at %s each, but b.N is at most 1 until that loop has ended",
			report.Count(out.Samples[0].N), seconds(out.Samples[0].Values[report.UnitTime])),
		remedy: "Give the input a fixed size. With b.Loop, b.N means something only after the loop.",
	}, nil
}

// surelyLoopless reports whether nothing that the benchmark runs can know b.N.
func (s benchmark) surelyLoopless() bool { return !s.opaque && len(s.reads)+len(s.loops) == 0 }

func (s benchmark) lacksLoop() bool {
	if s.ownTime || len(s.loops) > 0 && !s.mayCutShort {
		return false
	}
	return s.surelyLoopless() || s.PerOp < 50*time.Millisecond
}

// noLoop shows that a run takes no longer for being asked to do more.
func (c *checker) noLoop(ctx context.Context, s benchmark) (*fault, error) {
	first, last := point{n: 1, perOp: s.PerOp.Seconds()}, point{}
	if s.surelyLoopless() {
		var err error
		if last, err = s.at(ctx, mostN, 1); err != nil {
			return nil, err
		}
	} else {
		points, err := s.ramp(ctx, max(0.001, 3*first.total()), false)
		if err != nil || len(points) == 0 {
			return nil, err
		}
		first, last = points[0], points[len(points)-1]
	}
	// The emptiest loop takes a fifth of a nanosecond an operation.
	if last.n < mostN || last.total() > max(0.001, 20*first.total()) {
		return nil, nil
	}
	var node ast.Node = s.body
	if len(s.loops) > 0 {
		node = s.loops[0].stmt
	} else if len(s.timed) > 0 {
		node = s.timed[len(s.timed)-1]
	}
	return &fault{
		rule: benchnoloop.Rule, node: node,
		message: "does its work once, however many operations go test asks for",
		evidence: fmt.Sprintf("measured: the whole run takes %s at N=1 and %s at N=%s, which go test reports as %s/op",
			seconds(first.total()), seconds(last.total()), report.Count(last.n), seconds(last.perOp)),
	}, nil
}

func (s benchmark) feedsOnN() bool { return len(s.inputs) > 0 }

// suspectInput returns the input most likely to matter: a whole one, or else the outermost call of the last step.
func (s benchmark) suspectInput() input {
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
func (c *checker) growth(ctx context.Context, s benchmark) (*fault, error) {
	in := s.suspectInput()
	points, err := s.ramp(ctx, sampleTime, !in.whole)
	if err != nil || len(points) == 0 {
		return nil, err
	}
	f := &fault{rule: benchnasinput.Rule, node: in.node}
	if f.message = fmt.Sprintf("hands the loop's index to %s, so an operation costs more the longer it runs", brief(in.node)); in.whole {
		f.message = fmt.Sprintf("lets b.N size the work of %s, so an operation costs more the longer it runs", brief(in.node))
	}
	if in.grows {
		f.message = fmt.Sprintf("lengthens %s in every operation, so an operation costs more the longer it runs", brief(in.node))
	}
	if endsSteeply(points) {
		last := points[len(points)-1]
		again, err := s.again(ctx, last.n, 3)
		points[len(points)-1].perOp = min(last.perOp, again.undisturbed().perOp)
		if err != nil {
			return nil, err
		}
		if n := len(points); endsSteeply(points) {
			f.evidence = fmt.Sprintf("measured: %v, and %v", points[n-2], points[n-1])
			return f, nil
		}
	}
	ramp := points
	if points, err = s.rises(ctx, ramp, in.whole); points == nil {
		return s.perElement(in, ramp[len(ramp)-1]), err
	}
	f.evidence = fmt.Sprintf("measured: %v, %v and %v", points[0], points[1], points[2])
	return f, nil
}

// perElement notes a benchmark that has no loop and hands b.N elements to one call. While the
// cost of an element is steady its figures mean something, so it stays valid.
func (s benchmark) perElement(in input, top point) *fault {
	call, ok := in.node.(*ast.CallExpr)
	if !ok || !in.whole {
		return nil
	}
	if len(s.loops) > 0 || s.opaque {
		return nil // b.N may count operations elsewhere
	}
	if s.src.callsLibrary(call) || !slices.ContainsFunc(call.Args, s.src.isCollection) {
		return nil
	}
	return &fault{
		rule: benchnasinput.Rule, node: call, tolerable: true,
		message:  fmt.Sprintf("makes one call, %s, on b.N elements, so it reports the time of an element and not of a call", brief(call)),
		evidence: fmt.Sprintf("measured: %v; no clear rise with N was seen, so the benchmark still counts as valid", top),
	}
}

// rises returns three points, if the cost rises from each to the next. One step up may be a cache or a fast path.
func (s benchmark) rises(ctx context.Context, ramp []point, whole bool) ([]point, error) {
	top := ramp[len(ramp)-1]
	least := slices.MinFunc(ramp, func(a, b point) int { return cmp.Compare(a.perOp, b.perOp) })
	step := min(16, int(math.Sqrt(float64(top.n))))
	// A square root rises 4 times in a step of 16. With b.N as the very size, even a logarithm is a fault.
	each, overall := 2.2, 0.0
	if whole {
		each, overall = 1.2, 1.7
	}
	if step < 2 || top.perOp < max(each*each, overall)*least.perOp/1.2 {
		return nil, nil
	}
	points := []point{unmeasured(top.n / step / step), unmeasured(top.n / step), top}
	rising, err := s.holds(ctx, points, func(low, middle, high float64) bool {
		return middle >= each*low && high >= max(each*middle, overall*low)
	})
	if !rising && err == nil && points[2].perOp >= 2.5*points[1].perOp && top.total() < 10*sampleTime {
		// The lowest point may have been all start-up, so look further up, for more than caches can do.
		points = []point{points[1], points[2], unmeasured(min(4*top.n, mostN))}
		rising, err = s.holds(ctx, points, func(low, middle, high float64) bool {
			return middle >= 2.5*low && high >= 1.7*middle && high >= 12*least.perOp
		})
	}
	if !rising {
		return nil, err
	}
	return points, nil
}

func unmeasured(n int) point { return point{n: n, perOp: math.Inf(1)} }

// holds measures three points twice over, keeping the least of each, and reports whether their costs pass the test both times.
func (s benchmark) holds(ctx context.Context, points []point, test func(low, middle, high float64) bool) (bool, error) {
	for range 2 {
		for i, p := range points {
			count := 3
			isLong := i == 2 && p.total() > 5*sampleTime && !math.IsInf(p.perOp, 1)
			if isLong || i == 2 && points[1].total() > sampleTime/2 {
				count = 1 // it is long enough to warm itself
			}
			again, err := s.again(ctx, p.n, count)
			if err != nil || math.IsInf(again.perOp, 1) {
				return false, err
			}
			points[i].perOp = min(p.perOp, again.undisturbed().perOp)
		}
		if !test(points[0].perOp, points[1].perOp, points[2].perOp) {
			return false, nil
		}
	}
	return true, nil
}
