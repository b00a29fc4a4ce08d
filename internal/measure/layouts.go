package measure

import (
	"math"
	"runtime"
	"slices"

	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
)

// This file decides in which link layout a series takes its next pair.

const (
	// pairsPerLayout is for turns, whose noise hides most of what two pairs in one
	// layout share. Duets are so exact that each needs a layout of its own.
	pairsPerLayout = 2
	// fewLayouts is enough for a change that is far beyond what layout can do.
	fewLayouts = 2
	// opening is the number of pairs after which a series chooses between few layouts and many.
	opening = fewLayouts * pairsPerLayout
	// firstFreshLayout is past any that a series reaches by counting from 0.
	firstFreshLayout = 1 << 16
)

// A LinkingSampler keeps binaries, which other series may have linked.
type LinkingSampler interface {
	// Linked lists the layouts that both sides have now, and those that only the old side has.
	Linked() (both, old []int)
	// LinkNext says which layouts will be wanted after the next, so that it may link them meanwhile.
	LinkNext(layouts []int)
}

func (s *Series) firstLayout() int {
	if s.options.FreshLayouts {
		return firstFreshLayout
	}
	return 0
}

// keepsToFewLayouts is true in the opening, and on the shortcut.
func (s *Series) keepsToFewLayouts() bool {
	return s.shortcut || s.duetTimes == 0 && len(s.pairs) < opening
}

// nextLayout prefers a layout that needs no linking, and says whether it found one.
func (s *Series) nextLayout() (layout int, linked bool) {
	switch {
	case s.OneLayout || s.Identical:
		return 0, true
	case s.keepsToFewLayouts():
		return s.firstLayout() + len(s.pairs)%fewLayouts, len(s.pairs) >= fewLayouts
	}
	if sampler, ok := s.Sampler.(LinkingSampler); ok {
		both, old := sampler.Linked()
		if i := slices.IndexFunc(both, s.mayUse); i >= 0 {
			return both[i], true
		}
		if i := slices.IndexFunc(old, s.mayUse); i >= 0 {
			return old[i], false
		}
	}
	return s.unusedLayouts(1)[0], false
}

func (s *Series) mayUse(layout int) bool {
	most := pairsPerLayout
	if s.method == report.Duet {
		most = 1
	}
	return layout >= s.firstLayout() && s.uses[layout] < most
}

func (s *Series) unusedLayouts(n int) []int {
	var layouts []int
	for layout := s.firstLayout(); len(layouts) < n; layout++ {
		if s.mayUse(layout) {
			layouts = append(layouts, layout)
		}
	}
	return layouts
}

// layoutsAhead returns the layouts that are sure to be wanted after the one that was just chosen, unless a verdict comes first.
func (s *Series) layoutsAhead() []int {
	if s.OneLayout || s.keepsToFewLayouts() {
		return nil
	}
	// Each takes a core a side, and much memory.
	return s.unusedLayouts(min(max(runtime.GOMAXPROCS(0)/2-1, 1), 2))
}

// chooseLayouts takes the shortcut if the opening pairs all show a large change.
// If that does not hold up, the series goes on from the opening with new layouts.
func (s *Series) chooseLayouts() {
	if s.OneLayout || s.Identical || s.duetTimes > 0 {
		return
	}
	xs := s.logRatios(report.UnitTime)
	if len(s.pairs) == opening && len(xs) == opening {
		s.shortcut = stats.Interval{Low: slices.Min(xs), High: slices.Max(xs)}.Beyond(s.LayoutReach)
	}
	if !s.shortcut || s.decidedAt > 0 {
		return
	}
	in := stats.MedianInterval(xs, s.alpha)
	near := math.Abs(in.Median) < math.Log1p(s.LayoutReach)
	stillInDoubt := len(xs) >= 2*stats.MinPairs(s.alpha) && !in.Beyond(s.LayoutReach)
	if near || stillInDoubt {
		s.shortcut, s.pairs = false, s.pairs[:opening]
	}
}

// allowance is the chance of error that the series' intervals may have.
func (s *Series) allowance() float64 {
	if s.method == report.Duet || s.shortcut || s.OneLayout {
		return s.alpha
	}
	return s.alpha / 2 // pairs that share a layout are not quite independent, and half the allowance pays for that
}
