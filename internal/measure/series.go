package measure

import (
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// steadyPairs is how many equal samples show that a count does not vary.
const steadyPairs = 5

// A Series is the samples of one sampler so far.
type Series struct {
	Sampler Sampler
	Description
	// Failure is set where a side failed. No more samples are taken.
	Failure *workload.SideFailure
	// Spent is the time that it has taken, linking included.
	Spent time.Duration

	options *Options
	// alpha is the chance of error that a row which needs a verdict may have.
	alpha float64
	// method is how pairs are taken; "" before the first. whyTurns says what ruled duets out.
	method   report.Method
	whyTurns string
	pairs    [][2]workload.Sample
	// checks holds the pairs in turns that go with duets.
	checks [][2]workload.Sample
	uses   map[int]int // pairs, by layout
	// duetTimes is how many times longer its duets are than turns; 0 until the opening, and any shortcut, is over.
	duetTimes int
	// shortcut is set while the change looks so large that few layouts will do.
	shortcut  bool
	decidedAt int // the number of pairs at which there first was a verdict
	done      bool
	// pairTime is how long the samples of the latest pair took.
	pairTime time.Duration
}

// Pairs is the number of pairs that the verdict rests on.
func (s *Series) Pairs() int { return len(s.pairs) }

// Done reports whether more samples would add nothing.
func (s *Series) Done() bool { return s.done || s.Failure != nil }

// decide notes whether the series has its verdicts, and whether they are exact enough.
func (s *Series) decide() {
	decided, tight := true, true
	for _, unit := range s.options.Decide {
		if len(s.logRatios(unit)) == 0 {
			continue
		}
		verdict := s.Verdict(unit)
		decided = decided && verdict != report.Inconclusive
		tight = tight && (verdict == report.Same || s.Interval(unit).Tight())
	}
	if !decided {
		s.decidedAt = 0
		return
	}
	if s.decidedAt == 0 {
		s.decidedAt = len(s.pairs)
	}
	// The first interval that decides is too wide to be useful.
	isExactEnough := tight || s.options.Rough || len(s.pairs) >= 2*s.decidedAt
	s.done = isExactEnough && (s.Identical || !s.lacksInterval())
}

// values returns a unit's samples on both sides, from the pairs that have it on both.
func values(pairs [][2]workload.Sample, unit string) (old, new []float64) {
	for _, pair := range pairs {
		o, inOld := pair[workload.Old].Values[unit]
		n, inNew := pair[workload.New].Values[unit]
		if inOld && inNew && !math.IsNaN(o-o+n-n) {
			old, new = append(old, o), append(new, n)
		}
	}
	return old, new
}

func (s *Series) logRatios(unit string) []float64 {
	old, new := values(s.pairs, unit)
	xs := make([]float64, len(old))
	for i := range xs {
		xs[i] = stats.LogRatio(old[i], new[i])
	}
	return xs
}

// Interval bounds log(new / old) in a unit.
func (s *Series) Interval(unit string) stats.Interval {
	xs := s.logRatios(unit)
	if isCount(unit) && s.isSteady(unit) {
		return stats.Interval{Median: stats.Median(xs), Low: slices.Min(xs), High: slices.Max(xs), Bounded: true}
	}
	judgedAs := unit
	if unit == report.UnitRate {
		judgedAs = report.UnitTime // it follows from the time, and has no share of its own
	}
	if !slices.Contains(s.options.Decide, judgedAs) {
		return stats.MedianInterval(xs, s.allowance()/decidingWeight)
	}
	return stats.MedianInterval(xs, s.allowance())
}

// lacksInterval reports whether some unit seems to have moved, and needs a few more pairs to say so.
func (s *Series) lacksInterval() bool {
	for unit := range s.pairs[0][workload.Old].Values {
		if in := s.Interval(unit); !in.Bounded && math.Abs(in.Median) > s.options.Threshold {
			return len(s.pairs) < 2*s.decidedAt
		}
	}
	return false
}

func isCount(unit string) bool { return unit == report.UnitAllocs || unit == report.UnitBytes }

// isSteady reports whether a unit has had one value on each side, for long enough to believe it.
// A side may vary by a hundredth of the distance between them, as bytes do that an operation shares with others.
func (s *Series) isSteady(unit string) bool {
	old, new := values(s.pairs, unit)
	if len(old) < steadyPairs {
		return false
	}
	varies := max(slices.Max(old)-slices.Min(old), slices.Max(new)-slices.Min(new))
	return varies <= math.Abs(new[0]-old[0])/100
}

// Verdict judges a unit on the samples so far.
func (s *Series) Verdict(unit string) report.Verdict {
	if !isCount(unit) && s.needsCheck() {
		return report.Inconclusive
	}
	return s.unchecked(unit)
}

// unchecked is the verdict of the pairs alone, whatever the turns that go with duets say.
func (s *Series) unchecked(unit string) report.Verdict {
	if s.Identical && len(s.pairs) > 0 {
		return report.Same
	}
	in := s.Interval(unit)
	followsLayout := !isCount(unit) && unit != report.UnitPeakMemory
	mayBeLayout := s.shortcut && followsLayout && !in.Beyond(s.LayoutReach)
	if s.Failure != nil || mayBeLayout {
		return report.Inconclusive
	}
	switch direction := in.Judge(s.options.Threshold); {
	case direction == stats.Level:
		return report.Same
	case direction == stats.Unknown:
		return report.Inconclusive
	case (direction == stats.Up) == benchfile.HigherIsBetter(unit):
		return report.Better
	}
	return report.Worse
}
