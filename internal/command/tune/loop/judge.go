package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/order"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// try measures fixes, together, against the round's base, and settles each.
// A winner's outcome is Kept until the gates or the confirmation say otherwise.
func (r *round) try(ctx context.Context, group ...*Trial) error {
	isGroup := len(group) > 1
	for _, t := range group {
		r.number(t)
		t.grouped = t.grouped || isGroup
		t.settle(report.Untried, "the run ended before it had a verdict")
	}
	if first := group[0]; isGroup {
		r.Progress.Step("%s, together", Named(group))
	} else {
		r.Progress.Step("trial %s: %s:%d [%s]", first.ID, first.File, first.Line, first.Rule)
	}
	started := r.Budget.Now()
	joint, err := r.judge(ctx, group)
	took := r.Budget.Now().Sub(started)
	r.trialTime = max(took, (r.trialTime+took)/2)
	if err != nil {
		return err
	}
	// One bad edit must not cost the rest. A failure shows at once; a slowdown takes time to find.
	slowerInTime := joint.Outcome == report.Slower && r.timeForTrials() > 0
	if isGroup && (joint.Outcome == report.Rejected || slowerInTime) {
		half := len(group) / 2
		if err := r.try(ctx, group[:half]...); err != nil {
			return err
		}
		return r.try(ctx, group[half:]...)
	}
	for _, t := range group {
		t.Outcome, t.Reason, t.Next = joint.Outcome, joint.Reason, joint.Next
		t.Gates, t.Comparisons = joint.Gates, joint.Comparisons
		t.ratio, t.took = joint.ratio, took
		if isGroup {
			t.Reason = "together with " + Named(without(group, t)) + ", " + t.Reason
		}
	}
	r.Progress.Note("%s: %s", Named(group), problem.Excerpt(joint.Reason, 1))
	return nil
}

// judge returns a trial that holds only what became of the group.
func (r *round) judge(ctx context.Context, group []*Trial) (*Trial, error) {
	joint, w := new(Trial), group[0].Workload
	change, err := r.change(slices.Concat(r.base.Trials, group))
	if err != nil {
		joint.fail(failedGate(prove.Build, err.Error()))
		return joint, nil
	}
	defer r.release(change)
	referee, err := r.compare(ctx, r.base, change, []workload.Workload{w}, true)
	if err != nil {
		return nil, err
	}
	patience, spare := r.patience(w), r.spareTime()
	err = referee.Run(ctx, r.trialLimit(), func(s *measure.Series) bool { return r.wantsPairs(s, patience, spare) })
	if err != nil {
		return nil, err
	}
	s := referee.Series[0]
	joint.Comparisons = s.Comparisons()
	slices.SortStableFunc(joint.Comparisons, func(a, b report.Comparison) int { return order.FalseFirst(a.Unit != r.Goal, b.Unit != r.Goal) })
	if s.Failure != nil {
		r.settleFailure(joint, w, s.Failure)
		return joint, nil
	}
	row, gain := s.Comparison(r.Goal), gainIn(s, r.Goal)
	joint.ratio = 1 - gain.median
	switch {
	case row.Verdict == report.Worse:
		joint.settle(report.Slower, "%s", Describe(row))
	case row.Verdict == report.Same || gain.most < r.Threshold:
		joint.settle(report.NoGain, "%s gains less than %s in %s: %s %s", row.Name, report.Percent(r.Threshold), report.UnitName(row.Unit), row.Movement(), row.Spread())
	case row.Verdict == report.Inconclusive:
		joint.settle(report.Undecided, "%s", Describe(row))
		joint.Next = moreTime
	case len(group) == 1 && gain.median < group[0].leastGain():
		joint.settle(report.NoGain, "%s, which is too little for %s more", Describe(row), report.Plural(group[0].addedLines(), "line"))
	default:
		joint.settle(report.Kept, "%s", Describe(row))
		return joint, r.judgeOthers(ctx, joint, group, change)
	}
	return joint, nil
}

// judgeOthers looks for what a winner makes worse: the other workloads that run
// its code, and where the goal is not time, the time of its own.
func (r *round) judgeOthers(ctx context.Context, joint *Trial, group []*Trial, change Change) error {
	var others []workload.Workload
	for _, t := range group {
		if err := r.findReached(ctx, t); err != nil {
			return err
		}
		others = union(others, t.reached)
	}
	own := group[0].Workload
	if r.Goal == report.UnitTime {
		others = slices.DeleteFunc(others, func(w workload.Workload) bool { return w == own })
	}
	referee, err := r.compare(ctx, r.base, change, others, true)
	if err != nil {
		return err
	}
	if err := r.seekHarm(ctx, referee, r.harmLimit()); err != nil {
		return err
	}
	for i, s := range referee.Series {
		if others[i] == own {
			joint.Comparisons = slices.DeleteFunc(joint.Comparisons, func(row report.Comparison) bool { return row.Unit == report.UnitTime })
			joint.Comparisons = append(joint.Comparisons, s.Comparison(report.UnitTime))
		} else if s.Pairs() > 0 {
			joint.Comparisons = append(joint.Comparisons, s.Comparisons()...)
		}
		if r.settleHarm(joint, others[i], s, "but") {
			break
		}
	}
	return nil
}

// seekHarm takes a first look at every series, and goes on with those that lean the wrong way.
func (l *loop) seekHarm(ctx context.Context, referee *measure.Referee, limit time.Duration) error {
	allowed := budget.Start(limit, l.Budget.Now)
	if err := referee.Run(ctx, limit/2, func(s *measure.Series) bool { return s.Pairs() < firstLookPairs }); err != nil {
		return err
	}
	return referee.Run(ctx, allowed.Left(), func(s *measure.Series) bool {
		return min(gainIn(s, l.Goal).median, gainIn(s, report.UnitTime).median) < -l.Threshold
	})
}

// worseRow returns the row in which a series is worse, of those that rule a fix out.
func (l *loop) worseRow(s *measure.Series) (report.Comparison, bool) {
	for _, unit := range []string{l.Goal, report.UnitTime} {
		if s.Verdict(unit) == report.Worse {
			return s.Comparison(unit), true
		}
	}
	return report.Comparison{}, false
}

// isHarmed reports whether the new side of a series is worse, or fails.
func (l *loop) isHarmed(s *measure.Series) bool {
	_, isWorse := l.worseRow(s)
	return isWorse || s.Failure != nil && s.Failure.Side == workload.New
}

// settleHarm settles a winner by the harm that a series shows, and reports whether there is any. but joins the two halves of its reason.
func (l *loop) settleHarm(t *Trial, w workload.Workload, s *measure.Series, but string) bool {
	if !l.isHarmed(s) {
		return false
	}
	if row, isWorse := l.worseRow(s); isWorse {
		t.settle(report.Slower, "%s, %s %s", t.Reason, but, Describe(row))
	} else {
		l.settleFailure(t, w, s.Failure)
	}
	return true
}

// settleFailure settles a trial whose workload failed.
func (l *loop) settleFailure(t *Trial, w workload.Workload, failure *workload.SideFailure) {
	broken, isBroken := errors.AsType[*binaries.BuildError](failure.Err)
	switch {
	case failure.Side == workload.Old:
		l.failing[w] = true
		if f := workload.AsFailure(failure); f != nil {
			l.warnings = append(l.warnings, f.LeftOut())
		}
		t.settle(report.Undecided, "without the fix, %v", failure)
	case isBroken:
		t.fail(failedGate(prove.Build, problem.Excerpt(broken.Output, 4)))
	default:
		t.fail(failedGate(prove.Tests, "with the fix, "+failure.Error()))
	}
}

// Describe words a row: "Greet is 4.5x faster".
func Describe(row report.Comparison) string {
	switch {
	case row.NOld == 0:
		return row.Name + " was not reached"
	case row.Verdict == report.Inconclusive && row.Low == nil:
		return fmt.Sprintf("%s measured %s, but %s of samples cannot tell that from noise", row.Name, row.Change(), report.Plural(row.NOld, "pair"))
	case row.Verdict == report.Inconclusive:
		return fmt.Sprintf("%s measured %s %s, which could be noise", row.Name, row.Change(), row.Spread())
	case row.Unit == report.UnitTime:
		return row.Name + " is " + row.Speed()
	}
	return fmt.Sprintf("%s goes from %s to %s in %s", row.Name, row.OldText(), row.NewText(), row.Unit)
}
