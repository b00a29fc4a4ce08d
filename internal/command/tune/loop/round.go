package loop

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
	"github.com/pitstop/pitstop/internal/workload"
)

// The expected gain that a fix needs, as a share of its workload's cost.
const (
	// soloGain earns a trial of its own. Less would take long to show, so it is tried with others.
	soloGain = 0.15
	// groupGain earns a group its trial, and memberGain a fix its place in one.
	groupGain, memberGain = 0.05, 0.02
)

// A round is one profile of the code with the fixes so far, and the trials that follow from it.
type round struct {
	*loop
	base       Change
	opTimes    []OpTime
	candidates []*Trial
	winners    []*Trial
}

func (l *loop) newRound(base Change, survey Survey) *round {
	l.moreUnseen = survey.MoreUnseen
	r := &round{loop: l, base: base, opTimes: survey.OpTimes}
	for _, p := range survey.Proposals {
		maps.Copy(l.originals, p.Originals)
		if t := (&Trial{Proposal: p}); l.isWorthTrying(t) {
			r.candidates = append(r.candidates, t)
		}
	}
	return r
}

// isWorthTrying turns down a fix that an earlier round tried, unless something has changed in its favour.
func (l *loop) isWorthTrying(t *Trial) bool {
	i := slices.IndexFunc(l.trials, t.isSame)
	if i < 0 || l.trials[i].Outcome == report.Untried {
		return true
	}
	earlier := l.trials[i]
	switch {
	case earlier.Outcome != report.NoGain && earlier.Outcome != report.Undecided:
		return false // it won, or did harm
	case earlier.outdone:
		return true // it is proposed again, so the fix that outdid it has left it something to gain
	case t.expectedGain() >= 2*earlier.expectedGain():
		return true
	}
	t.onlyInGroup = l.isInDoubt(earlier) && !earlier.grouped
	return t.onlyInGroup
}

// play tries the candidates, and returns the workloads that are worth profiling again.
func (r *round) play(ctx context.Context) ([]workload.Workload, error) {
	var forGroups, forNextRound, forReview []*Trial
	shortOfTime := false
	for i, t := range r.candidates {
		shortOfTime = shortOfTime || r.isShortOfTime(r.candidates[i:])
		switch {
		case t.ID != "": // it was tried as an alternative to another
		case !r.isUsable(t):
			r.skip(t, "only %s shows its cost, and that %s", t.Workload.Info().Name, cmp.Or(t.Invalid, "fails when it runs for longer"))
		case r.conflictsWithWinner(t):
			forNextRound = append(forNextRound, t)
		case shortOfTime:
			forGroups = append(forGroups, t)
		case r.isClearerNextRound(t):
			forNextRound = append(forNextRound, t)
		case !r.earnsOwnTrial(t):
			forGroups = append(forGroups, t)
		case r.needsRisky(t):
			forReview = append(forReview, t)
		default:
			if err := r.tryWithAlternatives(ctx, t); err != nil {
				return nil, err
			}
		}
	}
	// After a win the small costs are a larger share, so groups wait for the next profile if there is time for one.
	if len(r.winners) == 0 || shortOfTime {
		if err := r.tryInGroups(ctx, forGroups); err != nil {
			return nil, err
		}
	}
	// These cannot go in the patch, so they get only the time that the groups leave.
	for _, t := range forReview {
		if t.ID != "" || r.conflictsWithWinner(t) || r.timeForTrials() <= 0 {
			continue
		}
		if err := r.tryWithAlternatives(ctx, t); err != nil {
			return nil, err
		}
	}
	var focus []workload.Workload
	for _, t := range slices.Concat(r.winners, forNextRound, forGroups, forReview, r.inDoubt()) {
		if t.ID == "" {
			r.putOff(t)
		}
		if len(r.winners) > 0 {
			focus = union(focus, []workload.Workload{t.Workload})
		}
	}
	return focus, nil
}

// isUsable reports whether a fix can be kept on the word of its workload.
func (r *round) isUsable(t *Trial) bool { return t.Invalid == "" && !r.failing[t.Workload] }

func (r *round) conflictsWithWinner(t *Trial) bool {
	return slices.ContainsFunc(r.winners, t.conflicts)
}

// isClearerNextRound reports whether a win has changed t's workload so much that it should be profiled again first.
func (r *round) isClearerNextRound(t *Trial) bool {
	const largeWin = 0.67 // new / old
	return slices.ContainsFunc(r.winners, func(winner *Trial) bool {
		if winner.Workload == t.Workload && winner.ratio < largeWin {
			return true
		}
		return t.expectedGain() < soloGain && slices.Contains(winner.reached, t.Workload)
	})
}

func (r *round) earnsOwnTrial(t *Trial) bool {
	switch {
	case t.onlyInGroup:
		return false
	case r.needsRisky(t):
		return t.expectedGain() >= groupGain // no group takes it, since it would hold the others back
	}
	return t.expectedGain() >= soloGain
}

func (r *round) inDoubt() []*Trial {
	return slices.DeleteFunc(slices.Clone(r.candidates), func(t *Trial) bool { return !r.isInDoubt(t) })
}

// skip reports a fix that is not tried, unless its finding is too slight to report.
func (r *round) skip(t *Trial, format string, args ...any) {
	if !t.Small {
		r.number(t)
		t.settle(report.Untried, format, args...)
	}
}

// putOff gives a reported finding's fix the line that stands if no later round takes it up.
func (r *round) putOff(t *Trial) {
	switch {
	case !t.Reported || slices.ContainsFunc(r.trials, t.isSame):
	case r.conflictsWithWinner(t):
		r.skip(t, "another fix changed the same lines")
		t.awaitedRound = r.rounds + 1
	case r.timeForTrials() <= 0:
		r.skip(t, budgetSpent)
		t.Next = moreTime
	case len(r.winners) > 0:
		r.skip(t, "after the other fixes, it was gone or had too little to gain")
		t.awaitedRound = r.rounds + 1
	default:
		r.skip(t, "it has too little to gain to be measured")
	}
}

// alternativesTo returns a fix, and the untried ones for the same lines that could do about as well.
func (r *round) alternativesTo(first *Trial) []*Trial {
	alternatives := []*Trial{first}
	for _, t := range without(r.candidates, first) {
		wasTried := t.ID != "" || t.onlyInGroup
		if wasTried || !r.isUsable(t) || r.conflictsWithWinner(t) {
			continue
		}
		if t.conflicts(first) && t.expectedGain() >= 0.8*first.expectedGain() {
			alternatives = append(alternatives, t)
		}
	}
	// A fix that can go in the patch comes first.
	slices.SortStableFunc(alternatives, func(a, b *Trial) int { return order.FalseFirst(r.needsRisky(a), r.needsRisky(b)) })
	return alternatives
}

// tryWithAlternatives tries the fixes for some lines, and keeps the best.
func (r *round) tryWithAlternatives(ctx context.Context, first *Trial) error {
	var won []*Trial
	for i, t := range r.alternativesTo(first) {
		if i > 0 && r.timeForTrials() <= 0 {
			break
		}
		if r.needsRisky(t) && len(won) > 0 {
			break // it could not replace the winner
		}
		t.Workload = first.Workload // so that their ratios compare
		if err := r.try(ctx, t); err != nil {
			return err
		}
		if t.Won() {
			won = append(won, t)
		}
	}
	if len(won) == 0 {
		return nil
	}
	best := slices.MinFunc(won, func(a, b *Trial) int { return cmp.Compare(rank(a), rank(b)) })
	for _, t := range without(won, best) {
		t.outdone = true
		t.settle(report.NoGain, "%s, but trial %s is the better fix for the same lines", t.Reason, best.ID)
	}
	return r.accept(ctx, best)
}

// rank is lower for the better of two winners. One that needs a review must be clearly better than one that does not.
func rank(t *Trial) float64 {
	const margin = 1.05
	if t.Check != "" {
		return t.ratio * margin
	}
	return t.ratio
}

// accept adds a winner to the patch. One that needs -risky only goes through the gates.
func (r *round) accept(ctx context.Context, t *Trial) error {
	if r.needsRisky(t) {
		return r.withhold(ctx, t)
	}
	with, err := r.change(append(slices.Clone(r.kept), t))
	// Two fixes may each declare the same name. The next round will choose another.
	if err != nil || len(r.winners) > 0 && !r.Gates.Builds(ctx, with, t.Workload) {
		t.outdone = true
		t.settle(report.Undecided, "%s, but does not build together with %s", t.Reason, Named(r.winners))
		return ctx.Err()
	}
	r.kept, r.winners = with.Trials, append(r.winners, t)
	return nil
}
