package finding

import (
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	// With fewer than enoughSamples, a share of a quarter may be out by half of itself.
	enoughSamples = 50
	// standsOut is the share from which one function is worth a look by itself.
	standsOut = 0.10
)

// noteDoubts warns of what makes the ranking less than it seems.
func (r *Result) noteDoubts() {
	var few, inTests, outside []string
	for _, b := range r.books {
		cpu := b.account(report.UnitTime, report.UnitTotalCPU)
		switch {
		case cpu == nil && b.PerOp != nil:
			few = append(few, b.Name+" (none)")
		case cpu == nil:
		case cpu.samples < enoughSamples:
			few = append(few, fmt.Sprintf("%s (%.0f)", b.Name, cpu.samples))
		case cpu.shareOf(harness) > 0.5:
			inTests = append(inTests, fmt.Sprintf("%s (%s)", b.Name, report.Percent(cpu.shareOf(harness))))
		case cpu.shareOf(own) < 0.5:
			outside = append(outside, fmt.Sprintf("%s (%s)", b.Name, report.Percent(1-cpu.shareOf(own))))
		}
	}
	r.warnOf(r.staleFiles(), "The source no longer matches the profile in %s. Line numbers there are the profile's, and no cause is looked for. Check out the revision that was profiled, or record again.")
	r.warnOf(few, "Too few CPU samples to rank in %s: the order is a hint at best. Profile a second or more of work.")
	r.warnOf(inTests, "Most of the time goes to test files and what they call, not to the code under test, in %s.")
	r.warnOf(outside, "Most of the time is in stacks that never pass through your code, such as the runtime's or a library's own goroutines, in %s.")
}

func (r *Result) warnOf(names []string, format string) {
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(format, report.Some(names)))
	}
}

func (a *account) shareOf(role role) float64 {
	var value float64
	for _, t := range a.tallies() {
		if t.role == role {
			value += t.value
		}
	}
	return value / a.total
}

func (r *Result) staleFiles() []string {
	var stale []string
	for _, b := range r.books {
		for _, t := range b.tables {
			stale = append(stale, t.staleFiles()...)
		}
	}
	slices.Sort(stale)
	return slices.Compact(stale)
}

func (t *table) staleFiles() []string {
	return t.distinct(func(i int) (string, bool) { return t.sites[i].File, t.sites[i].stale })
}

// distinct returns, sorted, the strings that pick gives for the indexes of frames.
func (t *table) distinct(pick func(i int) (string, bool)) []string {
	var picked []string
	for i := range t.sites {
		if s, ok := pick(i); ok {
			picked = append(picked, s)
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// NothingFound sums up evidence that gives neither hotspots nor findings.
const NothingFound = "No known cause was found."

// Summary says in a sentence what a report's hotspots and findings come to. It is empty if there are neither.
func Summary(r *report.Report) string {
	switch {
	case len(r.Findings) > 0:
		first := r.Findings[0]
		if first.File == "" {
			return fmt.Sprintf("%s; the first is %s.", report.Plural(len(r.Findings), "finding"), first.Cause)
		}
		return fmt.Sprintf("%s; the first is %s at %s:%d.", report.Plural(len(r.Findings), "finding"), first.Cause, first.File, first.Line)
	case len(r.Hotspots) == 0:
		return ""
	}
	top := r.Hotspots[0]
	if top.ShareOrZero() < standsOut {
		return fmt.Sprintf("Nothing stands out: the cost is spread thin, and the costliest function, %s, has %s.", top.Func, report.OfTotal(top.Cost))
	}
	return fmt.Sprintf("No known cause was found. The place to look is %s (%s:%d), with %s.", top.Func, top.File, top.Line, report.OfTotal(top.Cost))
}
