// Package measure is the referee. It takes samples of two sides in pairs, in
// random order and over random link layouts, until it can say which is faster
// or that it cannot tell. docs/referee.md gives the method and its reasons.
package measure

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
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
	// A row that needs a verdict has decidingWeight times the share of that which another has. Most others are counts, which need none.
	decidingWeight = 6
)

// Options are a referee's terms.
type Options struct {
	Threshold float64
	// Decide lists the units that need a verdict; time if empty. Others are judged on the same samples.
	Decide []string
	// Rough stops at the first verdict, without narrowing its interval.
	Rough bool
	// FreshLayouts keeps to link layouts that no earlier referee without it has used.
	FreshLayouts bool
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
	weight := 0
	for _, sampler := range samplers {
		s := &Series{Sampler: sampler, Description: sampler.Describe(), options: &r.options, uses: map[int]int{}}
		r.Series = append(r.Series, s)
		deciding := min(len(options.Decide), max(s.Units, 1))
		weight += deciding*decidingWeight + max(s.Units-deciding, 0)
	}
	for _, s := range r.Series {
		s.alpha = falseAlarms * decidingWeight / float64(weight*max(options.Shares, 1))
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

// next gives every series a first look, then an interval, a few at a time: a budget
// spread evenly could leave them all without one. After that, the one that has
// had least time goes first, and narrowing a verdict waits less than doubt does.
func (r *Referee) next(wanted func(*Series) bool) *Series {
	const atATime = 8
	var waiting []*Series
	earliest := inDoubt
	for _, s := range r.Series {
		if s.Done() || !wanted(s) {
			continue
		}
		stage := s.stage()
		if stage < earliest {
			earliest, waiting = stage, nil
		}
		if stage == earliest {
			waiting = append(waiting, s)
		}
	}
	if earliest == inDoubt {
		slices.SortStableFunc(waiting, func(a, b *Series) int { return cmp.Compare(a.Spent, b.Spent) })
	}
	waiting = waiting[:min(len(waiting), atATime)]
	// Rows of one package share their binaries, so each uses what is linked before any links more.
	for _, s := range waiting {
		if _, linked := s.nextLayout(); linked {
			return s
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return waiting[0]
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
	layout, _ := s.nextLayout()
	s.uses[layout]++
	if sampler, ok := s.Sampler.(LinkingSampler); ok {
		sampler.LinkNext(s.layoutsAhead())
	}
	if err := s.Sampler.Prepare(ctx, layout); err != nil {
		return err
	}
	if s.method == "" {
		s.chooseMethod()
	}
	started := r.options.Now()
	var err error
	if s.method == report.Duet {
		err = r.takeDuet(ctx, s, layout)
	} else {
		err = r.takeTurns(ctx, s, layout, &s.pairs)
		s.chooseLayouts()
	}
	s.pairTime = r.options.Now().Sub(started)
	if err == nil && len(s.pairs) > 0 {
		s.decide()
	}
	return err
}

// takeDuet also takes the turns that a verdict from duets needs.
func (r *Referee) takeDuet(ctx context.Context, s *Series, layout int) error {
	pair, err := s.Sampler.(DuetSampler).Duet(ctx, layout, max(s.duetTimes, 1))
	if err != nil {
		// It may be that two of it cannot run at once. If the fault is its own, turns will show that.
		s.switchToTurns("it fails when both sides run at once")
		return ctx.Err()
	}
	s.pairs = append(s.pairs, pair)
	s.chooseLayouts()
	if why := s.signAgainstDuets(); why != "" {
		s.switchToTurns(why)
	}
	openingIsOver := s.duetTimes == 0 && len(s.pairs) >= opening && !s.shortcut
	if openingIsOver && s.lengthenDuets() {
		s.uses[layout]++
		return r.takeDuet(ctx, s, layout)
	}
	for s.needsCheck() {
		if s.checksRefute() {
			s.switchToTurns("the clock did not bear out the duets")
		} else if err := r.takeCheck(ctx, s, layout); err != nil {
			return err
		}
	}
	return nil
}

// takeCheck takes turns in another layout than the last check's, if one is at hand.
func (r *Referee) takeCheck(ctx context.Context, s *Series, layout int) error {
	if sampler, ok := s.Sampler.(LinkingSampler); ok {
		if both, _ := sampler.Linked(); len(both) > 0 {
			layout = both[len(s.checks)%len(both)]
		}
	}
	return r.takeTurns(ctx, s, layout, &s.checks)
}

// takeTurns times one side after the other, in random order, and adds that to pairs.
func (r *Referee) takeTurns(ctx context.Context, s *Series, layout int, pairs *[][2]workload.Sample) error {
	var pair [2]workload.Sample
	var errs [2]error
	first := r.options.Rand.IntN(2)
	for _, side := range []int{first, 1 - first} {
		pair[side], errs[side] = s.Sampler.Sample(ctx, side, layout)
	}
	// What fails on both sides is no fault of the change, whichever side ran first.
	if err := cmp.Or(errs[workload.Old], errs[workload.New]); err != nil {
		return err
	}
	*pairs = append(*pairs, pair)
	return nil
}
