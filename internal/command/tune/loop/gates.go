package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// proveKept puts the winners that have not passed the gates through them, with
// those that have. If the gates cannot run on a fix, only that one is lost. It is
// an error if they cannot run on any.
func (l *loop) proveKept(ctx context.Context) error {
	if l.proven == len(l.kept) {
		return nil
	}
	checks := map[*Trial]check{}
	passed, err := l.siftKept(func(trials []*Trial, mayWait bool) (bool, error) {
		c := check{isLate: true}
		if !mayWait || l.hasTimeToSift() {
			c = l.check(ctx, l.inOrder(trials))
		}
		if c.proves() {
			for _, t := range trials {
				t.Gates = c.gates
			}
			return true, nil
		}
		// This stands if the last trial turns out to be the cause.
		checks[trials[len(trials)-1]] = c
		return false, ctx.Err()
	})
	if err != nil {
		return err
	}
	for _, t := range without(l.kept, passed...) {
		checks[t].turnDown(t)
		err = cmp.Or(err, checks[t].err)
		l.Progress.Note("trial %s: %s", t.ID, problem.Excerpt(t.Reason, 1))
	}
	l.kept, l.proven = passed, len(passed)
	if len(passed) > 0 {
		return nil
	}
	return err
}

// gate runs all the gates on the trials' edits together.
func (l *loop) gate(ctx context.Context, trials []*Trial) ([]report.Gate, error) {
	change, err := l.change(trials)
	if errors.Is(err, patch.ErrDepends) {
		return []report.Gate{failedGate(prove.Build, "it builds on a fix that was dropped")}, nil
	}
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(l.gateRuns, func(run gateRun) bool { return slices.Equal(run.trials, trials) }); i >= 0 {
		return l.gateRuns[i].gates, nil
	}
	l.Progress.Step("checking the behaviour of %s", Named(trials))
	started := l.Budget.Now()
	gates, err := l.Gates.Check(ctx, change)
	l.gated = l.Budget.Now()
	l.gateTime = l.gated.Sub(started)
	if err == nil {
		l.gateRuns = append(l.gateRuns, gateRun{slices.Clone(trials), gates})
	}
	return gates, err
}

// A gateRun is kept because the search for a cause comes to the same trials again.
type gateRun struct {
	trials []*Trial
	gates  []report.Gate
}

// A check is what the gates say of some trials together.
type check struct {
	gates []report.Gate
	// obstacle is the gate that keeps them out of the patch, if one does.
	obstacle *report.Gate
	// err is set if the gates could not run.
	err error
	// isLate is set if there was no time to run them.
	isLate bool
}

func (c check) proves() bool { return c.err == nil && c.obstacle == nil && !c.isLate }

// turnDown settles a trial that the check does not prove.
func (c check) turnDown(t *Trial) {
	t.Gates = c.gates
	if c.isLate {
		t.settle(report.Undecided, "%s, but the gates did not pass its group, and the budget ended before they had found the cause", t.Reason)
		t.Next = moreTime
		return
	}
	if c.err != nil {
		t.settle(report.Undecided, "%s, but the gates could not check it: %s", t.Reason, problem.FirstLine(c.err))
		return
	}
	t.stopAt(*c.obstacle)
}

// check runs the gates on the trials' edits together. A safe fix rests on its rule, so it
// needs only that no gate fails and that all its blocks ran. Every other needs every gate.
func (l *loop) check(ctx context.Context, trials []*Trial) check {
	gates, err := l.gate(ctx, trials)
	all := check{gates: report.Allow(gates, l.Allow), obstacle: report.Obstacle(gates, l.Allow), err: err}
	if all.err != nil || all.obstacle == nil {
		return all
	}
	allButCoverage := slices.DeleteFunc(slices.Clone(prove.Names), func(name string) bool { return name == prove.Coverage })
	if obstacle := report.Obstacle(gates, append(allButCoverage, l.Allow...)); obstacle != nil {
		return check{gates: all.gates, obstacle: obstacle}
	}
	// What was left unchecked may all be in the safe fixes.
	others := l.withoutSafe(trials)
	if len(others) == len(trials) {
		return all
	}
	if len(others) > 0 {
		own, err := l.gate(ctx, others)
		if err != nil || report.Obstacle(own, l.Allow) != nil {
			return all
		}
	}
	return check{gates: all.gates}
}

// withoutSafe returns the trials that are not safe, and the safe ones whose lines those build on.
func (l *loop) withoutSafe(trials []*Trial) []*Trial {
	rest := trials
	for _, t := range slices.Backward(trials) {
		if !t.isSafe() {
			continue
		}
		if _, err := l.change(without(rest, t)); err == nil {
			rest = without(rest, t)
		}
	}
	return rest
}

// withhold puts a winner that needs -risky through the gates, on top of the fixes that it was measured with.
func (r *round) withhold(ctx context.Context, t *Trial) error {
	trials := []*Trial{t}
	if _, err := r.change(trials); err != nil {
		trials = append(slices.Clone(r.base.Trials), t)
	}
	c := r.check(ctx, trials)
	switch {
	case ctx.Err() != nil:
		t.settle(report.Undecided, "%s, but the run ended before the gates", t.Reason)
		return ctx.Err()
	case c.proves():
		t.Outcome, t.Gates = report.Withheld, c.gates
		return nil
	}
	c.turnDown(t)
	if r.proven > 0 {
		return nil // the gates have run on other fixes, so only this one is lost
	}
	return c.err
}
