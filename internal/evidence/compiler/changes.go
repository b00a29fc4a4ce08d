package compiler

import (
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
)

// A Change is a decision that only one of two variants has. Its Detail says so.
type Change struct {
	Decision
	// Gone is set where the position counts in the old source, not the new.
	Gone bool
}

// Changes lists the escapes that came or went, the functions that can no longer
// or can now be inlined, and the functions with more or fewer bounds checks.
// Decisions are matched by function and by what they are about, so moved lines are no change.
func Changes(old, new *Output) []Change {
	var changes []Change
	add := func(d Decision, gone bool, format string, args ...any) {
		d.Detail = fmt.Sprintf(format, args...)
		changes = append(changes, Change{d, gone})
	}
	for _, d := range surplus(new, old, Escape) {
		add(d, false, "a new escape: %s", d.Detail)
	}
	for _, d := range surplus(old, new, Escape) {
		add(d, true, "an escape is gone: before, %s", d.Detail)
	}
	could, couldNot := tally(old, CanInline), tally(old, NoInline)
	for _, d := range new.Decisions {
		if d.Kind == NoInline && could[keyOf(d)] > 0 && couldNot[keyOf(d)] == 0 {
			add(d, false, "a lost inlining: %s", d.Detail)
		} else if d.Kind == CanInline && couldNot[keyOf(d)] > 0 && could[keyOf(d)] == 0 {
			add(d, false, "a new inlining: %s", d.Detail)
		}
	}
	before, after := tally(old, BoundsCheck), tally(new, BoundsCheck)
	said := map[key]bool{}
	for i, d := range slices.Concat(new.Decisions, old.Decisions) {
		if k := keyOf(d); d.Kind == BoundsCheck && before[k] != after[k] && !said[k] {
			said[k] = true
			add(d, i >= len(new.Decisions), "%s has %s, and had %d", d.Func, report.Plural(after[k], "bounds check"), before[k])
		}
	}
	return changes
}

type key struct{ pkg, fn, about string }

func keyOf(d Decision) key {
	if d.Kind == BoundsCheck {
		return key{d.Pkg, d.Func, ""}
	}
	return key{d.Pkg, d.Func, d.About}
}

func tally(o *Output, kind Kind) map[key]int {
	counts := map[key]int{}
	for _, d := range o.Decisions {
		if d.Kind == kind {
			counts[keyOf(d)]++
		}
	}
	return counts
}

// surplus returns a's decisions of a kind that have no counterpart in b.
func surplus(a, b *Output, kind Kind) []Decision {
	var extra []Decision
	left := tally(b, kind)
	for _, d := range a.Decisions {
		if d.Kind != kind {
			continue
		}
		left[keyOf(d)]--
		if left[keyOf(d)] < 0 {
			extra = append(extra, d)
		}
	}
	return extra
}
