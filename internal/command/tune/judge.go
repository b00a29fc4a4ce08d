package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// glance is the pairs after which a row shows which way it leans, and fairHearing those after which that is believed.
	glance      = 4
	fairHearing = 10
	// briefly is what a row in doubt gets while other work is waiting.
	briefly = 3 * time.Second
	// longestTrial is what the longer waits for a verdict are reckoned from; hear and seekHarm scale it.
	longestTrial = 20 * time.Second
)

// try measures fixes, together, against the round's base, and settles each.
// A winner's outcome is Kept until the gates or the confirmation say otherwise.
func (r *round) try(ctx context.Context, group ...*trial) error {
	for _, t := range group {
		r.number(t)
		t.grouped = t.grouped || len(group) > 1
		t.settle(report.Untried, "the run ended before it had a verdict")
	}
	first, lead := group[0], group[0].lead
	if len(group) == 1 {
		r.Progress.Step("trial %s: %s:%d [%s]", first.ID, first.File, first.Line, first.Rule)
	} else {
		r.Progress.Step("%s, together", named(group))
	}
	started := time.Now()
	verdict, err := r.judge(ctx, group, lead)
	r.trialTime = max(time.Since(started), (r.trialTime+time.Since(started))/2)
	if err != nil {
		return err
	}
	// One bad edit must not cost the rest.
	if len(group) > 1 && (verdict.Outcome == report.Rejected || verdict.Outcome == report.Slower && r.leftForTrials() > 0) {
		return errors.Join(r.try(ctx, group[:len(group)/2]...), r.try(ctx, group[len(group)/2:]...))
	}
	for _, t := range group {
		t.Outcome, t.Reason, t.Gates, t.Comparisons, t.ratio = verdict.Outcome, verdict.Reason, verdict.Gates, verdict.Comparisons, verdict.ratio
		if len(group) > 1 {
			t.Reason = "together with " + named(without(group, t)) + ", " + t.Reason
		}
	}
	r.Progress.Note("%s: %s", named(group), problem.Excerpt(verdict.Reason, 1))
	return nil
}

// judge returns a trial that holds only the verdict on the group.
func (r *round) judge(ctx context.Context, group []*trial, lead *yardstick) (*trial, error) {
	verdict := new(trial)
	side, err := r.sideWith(slices.Concat(r.applied, group))
	if err != nil {
		verdict.fail([]report.Gate{{Gate: prove.Build, Status: report.Failed, Detail: err.Error()}})
		return verdict, nil
	}
	defer side.Release()
	referee := r.newReferee([]*yardstick{lead}, r.base, side, true)
	contest := referee.Contests[0]
	if err := r.hear(ctx, referee, lead, len(group) > 1); err != nil {
		return nil, err
	}
	verdict.Comparisons = r.goalFirst(contest.Comparisons())
	if r.settleFailure(verdict, lead, contest) {
		return verdict, nil
	}
	row := contest.Comparison(r.Goal)
	verdict.ratio = math.Exp(r.loss(contest, r.Goal).median)
	switch {
	case row.Verdict == report.Worse:
		verdict.settle(report.Slower, "%s", describe(row))
	case row.Verdict == report.Same || r.loss(contest, r.Goal).least > math.Log1p(-r.Threshold):
		verdict.settle(report.NoGain, "%s", describeNoGain(row, r.Threshold))
	case row.Verdict == report.Inconclusive:
		verdict.settle(report.Undecided, "%s", describe(row))
	default:
		verdict.settle(report.Kept, "%s", describe(row))
		return verdict, r.judgeOthers(ctx, verdict, group, side)
	}
	return verdict, nil
}

// hear measures a lead for as long as a gain is still likely.
func (r *round) hear(ctx context.Context, referee *measure.Referee, lead *yardstick, isGroup bool) error {
	patience := max(longestTrial*3/4, r.Budget/20)
	// A workload's first win is worth waiting for, if no other is still to be looked at.
	if len(r.unseen) == 0 && !slices.ContainsFunc(r.kept, func(t *trial) bool { return slices.Contains(t.reached, lead) }) {
		patience *= 3
	}
	err := referee.Run(ctx, max(r.leftForTrials(), min(r.left()/2, longestTrial), briefly), func(c *measure.Contest) bool {
		// A group is its fixes' last chance, so time that nothing else wants goes to it, whichever way it leans.
		lastChance := isGroup && len(r.unseen) == 0 && r.leftForTrials() > r.Budget/3 && c.Pairs() < 4*fairHearing
		return r.isPromising(c, patience) || lastChance && c.Verdict(r.Goal) == report.Inconclusive && r.loss(c, r.Goal).least < math.Log1p(-2*r.Threshold)
	})
	if err != nil {
		return err
	}
	// A large gain that lacks only a few pairs is worth running over for.
	return referee.Run(ctx, 2*briefly, func(c *measure.Contest) bool {
		return c.Pairs() >= glance && !c.Interval(r.Goal).Bounded && r.loss(c, r.Goal).median < math.Log1p(-2*soloGain)
	})
}

// isPromising reports whether more pairs are likely to end in a gain.
func (r *round) isPromising(c *measure.Contest, patience time.Duration) bool {
	loss := r.loss(c, r.Goal)
	switch {
	case c.Verdict(r.Goal) != report.Inconclusive:
		return false
	case c.Pairs() < fairHearing:
		return true
	case !c.Interval(r.Goal).Bounded:
		return loss.median < 0
	case loss.median > math.Log1p(-r.Threshold):
		return c.Spent < briefly && loss.median < 0
	}
	// A trial that leans far gets longer: its gain is both likelier and worth more.
	return c.Pairs() < 2*fairHearing || c.Spent.Seconds() < patience.Seconds()*min(-loss.median/soloGain, 2)
}

// judgeOthers looks for what a winner makes worse: the other yardsticks that run its code, and the lead's time.
func (r *round) judgeOthers(ctx context.Context, verdict *trial, group []*trial, side *measure.Side) error {
	var others []*yardstick
	for _, t := range group {
		var err error
		if t.reached, err = r.reachedBy(ctx, t); err != nil {
			return err
		}
		others = union(others, t.reached)
	}
	if r.Goal == report.UnitTime {
		others = slices.DeleteFunc(others, func(y *yardstick) bool { return y == group[0].lead })
	}
	referee := r.newReferee(others, r.base, side, true)
	if err := r.seekHarm(ctx, referee, 2*briefly); err != nil {
		return err
	}
	for i, c := range referee.Contests {
		if others[i] == group[0].lead {
			verdict.Comparisons = slices.DeleteFunc(verdict.Comparisons, func(row report.Comparison) bool { return row.Unit == report.UnitTime })
			verdict.Comparisons = append(verdict.Comparisons, c.Comparison(report.UnitTime))
		} else if c.Pairs() > 0 {
			verdict.Comparisons = append(verdict.Comparisons, c.Comparisons()...)
		}
		if row, harmed := r.harm(c); harmed {
			verdict.settle(report.Slower, "%s, but %s", verdict.Reason, describe(row))
			return nil
		}
		if c.Failure != nil && c.Failure.Side == measure.New && r.settleFailure(verdict, others[i], c) {
			return nil
		}
	}
	return nil
}

// seekHarm glances at every contest, and goes on with those that lean the wrong way.
func (s *session) seekHarm(ctx context.Context, referee *measure.Referee, limit time.Duration) error {
	if err := referee.Run(ctx, limit, func(c *measure.Contest) bool { return c.Pairs() < glance }); err != nil {
		return err
	}
	return referee.Run(ctx, max(limit, min(longestTrial, s.Budget/10)), func(c *measure.Contest) bool {
		return c.Pairs() > 0 && max(s.loss(c, s.Goal).median, s.loss(c, report.UnitTime).median) > math.Log1p(s.Threshold)
	})
}

// harm returns the row in which a contest is worse, of those that rule a fix out.
func (s *session) harm(c *measure.Contest) (report.Comparison, bool) {
	for _, unit := range []string{s.Goal, report.UnitTime} {
		if c.Verdict(unit) == report.Worse {
			return c.Comparison(unit), true
		}
	}
	return report.Comparison{}, false
}

// settleFailure settles a trial whose contest ended in a failure, and reports whether it did.
func (s *session) settleFailure(t *trial, y *yardstick, c *measure.Contest) bool {
	if c.Failure == nil {
		return false
	}
	broken, isBroken := errors.AsType[*workload.BuildError](c.Failure.Err)
	switch {
	case c.Failure.Side == measure.Old:
		s.leaveOut(y, c.Failure)
		t.settle(report.Undecided, "without the fix, %v", c.Failure)
	case isBroken:
		t.fail([]report.Gate{{Gate: prove.Build, Status: report.Failed, Detail: problem.Excerpt(broken.Output, 4)}})
	default:
		t.fail([]report.Gate{{Gate: prove.Tests, Status: report.Failed, Detail: "with the fix, " + c.Failure.Error()}})
	}
	return true
}

// newReferee returns a referee whose contests end with a verdict on the goal and on time.
func (s *session) newReferee(yardsticks []*yardstick, old, new *measure.Side, rough bool) *measure.Referee {
	return measure.NewReferee(subjects(yardsticks, old, new), measure.Options{
		Threshold: s.Threshold, Decide: slices.Compact([]string{s.Goal, report.UnitTime}), Rough: rough, Progress: s.Progress,
	})
}

// A loss is log(new / old), turned so that more is worse.
type loss struct{ median, least float64 }

func (s *session) loss(c *measure.Contest, unit string) loss {
	in := c.Interval(unit)
	if benchfile.HigherIsBetter(unit) {
		return loss{-in.Median, -in.High}
	}
	return loss{in.Median, in.Low}
}

func (s *session) goalFirst(rows []report.Comparison) []report.Comparison {
	slices.SortStableFunc(rows, func(a, b report.Comparison) int { return order.FalseFirst(a.Unit != s.Goal, b.Unit != s.Goal) })
	return rows
}

// describe words a row: "Greet is 4.5x faster".
func describe(row report.Comparison) string {
	switch {
	case row.NOld == 0:
		return row.Name + " was not reached"
	case row.Verdict == report.Inconclusive && row.Low == nil:
		return fmt.Sprintf("%s moved by %s, but in only %s", row.Name, row.Change(), report.Plural(row.NOld, "pair"))
	case row.Verdict == report.Inconclusive:
		return fmt.Sprintf("%s moved by %s in %s, which is within the noise: %s", row.Name, row.Change(), report.Plural(row.NOld, "pair"), row.Note)
	case row.Unit == report.UnitTime:
		return row.Name + " is " + row.Speed()
	}
	return fmt.Sprintf("%s goes from %s to %s in %s", row.Name, row.OldText(), row.NewText(), row.Unit)
}

func describeNoGain(row report.Comparison, threshold float64) string {
	return fmt.Sprintf("%s gains less than %s in %s: %s %s", row.Name, report.Percent(threshold), report.UnitName(row.Unit), row.Movement(), row.Spread())
}
