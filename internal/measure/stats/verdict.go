package stats

import "math"

// A Direction is what an interval shows.
type Direction int

// The directions.
const (
	Unknown Direction = iota
	Down
	Level
	Up
)

// Judge applies the threshold, a share such as 0.03, to an interval of log ratios.
func (in Interval) Judge(threshold float64) Direction {
	down, up := math.Log1p(-threshold), math.Log1p(threshold)
	switch {
	case !in.Bounded:
		return Unknown
	case in.High < 0 && in.Median < down:
		return Down
	case in.Low > 0 && in.Median > up:
		return Up
	case in.Low >= down && in.High <= up:
		return Level
	}
	return Unknown
}

// Beyond reports whether the whole interval is a change of more than the given share, up or down.
func (in Interval) Beyond(share float64) bool {
	return in.Low > math.Log1p(share) || in.High < -math.Log1p(share)
}

// Tight reports whether the interval is narrow enough to quote.
func (in Interval) Tight() bool {
	tolerance := max(0.02, math.Abs(in.Median)/5)
	return in.Low == in.High || in.Median-in.Low <= tolerance && in.High-in.Median <= tolerance
}

// Effort estimates by what factor the number of pairs must grow for a verdict,
// taking the median as true and the width to shrink with the square root.
func (in Interval) Effort(threshold float64) float64 {
	// A change that sits on the threshold would take for ever.
	const leastMargin, mostEffort = 0.005, 100
	margin := math.Abs(in.Median)
	if margin <= threshold {
		margin = max(threshold-margin, leastMargin)
	}
	factor := math.Pow((in.High-in.Low)/2/margin, 2)
	if math.IsNaN(factor) {
		return mostEffort
	}
	return min(max(factor, 1.5), mostEffort)
}
