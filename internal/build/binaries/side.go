package binaries

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/pitstop/pitstop/internal/build/variant"
)

// firstSeed differs from run to run, so that a lucky set of layouts is not met again.
var firstSeed = 1 + rand.IntN(1<<20)

// A Side is a variant whose binaries are there to be timed.
type Side struct {
	variant.Variant
	Cache *Cache
	// Prebuilt, if set, is the only binary that there is.
	Prebuilt *Binary
}

// Side returns the side whose binaries are built from v.
func (c *Cache) Side(v variant.Variant) Side { return Side{Variant: v, Cache: c} }

func layoutOptions(layout int) Options {
	return Options{Layout: firstSeed + layout, Strip: true, KeepLink: layout == 0, Timer: true}
}

// Binary returns a target in the first layout.
func (s Side) Binary(ctx context.Context, target Target) (*Binary, error) {
	return s.InLayout(ctx, target, 0)
}

// InLayout returns a target in one of its layouts, which are numbered from 0.
func (s Side) InLayout(ctx context.Context, target Target, layout int) (*Binary, error) {
	if s.Prebuilt != nil {
		return s.Prebuilt, nil
	}
	bin, err := s.Cache.Get(ctx, s.Variant, target, layoutOptions(0))
	if err == nil && layout > 0 {
		first, opts := bin, layoutOptions(layout)
		bin, err = s.Cache.get(s.Variant, target, opts, func() (*Binary, error) { return first.InLayout(ctx, opts.Layout) })
		s.Cache.trimLayouts()
	}
	return bin, err
}

// Layouts lists, in order, those in which InLayout would return a target at once.
func (s Side) Layouts(target Target) []int {
	if s.Prebuilt != nil {
		return []int{0}
	}
	own := sourceOf(s.Variant)
	var layouts []int
	s.Cache.mu.Lock()
	defer s.Cache.mu.Unlock()
	for k, e := range s.Cache.entries {
		if k.source == own && k.Target == target && k.Timer && e.size > 0 {
			layouts = append(layouts, k.Layout-firstSeed)
		}
	}
	slices.Sort(layouts)
	return layouts
}

// SharesBinaries reports whether the two sides differ at most in the environment that they run with.
func (s Side) SharesBinaries(other Side) bool {
	return s.Prebuilt == other.Prebuilt && sourceOf(s.Variant) == sourceOf(other.Variant)
}
