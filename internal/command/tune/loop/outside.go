package loop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/propose"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// The Outside is no longer asked once it has had nothing new mostEmpty times in a
// row, or has broken down mostFaults times with no proposal in between.
const mostEmpty, mostFaults = 2, 8

// An Outside is a source of changes that nothing vouches for, such as a coding agent.
type Outside interface {
	Ask(context.Context, Question) (Answer, error)
}

// A Question asks for one change.
type Question struct {
	Round int
	// Base is the code to change.
	Base Change
	// Earlier holds the trials so far.
	Earlier []*Trial
	// Limit is how long the answer may take.
	Limit time.Duration
}

// An Answer is one proposal. It is empty if it has no Diff and sets nothing aside.
type Answer struct {
	propose.Proposal
	// Fault, if set, says how the Outside broke down. The proposal then has no change.
	Fault string
	// Workloads are those in which a gain may show, the likeliest first.
	Workloads []workload.Workload
}

// askOutside tries one change after another, each on top of those that were kept.
func (l *loop) askOutside(ctx context.Context) error {
	l.moreUnseen = false // no more are profiled, so spare time goes to these trials
	empty, faults := 0, 0
	for empty < mostEmpty && faults < mostFaults {
		base, err := l.change(l.kept)
		if err != nil {
			return err
		}
		l.rounds++
		answer, err := l.Outside.Ask(ctx, Question{Round: l.rounds, Base: base, Earlier: l.trials, Limit: l.callLimit()})
		if err != nil {
			return err
		}
		t := &Trial{Proposal: answer.Proposal}
		switch {
		case answer.Fault != "":
			empty, faults = 0, faults+1
			l.turnAway(t, answer.Fault)
		case t.Diff == "" && len(t.SetAside) == 0, slices.ContainsFunc(l.trials, t.repeats):
			empty++
		case t.Diff == "":
			empty, faults = 0, 0
			l.turnAway(t, "it changed only files that are no part of a proposal: "+report.Some(t.SetAside))
		default:
			empty, faults = 0, 0
			maps.Copy(l.originals, t.Originals)
			r := &round{loop: l, base: base}
			if err := r.tryOutside(ctx, t, answer.Workloads); err != nil {
				return err
			}
		}
		// A change that the gates have no time for could not be kept.
		if l.timeForTrials() <= l.gateTime/2 {
			return nil
		}
	}
	if faults == mostFaults {
		l.warnings = append(l.warnings, fmt.Sprintf("The proposer failed %d times in a row, and was not called again. Its output is stored with the run.", mostFaults))
	}
	return nil
}

// repeats reports whether the Outside has proposed the same before, and been told why not.
func (t *Trial) repeats(earlier *Trial) bool {
	isSame := t.Diff == earlier.Diff && slices.Equal(t.SetAside, earlier.SetAside)
	return isSame && earlier.isOutside()
}

// turnAway reports a trial that has nothing to try.
func (l *loop) turnAway(t *Trial, reason string) {
	l.number(t)
	t.settle(report.Rejected, "%s", reason)
	l.Progress.Note("trial %s: %s", t.ID, problem.Excerpt(t.Reason, 1))
}

// tryOutside runs the gates first: a witness is the most useful answer, and a wrong change need not be timed.
func (r *round) tryOutside(ctx context.Context, t *Trial, workloads []workload.Workload) error {
	r.number(t)
	t.settle(report.Untried, "the run ended before it had a verdict")
	with := append(slices.Clone(r.kept), t)
	c := r.check(ctx, with)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	isRefused := c.obstacle != nil && c.obstacle.Status == report.Failed
	if c.err != nil || isRefused {
		t.Reason = "it was proposed"
		c.turnDown(t)
		r.Progress.Note("trial %s: %s", t.ID, problem.Excerpt(t.Reason, 1))
		return nil
	}
	err := r.chooseWorkload(ctx, t, workloads)
	if err == nil && t.Workload != nil {
		err = r.try(ctx, t)
	}
	if t.Outcome != report.Rejected {
		t.Gates = c.gates
	}
	switch {
	case err != nil || !t.Won():
	case c.proves():
		r.kept, r.proven = with, len(with)
		for _, each := range with {
			each.Gates = c.gates
		}
	default:
		c.turnDown(t)
		r.Progress.Note("trial %s: %s", t.ID, problem.Excerpt(t.Reason, 1))
	}
	return err
}

// chooseWorkload takes a first look at a few workloads, and gives t the one that leans furthest
// its way. The trial then takes samples of its own, since these were picked for looking good.
func (r *round) chooseWorkload(ctx context.Context, t *Trial, workloads []workload.Workload) error {
	const few = 6
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w workload.Workload) bool { return r.failing[w] })
	switch len(workloads) {
	case 0:
		t.settle(report.NoGain, "no workload runs the code that it changes")
		return nil
	case 1:
		t.Workload = workloads[0]
		return nil
	}
	workloads = workloads[:min(len(workloads), few)]
	change, err := r.change(append(slices.Clone(r.base.Trials), t))
	if err != nil {
		return err
	}
	referee, err := r.compare(ctx, r.base, change, workloads, true)
	if err != nil {
		return err
	}
	err = referee.Run(ctx, r.harmLimit(), func(s *measure.Series) bool { return s.Pairs() < firstLookPairs-1 })
	leaning := func(s *measure.Series) float64 {
		if s.Pairs() == 0 {
			return 0
		}
		return gainIn(s, r.Goal).median
	}
	best := slices.MaxFunc(referee.Series, func(a, b *measure.Series) int { return cmp.Compare(leaning(a), leaning(b)) })
	t.Workload = workloads[slices.Index(referee.Series, best)]
	return err
}
