package loop

import (
	"context"
	"slices"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
)

// shortFix is the most lines that a fix may add and still earn its place by allocating less.
const shortFix = 10

// prune takes out of a winning group the members that add nothing, since someone
// has to read each. The longest is asked first. A member that stays in doubt stays.
func (r *round) prune(ctx context.Context, group []*Trial) error {
	members := slices.DeleteFunc(slices.Clone(group), func(t *Trial) bool { return !t.Won() })
	slices.SortStableFunc(members, func(a, b *Trial) int { return b.addedLines() - a.addedLines() })
	allowed := budget.Start(r.spareTime(), r.Budget.Now)
	for _, t := range slices.Clone(members) {
		if len(members) == 1 || allowed.Left() <= 0 {
			break
		}
		s, err := r.measureMember(ctx, t, members, allowed)
		if err != nil {
			return err
		}
		gain := gainIn(s, r.Goal)
		isRuledOut := gain.most < t.leastGain()+r.Threshold
		if s.Failure != nil || r.earnsItsPlace(t, s) || !isRuledOut {
			continue
		}
		members = without(members, t)
		row := s.Comparison(r.Goal)
		t.Comparisons = s.Comparisons()
		t.settle(report.NoGain, "it adds too little to %s: %s measured %s with it %s", Named(members), row.Name, row.Change(), row.Spread())
		r.Progress.Note("trial %s: %s", t.ID, t.Reason)
	}
	return nil
}

// measureMember compares a group without one of its members against the whole.
func (r *round) measureMember(ctx context.Context, t *Trial, members []*Trial, allowed *budget.Budget) (*measure.Series, error) {
	var sides [2]Change
	for side, trials := range [][]*Trial{without(members, t), members} {
		var err error
		if sides[side], err = r.change(slices.Concat(r.base.Trials, trials)); err != nil {
			return nil, err
		}
		defer r.release(sides[side])
	}
	r.Progress.Step("trial %s: what it adds to the others", t.ID)
	referee, err := r.compare(ctx, sides[workload.Old], sides[workload.New], []workload.Workload{t.Workload}, true)
	if err != nil {
		return nil, err
	}
	err = referee.Run(ctx, allowed.Left(), func(s *measure.Series) bool {
		isOpen := gainIn(s, r.Goal).most >= t.leastGain()+r.Threshold
		return isOpen && s.Pairs() < 4*minPairs && !r.earnsItsPlace(t, s)
	})
	return referee.Series[0], err
}

// earnsItsPlace reports whether the samples so far speak for a member.
func (r *round) earnsItsPlace(t *Trial, s *measure.Series) bool {
	allocatesLess := s.Verdict(report.UnitAllocs) == report.Better || s.Verdict(report.UnitBytes) == report.Better
	if allocatesLess && t.addedLines() <= shortFix {
		return true
	}
	if s.Verdict(r.Goal) != report.Better && s.Pairs() < minPairs {
		return false // it is too early to say which way it leans
	}
	return gainIn(s, r.Goal).median >= t.leastGain()
}
