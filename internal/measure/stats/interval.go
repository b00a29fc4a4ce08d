// Package stats is the referee's arithmetic: a confidence sequence for the
// median of paired log ratios, and the verdict that follows from it.
package stats

import (
	"math"
	"slices"
)

// LogRatio is log(new / old), the x of one pair. Where a value is not positive
// only the direction is known, which is all that an order statistic needs.
func LogRatio(old, new float64) float64 {
	switch {
	case old == new:
		return 0
	case old > 0 && new > 0:
		return math.Log(new / old)
	case new > old:
		return math.Inf(1)
	}
	return math.Inf(-1)
}

// Median returns the median of xs; 0 if there are none.
func Median(xs []float64) float64 {
	return middle(slices.Sorted(slices.Values(xs)))
}

func middle(sorted []float64) float64 {
	n := len(sorted)
	if n == 0 {
		return 0
	}
	if m := (sorted[(n-1)/2] + sorted[n/2]) / 2; !math.IsNaN(m) {
		return m
	}
	return 0 // between the two infinities
}

// An Interval is a median with bounds. Without enough pairs, they are infinite.
type Interval struct {
	Median, Low, High float64
	Bounded           bool
}

// MedianInterval bounds the true median of xs. However often it is recomputed
// as xs grows, the chance that it ever misses is at most alpha.
func MedianInterval(xs []float64, alpha float64) Interval {
	sorted := slices.Sorted(slices.Values(xs))
	in := Interval{Median: middle(sorted), Low: math.Inf(-1), High: math.Inf(1)}
	if k := trim(len(xs), alpha); k >= 0 {
		in.Low, in.High, in.Bounded = sorted[k], sorted[len(xs)-1-k], true
	}
	return in
}

// trim is how many of n values may be dropped from each end: the largest k with
// 2ⁿ / ((n+1)·C(n,k)) ≥ 1/alpha, or -1. The left side is a martingale in the
// count of values above the true median, so Ville's inequality bounds the error.
func trim(n int, alpha float64) int {
	evidence := float64(n)*math.Ln2 - math.Log(float64(n+1))
	k := -1
	for ; k+1 < (n+1)/2 && evidence >= -math.Log(alpha); k++ {
		evidence -= math.Log(float64(n-k-1) / float64(k+2))
	}
	return k
}

// MinPairs is the fewest pairs that give a bounded interval.
func MinPairs(alpha float64) int {
	n := 1
	for trim(n, alpha) < 0 {
		n++
	}
	return n
}
