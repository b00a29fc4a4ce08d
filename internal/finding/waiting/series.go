package waiting

import (
	"fmt"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/report"
)

// With fewer requests than this, growth is measured against the clock.
const minRequestsToCount = 100

// A series is a tally of lines at each snapshot that has one.
type series struct {
	snapshots []snapshot.Snapshot
	tallies   []tallies
	// The rested ones are the last, unless hasRested is set.
	rested        snapshot.Snapshot
	restedTallies tallies
	hasRested     bool
}

// series tallies each snapshot. count returns nil for one that lacks the data.
func (s *search) series(count func(*snapshot.Snapshot) tallies) series {
	var all series
	for _, snap := range s.Series.Snapshots {
		if t := count(&snap); t != nil {
			all.snapshots, all.tallies = append(all.snapshots, snap), append(all.tallies, t)
			all.rested, all.restedTallies = snap, t
		}
	}
	if s.Series.Rested != nil {
		if t := count(s.Series.Rested); t != nil {
			all.rested, all.restedTallies = *s.Series.Rested, t
			all.hasRested = true
		}
	}
	return all
}

func (all series) last() []*tally {
	if len(all.tallies) == 0 {
		return nil
	}
	return all.tallies[len(all.tallies)-1].ranked()
}

func (all series) requests() int64 {
	return all.snapshots[len(all.snapshots)-1].Requests - all.snapshots[0].Requests
}

func (all series) trend(at profile.Frame) trend {
	amount := func(t tallies) float64 {
		if sum := t[lineOf(at)]; sum != nil {
			return float64(sum.amount)
		}
		return 0
	}
	t := trend{rested: amount(all.restedTallies)}
	for i, snap := range all.snapshots {
		t.progress = append(t.progress, all.progress(snap, i))
		t.values = append(t.values, amount(all.tallies[i]))
		t.restedAfter = all.progress(all.rested, i) - t.progress[i]
	}
	return t
}

// progress places a snapshot by the requests so far, or else by the clock, or else by its index.
func (all series) progress(s snapshot.Snapshot, index int) float64 {
	switch {
	case all.requests() >= minRequestsToCount:
		return float64(s.Requests)
	case all.rested.At > 0:
		return s.At.Seconds()
	}
	return float64(index)
}

// describe words a trend, with its values in unit.
func (all series) describe(t trend, unit string) []string {
	values := make([]string, len(t.values))
	for i, v := range t.values {
		values[i] = report.Quantity(v, unit)
	}
	details := []string{"at each snapshot: " + strings.Join(values, " → ")}
	if all.requests() == 0 {
		return details
	}
	each := fmt.Sprintf("that is %s for each request", report.Quantity(t.growth()/float64(all.requests()), unit))
	if all.hasRested {
		each += fmt.Sprintf(", and %s remained after the load had stopped", report.Quantity(t.rested, unit))
	}
	return append(details, each)
}
