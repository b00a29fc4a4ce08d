package loop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
)

// confirm measures the whole patch against the user's code on fresh samples,
// because trials were picked for looking good. It drops what does not hold up,
// and starts again. It returns nil if nothing is left.
func (l *loop) confirm(ctx context.Context) (*measure.Referee, error) {
	for len(l.kept) > 0 {
		referee, dropped, err := l.confirmOnce(ctx)
		if err != nil {
			return nil, err
		}
		if len(dropped) == 0 {
			l.warnOfDoubt(referee)
			return referee, nil
		}
		l.kept, l.proven = without(l.kept, dropped...), 0
		if err := l.proveKept(ctx); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// confirmOnce settles and returns the kept trials that fresh samples speak against.
func (l *loop) confirmOnce(ctx context.Context) (referee *measure.Referee, dropped []*Trial, err error) {
	whole, err := l.change(l.kept)
	if err != nil {
		return nil, nil, err
	}
	defer l.release(whole)
	var own, others []workload.Workload
	for _, t := range l.kept {
		// More workloads may have been listed since its trial.
		if err := l.findReached(ctx, t); err != nil {
			return nil, nil, err
		}
		own, others = union(own, []workload.Workload{t.Workload}), union(others, t.reached)
	}
	all := union(own, others)
	l.Progress.Step("confirming %s on fresh samples", Named(l.kept))
	if referee, err = l.compare(ctx, Change{}, whole, all, false); err != nil {
		return nil, nil, err
	}
	if err := l.measurePatch(ctx, referee, len(own)); err != nil {
		return nil, nil, err
	}
	if err := l.measureLargest(ctx, referee, all); err != nil {
		return nil, nil, err
	}
	series := map[workload.Workload]*measure.Series{}
	for i, w := range all {
		series[w] = referee.Series[i]
		if !l.isHarmed(series[w]) {
			continue
		}
		dropped, err = l.blame(ctx, w, whole)
		for _, t := range dropped {
			l.settleHarm(t, w, series[w], "but with the whole patch")
		}
		return referee, dropped, err
	}
	if dropped, err = l.dropForLargest(ctx, referee, all, whole); err != nil || len(dropped) > 0 {
		return referee, dropped, err
	}
	return referee, l.unconfirmed(all, series), nil
}

// measurePatch settles the fixes' own workloads, which are the first series, then looks for harm, then fills in the rest.
func (l *loop) measurePatch(ctx context.Context, referee *measure.Referee, own int) error {
	allowed := budget.Start(l.confirmationLimit(), l.Budget.Now)
	forOwn := allowed.Total
	if len(referee.Series) > own {
		forOwn = allowed.Total * 2 / 3
	}
	isUnconfirmed := func(s *measure.Series) bool { return slices.Contains(referee.Series[:own], s) && l.wantsConfirming(s) }
	if err := referee.Run(ctx, forOwn, isUnconfirmed); err != nil {
		return err
	}
	if err := l.seekHarm(ctx, referee, min(allowed.Left(), max(l.Budget.Left()/2, 2*shortWait))); err != nil {
		return err
	}
	// This only narrows the figures, so it stays within the budget.
	if err := referee.Run(ctx, min(l.Budget.Left(), shortWait*time.Duration(1+len(referee.Series))), nil); err != nil {
		return err
	}
	// A verdict that had only just been reached may have slipped back into doubt meanwhile.
	return referee.Run(ctx, allowed.Left(), isUnconfirmed)
}

// unconfirmed settles and returns the kept trials whose gain fresh samples do not show.
func (l *loop) unconfirmed(all []workload.Workload, series map[workload.Workload]*measure.Series) []*Trial {
	isBetter := func(w workload.Workload) bool { return series[w].Verdict(l.Goal) == report.Better }
	var dropped []*Trial
	for _, t := range l.kept {
		if slices.ContainsFunc(t.reached, isBetter) {
			continue
		}
		// Its own trial has shown the gain. That will do if fresh samples lean its way, and show one for the patch.
		leans := gainIn(series[t.Workload], l.Goal).median > l.Threshold
		if leans && slices.ContainsFunc(all, isBetter) {
			continue
		}
		row := series[t.Workload].Comparison(l.Goal)
		t.settle(report.Undecided, "%s in its trial, but fresh samples did not confirm it: %s %s", t.Reason, row.Change(), row.Spread())
		if row.Note != "" {
			t.Reason += "; " + row.Note
		}
		t.Next = moreTime
		dropped = append(dropped, t)
	}
	return dropped
}

// blame finds the trial whose removal from the patch helps w. If it finds none, it blames all that reach w.
func (l *loop) blame(ctx context.Context, w workload.Workload, whole Change) ([]*Trial, error) {
	suspects := slices.DeleteFunc(slices.Clone(l.kept), func(t *Trial) bool { return t.Workload != w && !slices.Contains(t.reached, w) })
	for _, t := range slices.Backward(suspects) {
		if len(suspects) == 1 || l.Budget.Left() <= 0 {
			break
		}
		rest, err := l.change(without(l.kept, t))
		if err != nil {
			continue // another fix builds on it
		}
		referee, err := l.compare(ctx, rest, whole, []workload.Workload{w}, true)
		if err == nil {
			err = l.seekHarm(ctx, referee, l.harmLimit())
		}
		l.release(rest)
		if err != nil {
			return nil, err
		}
		if l.isHarmed(referee.Series[0]) {
			return []*Trial{t}, nil
		}
	}
	return suspects, nil
}

// warnOfDoubt names the workloads that run changed code, and in which no slowdown could be ruled out.
func (l *loop) warnOfDoubt(referee *measure.Referee) {
	var names []string
	for _, s := range referee.Series {
		if !s.Interval(report.UnitTime).Bounded {
			names = append(names, s.Name)
		}
	}
	if len(names) > 0 {
		l.warnings = append(l.warnings, fmt.Sprintf("The budget left too few samples to rule out a slowdown in %s: %s. Raise -budget, or check the patch with pitstop compare.",
			report.Plural(len(names), "workload"), report.Some(names)))
	}
}
