// Package measure is the referee. It takes samples of two sides in pairs, in
// random order and over random link layouts, until it can say which is faster
// or that it cannot tell. docs/referee.md gives the method and its reasons.
package measure

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/progress"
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

// A Referee holds a contest for each of its subjects.
type Referee struct {
	Contests []*Contest
	options  Options
}

// A SideFailure is a workload that failed on one side.
type SideFailure struct {
	Side int
	Err  error
}

func (f *SideFailure) Error() string { return f.Err.Error() }

func (f *SideFailure) Unwrap() error { return f.Err }

// SideName is "old" or "new".
func (f *SideFailure) SideName() string { return [...]string{Old: "old", New: "new"}[f.Side] }

// NewReferee returns a referee that takes the subjects in the given order.
func NewReferee(subjects []Subject, options Options) *Referee {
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
	for _, s := range subjects {
		c := &Contest{Subject: s, Description: s.Describe(), options: &r.options}
		r.Contests = append(r.Contests, c)
		rows += max(c.Units, 1)
	}
	for _, c := range r.Contests {
		c.alpha = falseAlarms / float64(rows*max(options.Shares, 1))
	}
	return r
}

// Run takes pairs until every contest is done or the time is spent. If wanted is
// given, only contests that it accepts get more. Run may be called again to go on.
// A workload's failure is recorded in its contest; other errors end the run.
func (r *Referee) Run(ctx context.Context, budget time.Duration, wanted func(*Contest) bool) error {
	deadline := r.options.Now().Add(budget)
	for r.options.Now().Before(deadline) {
		c := r.next(wanted)
		if c == nil {
			break
		}
		r.options.Progress.Tick("measuring %s: pair %d, %v left", c.Name, c.Pairs()+1, deadline.Sub(r.options.Now()).Round(time.Second))
		started := r.options.Now()
		err := r.takePair(ctx, c)
		c.Spent += r.options.Now().Sub(started)
		if err != nil && (ctx.Err() != nil || !errors.As(err, &c.Failure)) {
			return err
		}
	}
	return nil
}

// next gives every contest a first look, then an interval, in order: a budget
// spread evenly could leave them all without one. After that, the one that has
// had least time goes first, and narrowing a verdict waits less than doubt does.
func (r *Referee) next(wanted func(*Contest) bool) *Contest {
	var best *Contest
	bestStage := 0
	for _, c := range r.Contests {
		if c.Done() || wanted != nil && !wanted(c) {
			continue
		}
		stage := 3
		switch {
		case c.Pairs() == 0:
			stage = 0
		case !c.Interval(report.UnitTime).Bounded:
			stage = 1
		case c.decidedAt > 0:
			stage = 2
		}
		if best == nil || stage < bestStage || stage == 3 && bestStage == 3 && c.Spent < best.Spent {
			best, bestStage = c, stage
		}
	}
	return best
}

func (r *Referee) takePair(ctx context.Context, c *Contest) error {
	layout := c.nextLayout()
	if err := c.Subject.Prepare(ctx, layout); err != nil {
		return err
	}
	var pair [2]Sample
	first := r.options.Rand.IntN(2)
	for _, side := range []int{first, 1 - first} {
		var err error
		if pair[side], err = c.Subject.Sample(ctx, side, layout); err != nil {
			return err
		}
	}
	c.add(pair)
	return nil
}
