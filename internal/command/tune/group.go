package tune

import (
	"context"
	"slices"
)

// tryTogether tries the fixes that are too small to show alone, and those left
// in doubt, in groups: first on the yardstick where they have most at stake together.
func (r *round) tryTogether(ctx context.Context, slight []*trial) error {
	for pool := append(r.inDoubt(), slight...); r.leftForTrials() > 0; {
		lead, group := r.bestGroup(pool)
		if group == nil {
			return nil
		}
		pool = without(pool, group...)
		if t := group[0]; len(group) == 1 && (t.ID != "" || t.retried) {
			continue // it has had its trial alone
		}
		for _, t := range group {
			t.lead = lead
		}
		if err := r.try(ctx, group...); err != nil {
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

// bestGroup returns the group with most at stake that is worth a trial, or nil.
func (r *round) bestGroup(pool []*trial) (lead *yardstick, best []*trial) {
	most := 0.0
	for _, y := range r.profiled {
		var group []*trial
		stake := 0.0
		for _, t := range pool {
			// A reported finding gets its trial, however slight.
			belongs := t.stakes[y] >= riderGain || t.lead == y && !t.small
			if belongs && !r.needsRisky(t) && !slices.ContainsFunc(slices.Concat(r.winners, group), t.conflicts) {
				group, stake = append(group, t), stake+t.stakes[y]
			}
		}
		worth := stake >= max(groupGain, r.Threshold) || slices.ContainsFunc(group, func(t *trial) bool { return t.lead == y && !t.small })
		// Long operations make slow trials.
		if score := stake / (1 + y.PerOp.Seconds()); worth && y.unfit == "" && score > most {
			lead, best, most = y, group, score
		}
	}
	return lead, best
}
