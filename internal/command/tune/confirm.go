package tune

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
)

// confirm measures the whole patch against the user's tree on fresh samples,
// because trials were picked for looking good. It drops what does not hold up, and starts again.
func (s *session) confirm(ctx context.Context) error {
	for len(s.kept) > 0 {
		side, err := s.sideWith(s.kept)
		if err != nil {
			return err
		}
		var leads, reached []*yardstick
		for _, t := range s.kept {
			leads, reached = union(leads, []*yardstick{t.lead}), union(reached, t.reached)
		}
		reached = union(leads, reached)
		s.Progress.Step("confirming %s on fresh samples", named(s.kept))
		referee := s.newReferee(reached, s.original, side, false)
		if err := s.measurePatch(ctx, referee, len(leads)); err != nil {
			return err
		}
		contests := map[*yardstick]*measure.Contest{}
		for i, y := range reached {
			contests[y] = referee.Contests[i]
		}
		dropped, err := s.findCulprits(ctx, reached, contests, side)
		if side.Release(); err == nil {
			err = s.watch.check()
		}
		if err != nil {
			return err
		}
		if len(dropped) == 0 {
			s.Report.Comparisons = referee.Comparisons()
			referee.Attach(s.Report)
			s.warnOfDoubt(referee)
			s.profileAfter(ctx, leads, side)
			return nil
		}
		s.kept, s.proven = without(s.kept, dropped...), 0
		if err := s.proveKept(ctx); err != nil {
			return err
		}
	}
	return nil
}

// measurePatch settles the leads, which come first, then looks for harm, then fills in the rest.
func (s *session) measurePatch(ctx context.Context, referee *measure.Referee, leads int) error {
	// Even past the budget, a lead that leans to a gain gets twice the pairs that any trial needed.
	needed := 0
	for _, t := range s.kept {
		needed = max(needed, t.Comparisons[0].NOld)
	}
	err := referee.Run(ctx, max(s.left(), 0)+max(s.Budget/2, time.Minute), func(c *measure.Contest) bool {
		undecided := c.Verdict(s.Goal) == report.Inconclusive
		inTime := c.Pairs() < 3*fairHearing || s.loss(c, s.Goal).median < 0 && (c.Pairs() < 2*needed || c.Spent < 2*longestTrial && s.left() > 0)
		return slices.Index(referee.Contests, c) < leads && undecided && inTime
	})
	if err == nil {
		err = s.seekHarm(ctx, referee, max(s.left()/2, briefly))
	}
	if err != nil {
		return err
	}
	rest := min(max(s.left(), briefly), briefly*time.Duration(1+len(referee.Contests)))
	return referee.Run(ctx, rest, nil)
}

// warnOfDoubt names the workloads that run changed code, and in which no slowdown could be ruled out.
func (s *session) warnOfDoubt(referee *measure.Referee) {
	var names []string
	for _, c := range referee.Contests {
		if !c.Interval(report.UnitTime).Bounded {
			names = append(names, c.Name)
		}
	}
	if len(names) > 0 {
		s.Report.Warn("The budget left too few samples to rule out a slowdown in %s: %s. Raise -budget, or check the patch with pitstop compare.",
			report.Plural(len(names), "workload"), report.Some(names))
	}
}

// findCulprits settles and returns the kept trials that the confirmation speaks against.
func (s *session) findCulprits(ctx context.Context, reached []*yardstick, contests map[*yardstick]*measure.Contest, side *measure.Side) ([]*trial, error) {
	for _, y := range reached {
		c := contests[y]
		row, harmed := s.harm(c)
		if !harmed && (c.Failure == nil || c.Failure.Side == measure.Old) {
			continue
		}
		culprits, err := s.blame(ctx, y, side)
		for _, t := range culprits {
			if harmed {
				t.settle(report.Slower, "%s, but with the whole patch %s", t.Reason, describe(row))
			} else {
				s.settleFailure(t, y, c)
			}
		}
		return culprits, err
	}
	var unconfirmed []*trial
	better := func(y *yardstick) bool { return contests[y].Verdict(s.Goal) == report.Better }
	for _, t := range s.kept {
		// Its own trial has shown the gain. Fresh samples must not contradict it, and must show one for the patch.
		leans := s.loss(contests[t.lead], s.Goal).median < math.Log1p(-s.Threshold)
		if !slices.ContainsFunc(t.reached, better) && !(leans && slices.ContainsFunc(reached, better)) {
			row := contests[t.lead].Comparison(s.Goal)
			t.settle(report.Undecided, "%s in its trial, but fresh samples did not confirm it: %s %s", t.Reason, row.Change(), row.Spread())
			unconfirmed = append(unconfirmed, t)
		}
	}
	return unconfirmed, nil
}

// blame finds the trial whose removal from the patch helps y. If there is none, it blames all that reach y.
func (s *session) blame(ctx context.Context, y *yardstick, whole *measure.Side) ([]*trial, error) {
	suspects := slices.DeleteFunc(slices.Clone(s.kept), func(t *trial) bool { return t.lead != y && !slices.Contains(t.reached, y) })
	for _, t := range slices.Backward(suspects) {
		rest, err := s.sideWith(without(s.kept, t))
		if len(suspects) == 1 || err != nil || s.left() <= 0 {
			continue
		}
		referee := s.newReferee([]*yardstick{y}, rest, whole, true)
		err = s.seekHarm(ctx, referee, briefly)
		if rest.Release(); err != nil {
			return nil, err
		}
		c := referee.Contests[0]
		if _, harmed := s.harm(c); harmed || c.Failure != nil && c.Failure.Side == measure.New {
			return []*trial{t}, nil
		}
	}
	return suspects, nil
}

// profileAfter attaches profiles of the patched code, for the page's before and after.
func (s *session) profileAfter(ctx context.Context, leads []*yardstick, side *measure.Side) {
	const most = 3
	recorder := record.New(s.Job, side.Variant)
	defer recorder.Close()
	var recordings []*profile.Recording
	for _, y := range leads[:min(len(leads), most)] {
		// The last round has usually profiled just this code.
		if slices.Equal(y.recordedWith, s.kept) || s.left() > 0 && y.record(ctx, recorder, 2*shortestProfile, s.Budget) == nil {
			recordings = append(recordings, y.recording)
		}
	}
	if len(recordings) == 0 {
		return
	}
	after := finding.Join(side.Variant, recordings, nil, finding.Options{}).Profiles("new")
	for _, e := range after.Evidence {
		for i, before := range s.Report.Evidence {
			if before.Source == e.Source {
				s.Report.Evidence[i].Side = "old"
			}
		}
		s.Report.Files[e.File] = after.Files[e.File]
	}
	s.Report.Evidence = append(s.Report.Evidence, after.Evidence...)
}
