package loop

import (
	"context"
	"slices"

	"github.com/pitstop/pitstop/internal/workload"
)

// tryInGroups tries the fixes that are too small to show alone, and those left in
// doubt: first on the workload where they have most to gain together.
func (r *round) tryInGroups(ctx context.Context, small []*Trial) error {
	pool := append(r.inDoubt(), small...)
	for r.timeForTrials() > 0 {
		w, group := r.bestGroup(pool)
		if group == nil {
			return nil
		}
		pool = without(pool, group...)
		triedAlone := group[0].ID != "" || group[0].onlyInGroup
		if len(group) == 1 && triedAlone {
			continue
		}
		for _, t := range group {
			t.Workload = w
		}
		if err := r.try(ctx, group...); err != nil {
			return err
		}
		if err := r.prune(ctx, group); err != nil {
			return err
		}
		for _, t := range group {
			if !t.Won() {
				continue
			}
			if err := r.accept(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// bestGroup returns the group that is most worth a trial, or nil if none is.
func (r *round) bestGroup(pool []*Trial) (on workload.Workload, best []*Trial) {
	bestScore := 0.0
	for _, op := range r.opTimes {
		group, gain := r.groupFor(op.Workload, pool)
		// Long operations make slow trials.
		if score := gain / (1 + op.Time.Seconds()); score > bestScore {
			on, best, bestScore = op.Workload, group, score
		}
	}
	return on, best
}

// groupFor returns the fixes that can be tried together on a workload, and their
// expected gain. That is 0 if they are not worth a trial.
func (r *round) groupFor(w workload.Workload, pool []*Trial) (group []*Trial, gain float64) {
	hasReported := false
	for _, t := range pool {
		// A reported finding gets its trial, however slight.
		isReported := t.Workload == w && !t.Small
		if !isReported && t.Gains[w] < memberGain {
			continue
		}
		if r.needsRisky(t) || slices.ContainsFunc(slices.Concat(r.winners, group), t.conflicts) {
			continue
		}
		group = append(group, t)
		gain += t.Gains[w]
		hasReported = hasReported || isReported
	}
	isWorthATrial := hasReported || gain >= max(groupGain, r.Threshold)
	if !isWorthATrial || r.failing[w] {
		return nil, 0
	}
	return group, gain
}
