package tune

import (
	"context"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// What a fix must have at stake, as a share of its lead's cost.
const (
	// soloGain earns a trial of its own. Less would take long to show, so it is tried with others.
	soloGain = 0.15
	// groupGain earns a group its trial, and riderGain a fix its place in one.
	groupGain, riderGain = 0.05, 0.02
)

// A round is one profile of the code with the fixes so far, and the trials that follow from it.
type round struct {
	*session
	index int // from 1
	// base is the user's tree with the applied trials.
	base    *measure.Side
	applied []*trial
	// fresh is set where its yardsticks had not been profiled before.
	fresh      bool
	profiled   []*yardstick
	result     *finding.Result
	candidates []*trial
	winners    []*trial
}

// play tries the candidates, and returns the yardsticks that are worth profiling again.
func (r *round) play(ctx context.Context) ([]*yardstick, error) {
	var slight, waiting []*trial
	pressed := false
	for i, t := range r.candidates {
		pressed = pressed || r.isPressed(r.candidates[i:])
		switch {
		case t.ID != "": // it was tried as a rival
		case t.lead.unfit != "":
			r.skip(t, "only %s shows its cost, and that %s", t.lead.Name, t.lead.unfit)
		case r.isStale(t) && !pressed || slices.ContainsFunc(r.winners, t.conflicts):
			waiting = append(waiting, t)
		case t.retried || t.gain < soloGain && !(r.needsRisky(t) && t.gain >= groupGain) || pressed: // no group takes one that needs -risky
			slight = append(slight, t)
		default:
			if err := r.tryWithRivals(ctx, t); err != nil {
				return nil, err
			}
		}
	}
	if len(r.winners) == 0 || pressed {
		if err := r.tryTogether(ctx, slight); err != nil {
			return nil, err
		}
	}
	var focus []*yardstick
	for _, t := range slices.Concat(r.winners, waiting, slight, r.inDoubt()) {
		if t.ID == "" {
			r.putOff(t)
		}
		if len(r.winners) > 0 {
			focus = union(focus, []*yardstick{t.lead})
		}
	}
	return focus, r.watch.check()
}

// isStale reports whether a win has changed t's lead so much that t will show more clearly in the next round.
func (r *round) isStale(t *trial) bool {
	const largeWin = 0.67 // new / old
	return slices.ContainsFunc(r.winners, func(w *trial) bool {
		return t.gain < soloGain && slices.Contains(w.reached, t.lead) || w.lead == t.lead && w.ratio < largeWin
	})
}

// isPressed reports whether the time that is left should go to groups: trials
// one by one would use it up, and a group's larger gain is decided sooner.
func (r *round) isPressed(rest []*trial) bool {
	leads, solos := map[*yardstick]bool{}, 0
	for _, t := range slices.Concat(rest, r.inDoubt()) {
		if t.gain >= soloGain && t.lead.unfit == "" {
			leads[t.lead], solos = true, solos+1
		}
	}
	const spare = 2 // trials
	return r.leftForTrials() <= 0 || solos > len(leads) && r.leftForTrials() < time.Duration(len(leads)+spare)*r.trialTime
}

func (r *round) inDoubt() []*trial {
	return slices.DeleteFunc(slices.Clone(r.candidates), func(t *trial) bool { return !r.isInDoubt(t) })
}

// skip reports a fix that is not tried, if its finding is reported.
func (r *round) skip(t *trial, format string, args ...any) {
	if !t.small {
		r.number(t)
		t.settle(report.Untried, format, args...)
	}
}

// putOff gives a reported finding's fix the line that stands if no later round takes it up.
func (r *round) putOff(t *trial) {
	switch {
	case r.knownFinding(t.finding) == nil || slices.ContainsFunc(r.trials, t.isSame):
	case slices.ContainsFunc(r.winners, t.conflicts):
		r.skip(t, "another fix changed the same lines")
	case r.leftForTrials() <= 0:
		r.skip(t, "the budget was spent")
	case len(r.winners) > 0:
		r.skip(t, "after the other fixes, it was gone or had too little at stake")
	default:
		r.skip(t, "it has too little at stake to be measured")
	}
}

// tryWithRivals tries a fix and those for the same lines that could do as well, and keeps the best.
func (r *round) tryWithRivals(ctx context.Context, first *trial) error {
	var rivals, won []*trial
	for _, t := range r.candidates {
		free := t.ID == "" && !t.retried && t.lead.unfit == "" && !slices.ContainsFunc(r.winners, t.conflicts)
		if t == first || free && t.conflicts(first) && t.gain >= first.gain*0.8 {
			rivals = append(rivals, t)
		}
	}
	// A fix that can go in the patch comes first, and if one wins the others are moot.
	slices.SortStableFunc(rivals, func(a, b *trial) int { return order.FalseFirst(r.needsRisky(a), r.needsRisky(b)) })
	for i, t := range rivals {
		if i > 0 && r.leftForTrials() <= 0 || r.needsRisky(t) && len(won) > 0 {
			break
		}
		t.lead = first.lead // so that their ratios compare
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
	best := won[0]
	for _, t := range won {
		// A fix that needs a review must be clearly better than one that does not.
		const margin = 1.05
		if t.ratio*margin < best.ratio || t.ratio < best.ratio && (t.Check == "" || best.Check != "") {
			best = t
		}
	}
	for _, t := range without(won, best) {
		t.bettered = true
		t.settle(report.NoGain, "%s, but trial %s gains more at the same lines", t.Reason, best.ID)
	}
	return r.accept(ctx, best)
}

// accept adds a winner to the patch. One that needs -risky only goes through the gates.
func (r *round) accept(ctx context.Context, t *trial) error {
	if r.needsRisky(t) {
		return r.withhold(ctx, t)
	}
	with := append(slices.Clone(r.kept), t)
	if len(r.winners) > 0 && !r.builds(ctx, with, t.lead) {
		// Two fixes may each declare the same name. The next round will choose another.
		t.bettered = true
		t.settle(report.Undecided, "%s, but does not build together with %s", t.Reason, named(r.winners))
		return ctx.Err()
	}
	r.kept, r.winners = with, append(r.winners, t)
	return nil
}

func (s *session) builds(ctx context.Context, trials []*trial, y *yardstick) bool {
	side, err := s.sideWith(trials)
	if err != nil {
		return false
	}
	res, err := side.Variant.Go(ctx, "list", "-export", "-deps", "-test", y.Pkg.ImportPath)
	return err == nil && res.OK()
}
