package finding

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	// A line has moved if it accounts for minShift of the dearer side, and for more than sampling explains.
	minShift       = 0.03
	standardErrors = 3
	mostShifts     = 5 // of one workload in one unit
	mostDecisions  = 10
)

// Shifts returns the lines whose own cost per operation differs between two
// results, which must be of the same workloads in the same order.
func Shifts(old, new *Result) []report.Shift {
	var shifts []report.Shift
	for i, b := range new.workloads {
		for _, unit := range []string{report.UnitTime, report.UnitBytes} {
			before, after := old.workloads[i].PerOp[unit], b.PerOp[unit]
			if math.Abs(after-before) <= minShift*max(before, after) {
				continue
			}
			lines := map[lineKey]*movedLine{}
			old.src.tallyMoves(lines, old.workloads[i].breakdown(unit), "old")
			new.src.tallyMoves(lines, b.breakdown(unit), "new")
			shifts = append(shifts, largestMoves(lines, minShift*max(before, after))...)
		}
	}
	return shifts
}

// A lineKey names a line by its text, which an edit elsewhere does not change.
type lineKey struct {
	fn   funcKey
	text string
}

type movedLine struct {
	report.Shift
	variance float64 // of New - Old
}

func (s *source) tallyMoves(lines map[lineKey]*movedLine, a *breakdown, side string) {
	if a == nil {
		return
	}
	// Backwards, so that among equal lines of a function the costliest gives the place.
	for _, t := range slices.Backward(a.tallies()) {
		key := lineKey{funcKey{t.Pkg, t.Func}, string(s.outline(t.path).line(t.Line))}
		if lines[key] == nil {
			lines[key] = new(movedLine)
		}
		line, amount := lines[key], a.cost(t.value).Amount
		line.Place, line.Workload, line.Unit, line.Side = t.Place, a.workload.Name, a.unit, side
		line.variance += amount * a.amount / a.samples
		if side == "old" {
			line.Old += amount
		} else {
			line.New += amount
		}
	}
}

func largestMoves(lines map[lineKey]*movedLine, least float64) []report.Shift {
	// A line that was edited where it stands is one line, not one that went and one that came.
	byPlace := map[report.Place]*movedLine{}
	for _, line := range lines {
		if line.Side == "new" && line.Old == 0 {
			byPlace[line.Place] = line
		}
	}
	for key, line := range lines {
		if edited := byPlace[line.Place]; edited != nil && line.Side == "old" {
			edited.Old, edited.variance = line.Old, edited.variance+line.variance
			delete(lines, key)
		}
	}
	var shifts []report.Shift
	for line := range maps.Values(lines) {
		if math.Abs(line.New-line.Old) >= max(least, standardErrors*math.Sqrt(line.variance)) {
			shifts = append(shifts, line.Shift)
		}
	}
	slices.SortFunc(shifts, func(a, b report.Shift) int {
		return cmp.Or(cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)), comparePlaces(a.Place, b.Place))
	})
	return shifts[:min(len(shifts), mostShifts)]
}

// ChangedDecisions returns what the compiler decides otherwise in the packages
// that have cost on either side. It also fills in the Decisions of the new side.
func ChangedDecisions(ctx context.Context, old, new *Result) ([]report.Shift, error) {
	costly := slices.DeleteFunc(slices.Concat(old.costlyPackages(), new.costlyPackages()), func(pkg string) bool {
		return old.src.Project.Package(pkg) == nil || new.src.Project.Package(pkg) == nil
	})
	if len(costly) == 0 {
		return nil, nil
	}
	slices.Sort(costly)
	costly = slices.Compact(costly)
	before, err := compiler.Compile(ctx, old.src.Variant, costly, compiler.Options{})
	if err != nil {
		return nil, err
	}
	after, err := compiler.Compile(ctx, new.src.Variant, costly, compiler.Options{})
	if err != nil {
		return nil, err
	}
	new.listDecisions(after)
	oldRan, newRan := old.linesSeen(), new.linesSeen()
	var shifts []report.Shift
	for _, c := range compiler.Changes(before, after) {
		src, ran, side := new.src, newRan, "new"
		if c.Gone {
			src, ran, side = old.src, oldRan, "old"
		}
		at := report.Place{Pkg: c.Pkg, Func: c.Func, File: src.rel(c.File), Line: c.Line}
		// An escape costs only where its line allocates; the other decisions bear on the whole function.
		whole := report.Place{Pkg: c.Pkg, Func: c.Func}
		funcRan := oldRan[whole] || newRan[whole]
		if ran[report.Place{File: at.File, Line: at.Line}] || c.Kind != compiler.Escape && funcRan {
			shifts = append(shifts, report.Shift{Place: at, Side: side, Detail: c.Detail})
		}
	}
	return shifts[:min(len(shifts), mostDecisions)], nil
}

// linesSeen holds each of the user's lines that is in a profile, by File and Line alone, and each function, by Pkg and Func alone.
func (r *Result) linesSeen() map[report.Place]bool {
	seen := map[report.Place]bool{}
	for _, b := range r.workloads {
		for _, t := range b.tables {
			for _, at := range t.sites {
				seen[report.Place{File: at.File, Line: at.Line}], seen[report.Place{Pkg: at.Pkg, Func: at.Func}] = true, true
			}
		}
	}
	return seen
}
