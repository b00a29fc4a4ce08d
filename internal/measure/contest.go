package measure

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
)

// The sides of a pair.
const (
	Old = 0
	New = 1
)

// A Sample is what one process measured.
type Sample struct {
	N      int // operations
	Values map[string]float64
}

// A Subject is one workload with its two sides.
type Subject interface {
	Describe() Description
	// Prepare links both sides in the given layout, numbered from 0, and does
	// whatever else must not happen between the two samples of a pair.
	Prepare(ctx context.Context, layout int) error
	// Sample times one fresh process.
	Sample(ctx context.Context, side, layout int) (Sample, error)
}

// A Description is what the referee must know about a subject.
type Description struct {
	Pkg, Name string
	Procs     int
	// Units is how many units it reports, each of which is a row.
	Units int
	// LayoutReach is the largest change that link layout alone is taken to make.
	LayoutReach float64
	// OneLayout is set where the sides cannot be linked again.
	OneLayout bool
	// Identical is set where the sides are known to be the same.
	Identical bool
}

const (
	// pairsPerLayout trades the cost of linking against the independence of pairs.
	pairsPerLayout = 2
	// maxLayouts is how many layouts are linked before they are used again.
	maxLayouts = 48
	// fewLayouts is enough for a change that is far beyond what layout can do.
	fewLayouts = 2
	// opening is the number of pairs after which a contest chooses between few layouts and many.
	opening = fewLayouts * pairsPerLayout
	// steadyPairs is how many equal samples show that a count does not vary.
	steadyPairs = 5
)

// A Contest is the samples of one subject so far.
type Contest struct {
	Subject Subject
	Description
	// Failure is set where a side failed. No more samples are taken.
	Failure *SideFailure
	// Spent is the time that it has taken, linking included.
	Spent time.Duration

	options *Options
	alpha   float64
	pairs   [][2]Sample
	// shortcut is set while the change looks so large that few layouts will do.
	shortcut  bool
	decidedAt int // the number of pairs at which there first was a verdict
	done      bool
}

// Pairs is the number of pairs that the verdict rests on.
func (c *Contest) Pairs() int { return len(c.pairs) }

// Done reports whether more samples would add nothing.
func (c *Contest) Done() bool { return c.done || c.Failure != nil }

func (c *Contest) nextLayout() int {
	switch {
	case c.OneLayout || c.Identical:
		return 0
	case c.shortcut:
		return len(c.pairs) % fewLayouts
	}
	return len(c.pairs) / pairsPerLayout % maxLayouts
}

func (c *Contest) add(pair [2]Sample) {
	c.pairs = append(c.pairs, pair)
	c.chooseLayouts()
	decided, tight := true, true
	for _, unit := range c.options.Decide {
		if len(c.logRatios(unit)) == 0 {
			continue
		}
		verdict := c.Verdict(unit)
		decided = decided && verdict != report.Inconclusive
		tight = tight && (verdict == report.Same || c.Interval(unit).Tight())
	}
	if !decided {
		c.decidedAt = 0
		return
	}
	if c.decidedAt == 0 {
		c.decidedAt = len(c.pairs)
	}
	// The first interval that decides is too wide to be useful.
	c.done = tight || c.options.Rough || len(c.pairs) >= 2*c.decidedAt
}

// chooseLayouts takes the shortcut if the opening pairs all show a large change.
// If that does not hold up, the contest goes on from the opening with new layouts.
func (c *Contest) chooseLayouts() {
	if c.OneLayout || c.Identical {
		return
	}
	xs := c.logRatios(report.UnitTime)
	if len(c.pairs) == opening && len(xs) == opening {
		c.shortcut = stats.Interval{Low: slices.Min(xs), High: slices.Max(xs)}.Beyond(c.LayoutReach)
	}
	if !c.shortcut || c.decidedAt > 0 {
		return
	}
	in := stats.MedianInterval(xs, c.alpha)
	near := math.Abs(in.Median) < math.Log1p(c.LayoutReach)
	if near || len(xs) >= 2*stats.MinPairs(c.alpha) && !in.Beyond(c.LayoutReach) {
		c.shortcut, c.pairs = false, c.pairs[:opening]
	}
}

// values returns a unit's samples on both sides, from the pairs that have it on both.
func (c *Contest) values(unit string) (old, new []float64) {
	for _, pair := range c.pairs {
		o, inOld := pair[Old].Values[unit]
		n, inNew := pair[New].Values[unit]
		if inOld && inNew && !math.IsNaN(o-o+n-n) {
			old, new = append(old, o), append(new, n)
		}
	}
	return old, new
}

func (c *Contest) logRatios(unit string) []float64 {
	old, new := c.values(unit)
	xs := make([]float64, len(old))
	for i := range xs {
		xs[i] = stats.LogRatio(old[i], new[i])
	}
	return xs
}

// Interval bounds log(new / old) in a unit.
func (c *Contest) Interval(unit string) stats.Interval {
	xs := c.logRatios(unit)
	if old, new := c.values(unit); isCount(unit) && len(xs) >= steadyPairs && isSteady(old) && isSteady(new) {
		return stats.Interval{Median: xs[0], Low: xs[0], High: xs[0], Bounded: true}
	}
	if c.shortcut || c.OneLayout {
		return stats.MedianInterval(xs, c.alpha)
	}
	// Pairs that share a layout are not quite independent. Half the allowance pays for that.
	return stats.MedianInterval(xs, c.alpha/2)
}

func isCount(unit string) bool { return unit == report.UnitAllocs || unit == report.UnitBytes }

func isSteady(values []float64) bool { return slices.Min(values) == slices.Max(values) }

// Verdict judges a unit on the samples so far.
func (c *Contest) Verdict(unit string) report.Verdict {
	if c.Identical && len(c.pairs) > 0 {
		return report.Same
	}
	in := c.Interval(unit)
	followsLayout := !isCount(unit) && unit != report.UnitPeakMemory
	if c.Failure != nil || c.shortcut && followsLayout && !in.Beyond(c.LayoutReach) {
		return report.Inconclusive
	}
	switch direction := in.Judge(c.options.Threshold); {
	case direction == stats.Level:
		return report.Same
	case direction == stats.Unknown:
		return report.Inconclusive
	case (direction == stats.Up) == benchfile.HigherIsBetter(unit):
		return report.Better
	}
	return report.Worse
}
