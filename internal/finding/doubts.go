package finding

import (
	"fmt"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	// With fewer than enoughSamples, a share of a quarter may be out by half of itself.
	enoughSamples = 50
	// standsOut is the share from which one function is worth a look by itself.
	standsOut = 0.10
	// From these shares, cost that is charged to nobody gets a warning.
	muchUnnamed, muchUncharged = 0.10, 0.30
)

// noteDoubts warns of what makes the ranking less than it seems.
func (r *Result) noteDoubts() {
	var few, inTests, outside, unnamed []string
	for _, b := range r.workloads {
		for _, t := range b.tables {
			for _, warning := range t.Warnings {
				r.Warnings = append(r.Warnings, t.Name+": "+warning+".")
			}
		}
		cpu := b.breakdown(report.UnitTime, report.UnitTotalCPU)
		switch {
		case cpu == nil && b.PerOp != nil:
			few = append(few, b.Name+" (none)")
		case cpu == nil:
		case cpu.samples < enoughSamples && b.Find(profile.CPU).Facts().Samples == 0:
			few = append(few, b.Name) // the file gives the time, but not the count
		case cpu.samples < enoughSamples:
			few = append(few, fmt.Sprintf("%s (%.0f)", b.Name, cpu.samples))
		case cpu.shareOf(isInTests) > 0.5:
			inTests = append(inTests, fmt.Sprintf("%s (%s)", b.Name, report.Percent(cpu.shareOf(isInTests))))
		}
		// Of a file that the user gave, every unit is of interest. A service always has its server's own goroutines.
		isFile := b.Saved && !b.Live
		for _, a := range b.ranking() {
			part := func(share float64) string {
				return fmt.Sprintf("%s (%s of %s)", b.Name, report.Percent(share), report.Whole(a.unit))
			}
			nameless, uncharged := a.shareOf(isUnnamed), a.shareOf(isUncharged)
			switch {
			case a != cpu && !isFile, b.Harnessed:
			case nameless >= muchUnnamed:
				unnamed = append(unnamed, part(nameless))
			case isFile && uncharged >= muchUncharged, uncharged > 0.5 && a.samples >= enoughSamples:
				outside = append(outside, part(uncharged))
			}
		}
	}
	r.warnOf(unnamed, "Some of the cost cannot be charged to anyone, since its stacks have frames with no function name and none of yours, in %s.")
	r.warnOf(r.staleFiles(), "The source no longer matches the profile in %s. Line numbers there are the profile's, and no cause is looked for. Check out the revision that was profiled, or record again.")
	r.warnOf(few, "Too few CPU samples to rank in %s: the order is a hint at best. Profile a second or more of work.")
	r.warnOf(inTests, "Most of the time goes to test files and what they call, not to the code under test, in %s.")
	r.warnOf(outside, "Much of the cost is in stacks that never pass through your code, such as the runtime's or a library's own goroutines, in %s.")
}

func (r *Result) warnOf(names []string, format string) {
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(format, report.Some(names)))
	}
}

func (a *breakdown) shareOf(wanted func(*stackCost) bool) float64 {
	var value float64
	for i := range a.stacks {
		if e := &a.stacks[i]; wanted(e) {
			value += math.Abs(e.value)
		}
	}
	return value / a.total
}

func isUncharged(e *stackCost) bool { return e.owner < 0 }

func isInTests(e *stackCost) bool { return e.owner >= 0 && e.site().role == testCode }

// isUnnamed reports whether a stack that is charged to nobody lacks names, which might have been the user's.
func isUnnamed(e *stackCost) bool {
	lacksName := func(frame int32) bool { return e.table.Frames[frame].IsUnnamed() }
	return e.owner < 0 && (len(e.stack) == 0 || slices.ContainsFunc(e.stack, lacksName))
}

func (r *Result) staleFiles() []string {
	var stale []string
	for _, b := range r.workloads {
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
		return fmt.Sprintf("%s; the first is %s at %s.", report.Plural(len(r.Findings), "finding"), first.Cause, first.FileLine())
	case len(r.Hotspots) == 0:
		return ""
	}
	top := r.Hotspots[0]
	if top.ShareOrZero() < standsOut {
		return fmt.Sprintf("Nothing stands out: the cost is spread thin, and the costliest function, %s, has %s.", top.Func, report.OfTotal(top.Cost))
	}
	place := top.Func
	if top.File != "" {
		place += " (" + top.FileLine() + ")"
	}
	return fmt.Sprintf("%s The place to look is %s, with %s.", NothingFound, place, report.OfTotal(top.Cost))
}
