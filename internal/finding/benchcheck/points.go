package benchcheck

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// sampleTime is how long a probe's longest run should take, in seconds.
	sampleTime = 0.02
	// mostN is the largest b.N that a probe asks for.
	mostN = 1 << 24
	// mostUntimed bounds the CPU time that a ramp's process may add outside the timer, as in making b.N inputs.
	mostUntimed = 300 * time.Millisecond
	// A cost that is exponential in N rises more than steep times in one step below smallN.
	// Further up, such a step may only be a buffer that has filled.
	steep, smallN = 30, 64
)

// A point is the least time per operation that was seen at one b.N. It is infinite if the run did not finish.
type point struct {
	n     int
	perOp float64
	// cpu is the whole process's, and runs how many times it ran the n operations.
	cpu  time.Duration
	runs int
}

func (p point) total() float64 { return float64(p.n) * p.perOp }

// undisturbed bounds the time by the CPU time. On a busy machine a long run
// loses its core and a short one does not, which would look like growth.
func (p point) undisturbed() point {
	// Some systems count CPU time in ticks of this length.
	const tick = 16 * time.Millisecond
	if p.cpu > 0 && !math.IsInf(p.perOp, 1) {
		p.perOp = min(p.perOp, max(p.cpu, tick).Seconds()/float64(p.runs*p.n))
	}
	return p
}

func (p point) String() string {
	return fmt.Sprintf("%s/op at N=%s", seconds(p.perOp), report.Count(p.n))
}

func seconds(s float64) string { return report.Quantity(s, report.UnitTime) }

// at runs n operations count times in one process. Noise only ever adds time, so it keeps the least.
// A cost may explode with n, so it soon gives up on an n that no run has reached.
func (s benchmark) at(ctx context.Context, n, count int) (point, error) {
	return s.within(ctx, 3*time.Second, n, count)
}

// again is at for an n within a few times of one that has ended. A busy machine must not pass for an explosion.
func (s benchmark) again(ctx context.Context, n, count int) (point, error) {
	return s.within(ctx, workload.Patience, n, count)
}

func (s benchmark) within(ctx context.Context, patience time.Duration, n, count int) (point, error) {
	timeout := patience + 5*time.Duration(count)*s.Launch
	res, err := s.run(ctx, workload.Run{N: n, Count: count, Timeout: timeout})
	p := point{n, math.Inf(1), res.CPU, count}
	if res.TimedOut && ctx.Err() == nil {
		return p, nil
	}
	for _, r := range res.Samples {
		p.perOp = min(p.perOp, r.Values[report.UnitTime])
	}
	return p, err
}

// ramp raises b.N until a run takes enough seconds more than one operation does,
// or going on would take too long, or with stopIfFlat the cost is plainly steady.
// It returns the runs that finished, the first with N=1.
func (s benchmark) ramp(ctx context.Context, enough float64, stopIfFlat bool) ([]point, error) {
	var points []point
	for n := 1; ; {
		p, err := s.at(ctx, n, 2)
		if err != nil || math.IsInf(p.perOp, 1) {
			return points, err
		}
		p = p.undisturbed()
		points = append(points, p)
		extra, extraCPU := p.total()-points[0].total(), p.cpu-points[0].cpu
		longEnough := n > 1 && extra >= enough
		atALimit := n >= mostN || p.total() > 10*sampleTime || extraCPU > mostUntimed
		if longEnough || atALimit || endsSteeply(points) {
			return points, nil
		}
		if stopIfFlat && endsFlat(points) {
			return points, nil
		}
		n = nextN(points, enough)
	}
}

// nextN aims for a run that takes somewhat over enough seconds more than the first.
func nextN(points []point, enough float64) int {
	first, last := points[0], points[len(points)-1]
	step := 1.5 * enough / max(last.total()-first.total(), 1e-9)
	if len(points) > 1 && last.perOp > 2*points[len(points)-2].perOp {
		step = math.Sqrt(step) // an operation gets dearer too, so the run grows with the square
	}
	// Small steps at first, in case the cost is exponential in N.
	most := 32.0
	if last.n < 16 {
		most = 4
	} else if last.n < smallN {
		most = 2
	}
	step = min(step, most, 2*mostUntimed.Seconds()/max((last.cpu-first.cpu).Seconds(), 1e-9))
	return min(mostN, last.n*int(max(2, step)))
}

// endsFlat reports whether an operation cost no more in a long last run than in the one before.
func endsFlat(points []point) bool {
	n := len(points)
	// Below this, starting the timer hides what the operations cost.
	const measurable = 50e-6
	if n < 2 {
		return false
	}
	before, last := points[n-2], points[n-1]
	farApart := last.n >= 2048 && last.n >= 8*before.n
	return farApart && before.total() > measurable && last.perOp < 1.3*before.perOp
}

// endsSteeply reports whether an operation of the last run cost far more than in the one before.
func endsSteeply(points []point) bool {
	n := len(points)
	return n > 2 && points[n-1].n <= smallN && points[n-1].total() > sampleTime/40 && points[n-1].perOp > steep*points[n-2].perOp
}
