package knobs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
)

// recommend leaves the outcome Kept to one setting of each kind: of those within
// the limit on memory and about as fast as the fastest, the one that takes least.
func recommend(results []*result, limit, threshold float64) []report.Trial {
	winners := map[string][]*result{}
	for _, r := range results {
		switch {
		case r.Outcome != report.Kept:
		case limit > 0 && r.peak > limit:
			r.Outcome = report.Withheld
			r.Reason += fmt.Sprintf(", but its peak of %s is over the -max-memory of %s", memory(r.peak), memory(limit))
		case r.Rule == gomemlimit:
			// Both settings of the collector say when it runs, so they compete.
			winners[gogc] = append(winners[gogc], r)
		default:
			winners[r.Rule] = append(winners[r.Rule], r)
		}
	}
	for _, rivals := range winners {
		fastest := slices.MinFunc(rivals, func(a, b *result) int { return cmp.Compare(a.ratio, b.ratio) })
		best := fastest
		for _, r := range rivals {
			if r.ratio <= fastest.ratio*(1+threshold) && r.peak < best.peak {
				best = r
			}
		}
		for _, r := range rivals {
			if r != best {
				r.Outcome, r.Reason = report.NoGain, r.Reason+", but "+best.Setting+" is the better trade"
			}
		}
		best.Reason = "recommended: " + best.Reason
		if limit > 0 {
			best.Reason += ", within " + memory(limit)
		}
	}
	trials := make([]report.Trial, len(results))
	for i, r := range results {
		trials[i] = r.Trial
	}
	return trials
}
