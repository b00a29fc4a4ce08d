// Package loop is the policy of tune: which fix is tried next, how much time it
// gets, and which fixes stay. It starts no process and reads no clock of its
// own, so it can be tested on made-up measurements. docs/tune.md gives the reasons.
package loop

import (
	"context"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/propose"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Change is the user's code with some fixes in. The zero value is the code as it is.
type Change struct {
	Trials []*Trial
	// Files holds the new text of the files that the fixes edit.
	Files patch.Files
}

// A Survey is what one round starts from.
type Survey struct {
	// Proposals are in order of their expected gain, the largest first.
	Proposals []propose.Proposal
	// OpTimes holds the time of an operation of each valid workload that was profiled.
	OpTimes []OpTime
	// MoreUnseen is set if there are workloads that were never profiled.
	MoreUnseen bool
}

// An OpTime is how long one operation of a workload takes.
type OpTime struct {
	Workload workload.Workload
	Time     time.Duration
}

// A Proposer says what could be tried.
type Proposer interface {
	// Propose profiles base and returns fixes for it. With no focus, it takes the next workloads that are still unseen.
	Propose(ctx context.Context, round int, base Change, focus []workload.Workload) (Survey, error)
}

// Gates check that a change keeps the behaviour.
type Gates interface {
	// Check runs the gates until one fails.
	Check(context.Context, Change) ([]report.Gate, error)
	// Builds reports whether a workload compiles with the change.
	Builds(context.Context, Change, workload.Workload) bool
}

// A Referee measures changes.
type Referee interface {
	// Compare returns a referee with a series for each workload, in order.
	Compare(ctx context.Context, old, new Change, workloads []workload.Workload, opts measure.Options) (*measure.Referee, error)
	// Reached returns the valid workloads that may run code which a fix changes.
	Reached(context.Context, *Trial) ([]workload.Workload, error)
	// Release says that a change will not be measured again soon.
	Release(Change)
}

// Config is all that the loop is handed.
type Config struct {
	Budget   *budget.Budget
	Proposer Proposer
	Gates    Gates
	Referee  Referee
	// Outside, if set, is asked for changes once the Proposer has no more.
	Outside Outside
	// TrySettings, if set, is called after the first survey, and may take the time that it is given.
	TrySettings func(context.Context, time.Duration) ([]report.Trial, error)
	Progress    *progress.Meter

	Goal      string // a unit
	Threshold float64
	Risky     bool
	// Allow names the gates that may leave something unchecked.
	Allow []string
}

// A Result is what the loop found.
type Result struct {
	// Trials holds all that are in the report, in the order of their ids.
	Trials []*Trial
	// Kept holds the fixes that won and passed the gates together.
	Kept Change
	// Originals holds the user's text of each file that a proposal edits.
	Originals patch.Files
	// Confirmation has the fresh samples of Kept. It is nil if the run ended before that.
	Confirmation *measure.Referee
	Warnings     []string
}

type loop struct {
	Config
	trials    []*Trial
	originals patch.Files
	warnings  []string
	// kept holds the winners that are in the patch. The first proven of them have passed the gates together.
	kept   []*Trial
	proven int
	// failing holds the workloads that failed on the user's own code.
	failing map[workload.Workload]bool
	// moreUnseen is as in the latest Survey.
	moreUnseen bool
	// gated is when the gates last ended, and gateTime how long they took.
	gated    time.Time
	gateTime time.Duration
	gateRuns []gateRun
	// trialTime is about how long a trial takes, of late.
	trialTime time.Duration
	// rounds counts those that were begun.
	rounds int
	// reserved is the time that the Proposer's fixes must leave to the Outside.
	reserved time.Duration
}

// Run tries fixes, and confirms those that it keeps. On an error or an interrupt, the result holds what was proven by then.
func Run(ctx context.Context, config Config) (*Result, error) {
	l := &loop{Config: config, originals: patch.Files{}, failing: map[workload.Workload]bool{}, gateTime: usualGateTime}
	var confirmation *measure.Referee
	err := l.improve(ctx)
	if err == nil {
		l.settleWaiting()
	}
	if err == nil && l.Outside != nil {
		err = l.askOutside(ctx)
	}
	if err == nil {
		confirmation, err = l.confirm(ctx)
	}
	for _, t := range without(l.trials, l.kept[:l.proven]...) {
		if t.Outcome == report.Kept && t.Setting == "" {
			t.settle(report.Undecided, "%s, but the run ended before the gates", t.Reason)
		}
	}
	kept, _ := l.change(l.kept[:l.proven]) // they have passed the gates together, so they compose
	return &Result{Trials: l.trials, Kept: kept, Originals: l.originals, Confirmation: confirmation, Warnings: l.warnings}, err
}

// improve plays rounds until one finds nothing more to try, or the time for trials is spent.
func (l *loop) improve(ctx context.Context) error {
	if l.Outside != nil {
		l.reserved = l.Budget.Total / 2
		defer func() { l.reserved = 0 }()
	}
	var focus []workload.Workload
	for {
		var err error
		if focus, err = l.playRound(ctx, focus); err != nil {
			return err
		}
		if l.areGatesDue() || !l.canGoOn(focus) {
			winners := l.kept
			if err := l.proveKept(ctx); err != nil {
				return err
			}
			// The fixes that gave way to one which the gates turned down get their chance.
			for _, t := range without(winners, l.kept...) {
				focus = union(focus, []workload.Workload{t.Workload})
			}
		}
		if !l.canGoOn(focus) {
			return l.proveKept(ctx)
		}
	}
}

// canGoOn reports whether there is work for another round, and time.
func (l *loop) canGoOn(focus []workload.Workload) bool {
	return (len(focus) > 0 || l.moreUnseen) && l.timeForTrials() > 0
}

// settleWaiting gives the true reason to the fixes that were put off to a round which never came.
func (l *loop) settleWaiting() {
	for _, t := range l.trials {
		if t.Outcome == report.Untried && t.awaitedRound > l.rounds {
			t.settle(report.Untried, budgetSpent)
			t.Next = moreTime
		}
	}
}

// playRound returns the workloads that are worth profiling again.
func (l *loop) playRound(ctx context.Context, focus []workload.Workload) ([]workload.Workload, error) {
	base, err := l.change(l.kept)
	if err != nil {
		return nil, err
	}
	defer l.release(base)
	l.rounds++
	survey, err := l.Proposer.Propose(ctx, l.rounds, base, focus)
	if err != nil {
		return nil, err
	}
	r := l.newRound(base, survey)
	if l.rounds == 1 && l.TrySettings != nil {
		limit := l.Budget.Left() - l.reserved
		if len(r.candidates) > 0 {
			limit /= 2
		}
		settings, err := l.TrySettings(ctx, limit)
		for _, setting := range settings {
			l.number(&Trial{Proposal: propose.Proposal{Trial: setting}})
		}
		if err != nil {
			return nil, err
		}
	}
	return r.play(ctx)
}

// change returns the user's code with the trials' edits.
func (l *loop) change(trials []*Trial) (Change, error) {
	var steps []patch.Step
	for _, t := range trials {
		steps = append(steps, t.Step)
	}
	files, err := patch.Compose(l.originals, steps)
	return Change{Trials: slices.Clone(trials), Files: files}, err
}

// release spares the user's own code, which the confirmation needs again.
func (l *loop) release(c Change) {
	if len(c.Trials) > 0 {
		l.Referee.Release(c)
	}
}

// compare returns a referee whose series end with a verdict on the goal and on time.
// One that is not rough confirms, and must not meet the layouts again in which a trial was lucky.
func (l *loop) compare(ctx context.Context, old, new Change, workloads []workload.Workload, rough bool) (*measure.Referee, error) {
	decide := slices.Compact([]string{l.Goal, report.UnitTime})
	return l.Referee.Compare(ctx, old, new, workloads, measure.Options{Threshold: l.Threshold, Decide: decide, Rough: rough, FreshLayouts: !rough, Progress: l.Progress, Now: l.Budget.Now})
}

// findReached notes the workloads that run a fix's code, its own first.
func (l *loop) findReached(ctx context.Context, t *Trial) error {
	reached, err := l.Referee.Reached(ctx, t)
	t.reached = union([]workload.Workload{t.Workload}, reached)
	t.reached = slices.DeleteFunc(t.reached, func(w workload.Workload) bool { return l.failing[w] })
	return err
}

// union returns the workloads of all the lists, each once, in order.
func union(lists ...[]workload.Workload) []workload.Workload {
	var all []workload.Workload
	for _, w := range slices.Concat(lists...) {
		if !slices.Contains(all, w) {
			all = append(all, w)
		}
	}
	return all
}
