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
	notChecked := map[*Trial]error{}
	passed, err := sift(l.kept[:l.proven], l.kept[l.proven:], func(trials []*Trial) (bool, error) {
		gates, err := l.gate(ctx, trials)
		if err == nil && allPassed(gates) {
			for _, t := range trials {
				t.Gates = gates
			}
			return true, nil
		}
		// These stand if the last trial turns out to be the cause.
		last := trials[len(trials)-1]
		last.Gates, notChecked[last] = gates, err
		return false, ctx.Err()
	})
	if err != nil {
		return err
	}
	for _, t := range without(l.kept, passed...) {
		if notChecked[t] == nil {
			t.fail(t.Gates...)
		} else {
			t.settle(report.Undecided, "%s, but the gates could not check it: %s", t.Reason, problem.FirstLine(notChecked[t]))
			err = cmp.Or(err, notChecked[t])
		}
		l.Progress.Note("trial %s: %s", t.ID, problem.Excerpt(t.Reason, 1))
	}
	l.kept, l.proven = passed, len(passed)
	if len(passed) > 0 {
		return nil
	}
	return err
}

// sift returns good with as many of the suspects as pass along with it. A group
// that fails is halved, so one bad edit does not cost the rest. Each suspect
// that is left out was the last of a list that failed.
func sift[T any](good, suspects []T, passes func([]T) (bool, error)) ([]T, error) {
	all := slices.Concat(good, suspects)
	ok, err := passes(all)
	switch {
	case ok:
		return all, nil
	case err != nil || len(suspects) == 1:
		return good, err
	}
	half := len(suspects) / 2
	if good, err = sift(good, suspects[:half], passes); err != nil {
		return good, err
	}
	return sift(good, suspects[half:], passes)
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
	l.Progress.Step("checking the behaviour of %s", Named(trials))
	started := l.Budget.Now()
	gates, err := l.Gates.Check(ctx, change)
	l.gated = l.Budget.Now()
	l.gateTime = l.gated.Sub(started)
	return gates, err
}

func allPassed(gates []report.Gate) bool {
	return !slices.ContainsFunc(gates, func(g report.Gate) bool { return g.Status == report.Failed })
}

// withhold puts a winner that needs -risky through the gates, on top of the fixes that it was measured with.
func (r *round) withhold(ctx context.Context, t *Trial) error {
	t.Outcome = report.Undecided
	trials := []*Trial{t}
	if _, err := r.change(trials); err != nil {
		trials = append(slices.Clone(r.base.Trials), t)
	}
	gates, err := r.gate(ctx, trials)
	switch {
	case ctx.Err() != nil:
		t.Reason += ", but the run ended before the gates"
	case err != nil:
		t.Reason += ", but the gates could not check it: " + problem.FirstLine(err)
		if r.proven > 0 {
			return nil // they have run on other fixes, so only this one is lost
		}
	case allPassed(gates):
		t.Outcome, t.Gates = report.Withheld, gates
	default:
		t.fail(gates...)
	}
	return err
}
