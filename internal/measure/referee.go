// Package measure is the referee. It takes samples of two sides in pairs, in
// random order and over random link layouts, until it can say which is faster
// or that it cannot tell. docs/referee.md gives the method and its reasons.
package measure

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// DefaultThreshold is the smallest change that counts as one.
	DefaultThreshold = 0.03
	// falseAlarms bounds the chance of any false verdict among a referee's rows.
	falseAlarms = 0.01
)

// Options are a referee's terms.
type Options struct {
	Threshold float64
	// Decide lists the units that need a verdict; time if empty. Others are judged on the same samples.
	Decide []string
	// Rough stops at the first verdict, without narrowing its interval.
	Rough bool
	// Shares is the number of referees that share the allowance for false alarms; 1 if 0.
	Shares   int
	Progress *progress.Meter
	// Now and Rand replace the clock and the coin, for simulations.
	Now  func() time.Time
	Rand *rand.Rand
}

// A Referee holds a series for each of its samplers.
type Referee struct {
	Series  []*Series
	options Options
}

// NewReferee returns a referee that takes the samplers in the given order.
func NewReferee(samplers []Sampler, options Options) *Referee {
	if len(options.Decide) == 0 {
		options.Decide = []string{report.UnitTime}
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Rand == nil {
		options.Rand = rand.New(rand.NewPCG(rand.Uint64(), 0))
	}
	r := &Referee{options: options}
	rows := 0
	for _, sampler := range samplers {
		s := &Series{Sampler: sampler, Description: sampler.Describe(), options: &r.options}
		r.Series = append(r.Series, s)
		rows += max(s.Units, 1)
	}
	for _, s := range r.Series {
		s.alpha = falseAlarms / float64(rows*max(options.Shares, 1))
	}
	return r
}

// Run takes pairs until every series is done or the time is spent. If wanted is
// given, only series that it accepts get more. Run may be called again to go on.
// A workload's failure is recorded in its series; other errors end the run.
func (r *Referee) Run(ctx context.Context, budget time.Duration, wanted func(*Series) bool) error {
	deadline := r.options.Now().Add(budget)
	for r.options.Now().Before(deadline) {
		left := deadline.Sub(r.options.Now())
		s := r.next(func(s *Series) bool {
			// A pair that would end far past the deadline is not begun.
			return s.pairTime < 2*left && (wanted == nil || wanted(s))
		})
		if s == nil {
			break
		}
		r.options.Progress.Tick("measuring %s: pair %d, %v left", s.Name, s.Pairs()+1, left.Round(time.Second))
		started := r.options.Now()
		err := r.takePair(ctx, s)
		s.Spent += r.options.Now().Sub(started)
		if err != nil && (ctx.Err() != nil || !errors.As(err, &s.Failure)) {
			return err
		}
	}
	return nil
}

// next gives every series a first look, then an interval, in order: a budget
// spread evenly could leave them all without one. After that, the one that has
// had least time goes first, and narrowing a verdict waits less than doubt does.
func (r *Referee) next(wanted func(*Series) bool) *Series {
	var best *Series
	var bestStage int
	for _, s := range r.Series {
		if s.Done() || !wanted(s) {
			continue
		}
		stage := s.stage()
		if best == nil || stage < bestStage {
			best, bestStage = s, stage
		} else if stage == inDoubt && bestStage == inDoubt && s.Spent < best.Spent {
			best = s
		}
	}
	return best
}

// The stages of a series, in the order in which they get samples.
const (
	unsampled = iota
	unbounded
	narrowing
	inDoubt
)

func (s *Series) stage() int {
	switch {
	case s.Pairs() == 0:
		return unsampled
	case !s.Interval(report.UnitTime).Bounded:
		return unbounded
	case s.decidedAt > 0:
		return narrowing
	}
	return inDoubt
}

func (r *Referee) takePair(ctx context.Context, s *Series) error {
	layout := s.nextLayout()
	if err := s.Sampler.Prepare(ctx, layout); err != nil {
		return err
	}
	var pair [2]workload.Sample
	var errs [2]error
	first, started := r.options.Rand.IntN(2), r.options.Now()
	for _, side := range []int{first, 1 - first} {
		pair[side], errs[side] = s.Sampler.Sample(ctx, side, layout)
	}
	// What fails on both sides is no fault of the change, whichever side ran first.
	if err := cmp.Or(errs[workload.Old], errs[workload.New]); err != nil {
		return err
	}
	s.pairTime = r.options.Now().Sub(started)
	s.add(pair)
	return nil
}
