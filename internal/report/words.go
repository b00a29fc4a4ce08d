package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// This file words the parts of a report that several renderers show.

// Position is the finding's place as an editor takes it.
func (f Finding) Position() string {
	switch {
	case f.File == "":
		return cmp.Or(f.Func, f.Workload)
	case f.Column > 0:
		return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
	}
	return f.FileLine()
}

// CostLine words the finding's costs: "64.0µs of 200µs/op, 2,000 of 2,003 allocs/op in BenchmarkExport".
func (f Finding) CostLine() string {
	var parts []string
	for _, c := range append([]Cost{f.Cost}, f.Others...) {
		switch {
		case c.Share == nil:
		case c.Amount > 0 && *c.Share > 0:
			parts = append(parts, Quantity(c.Amount, c.Unit)+" of "+withUnit(c.Amount / *c.Share, c.Unit))
		default:
			parts = append(parts, Percent(*c.Share)+" of "+UnitName(c.Unit))
		}
	}
	if len(parts) == 0 || f.Workload == "" {
		return strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ") + " in " + f.Workload
}

// withUnit is Quantity followed by whatever of the unit that does not show.
func withUnit(v float64, unit string) string {
	measured, per, divided := strings.Cut(unit, "/")
	text := Quantity(v, unit)
	if last := text[len(text)-1]; last >= '0' && last <= '9' {
		text += " " + strings.TrimPrefix(strings.TrimPrefix(measured, ChangeIn), "inuse-")
	}
	if divided {
		text += "/" + per
	}
	return text
}

// UnitName is the everyday word for a unit.
func UnitName(unit string) string {
	if changed, ok := strings.CutPrefix(unit, ChangeIn); ok {
		return "change in " + UnitName(changed)
	}
	return cmp.Or(unitNames[unit], unit)
}

var unitNames = map[string]string{
	UnitTime: "time", UnitBytes: "bytes", UnitAllocs: "allocs", UnitRate: "throughput", UnitCPU: "CPU time", UnitPeakMemory: "peak memory",
	UnitP50: "median latency", UnitP99: "p99 latency",
	UnitTotalCPU: "CPU time", UnitTotalBytes: "bytes allocated", UnitTotalAllocs: "allocations",
	UnitInuseBytes: "memory in use", UnitInuseObjects: "objects in use", UnitWait: "waiting", UnitWall: "time by the clock",
}

// Won reports whether the trial passed the gates and the referee.
func (t Trial) Won() bool { return t.Outcome == Kept || t.Outcome == Withheld }

// WinningTrial returns the trial that fixed f, a kept one before a withheld one, or nil.
func (r *Report) WinningTrial(f Finding) *Trial {
	var best *Trial
	for i, t := range r.Trials {
		if !t.Won() || t.Setting != "" || !slices.Contains(f.Trials, t.ID) {
			continue
		}
		if best == nil || t.Outcome == Kept && best.Outcome != Kept {
			best = &r.Trials[i]
		}
	}
	return best
}

// Proof returns what changed in the workload of the trial's first comparison, which is the one it was kept for.
func (t Trial) Proof() []Comparison {
	var rows []Comparison
	for i, c := range t.Comparisons {
		first := t.Comparisons[0]
		sameWorkload := c.Pkg == first.Pkg && c.Name == first.Name && c.Procs == first.Procs
		saysMore := c.Moved() && c.Unit != UnitRate // a rate only repeats the time
		if i == 0 || sameWorkload && saysMore {
			rows = append(rows, c)
		}
	}
	return rows
}

// GateLine words a list of gates: "31 tests pass, no race".
func GateLine(gates []Gate) string {
	var parts []string
	for _, g := range gates {
		first, _, _ := strings.Cut(g.Detail, "\n")
		switch {
		case g.Status != Passed:
			parts = append(parts, fmt.Sprintf("%s %s (%s)", g.Gate, g.Status, first))
		case g.Gate != "build":
			parts = append(parts, first)
		}
	}
	return strings.Join(parts, "; ")
}

// Moved reports whether the verdict is better or worse.
func (c Comparison) Moved() bool { return c.Verdict == Better || c.Verdict == Worse }

// OldText is the old median, or a dash where there is none.
func (c Comparison) OldText() string { return sideText(c.Old, c.NOld, c.Unit) }

// NewText is ShownNew, or a dash where there is none.
func (c Comparison) NewText() string { return sideText(c.ShownNew(), c.NNew, c.Unit) }

// ShownNew is the old median times the ratio, so that a reader's own division gives the change.
// The new side's median would not: it has the noise that pairing took out of the ratio.
func (c Comparison) ShownNew() float64 {
	if c.Ratio == nil {
		return c.New
	}
	shown := c.Old * *c.Ratio
	// An exact count must not gain decimals from the rounding of its ratio.
	if math.Abs(shown-c.New) < 1e-9*c.New {
		return c.New
	}
	return shown
}

func sideText(v float64, n int, unit string) string {
	if n == 0 {
		return "-"
	}
	return Quantity(v, unit)
}

// Movement is "200µs → 156µs".
func (c Comparison) Movement() string { return c.OldText() + " → " + c.NewText() }

// Change is the ratio as a signed percentage, or empty where there is none.
func (c Comparison) Change() string {
	if c.Ratio == nil {
		return ""
	}
	return Change(*c.Ratio)
}

// Speed words a change in time: "4.6x faster", "12% slower".
func (c Comparison) Speed() string {
	switch {
	case c.Ratio == nil || *c.Ratio == 0:
		return string(c.Verdict)
	case *c.Ratio <= 1/1.5:
		return times(1 / *c.Ratio) + " faster"
	case *c.Ratio < 1:
		return Percent(1-*c.Ratio) + " faster"
	case *c.Ratio < 1.5:
		return Percent(*c.Ratio-1) + " slower"
	}
	return times(*c.Ratio) + " slower"
}

// times writes a factor with no more digits than a measurement has.
func times(factor float64) string {
	if factor >= 9.95 {
		return fmt.Sprintf("%.0fx", factor)
	}
	return fmt.Sprintf("%.1fx", factor)
}

// Spread is the interval and what it rests on: "(-26% to -18%, 31 pairs in duet)".
func (c Comparison) Spread() string {
	count := fmt.Sprintf("%d and %d runs", c.NOld, c.NNew)
	if c.Paired {
		count = c.Method.Pairs(c.NOld)
	}
	if c.Low == nil || c.High == nil || *c.Low == *c.High {
		return "(" + count + ")"
	}
	return fmt.Sprintf("(%s to %s, %s)", Change(*c.Low), Change(*c.High), count)
}

// Title is the heading that a shift stands under.
func (s Shift) Title() string {
	if s.Workload == "" {
		return "What the compiler decided differently"
	}
	return "What moved in " + s.Workload
}

// Describe words a shift.
func (s Shift) Describe() string {
	if s.Detail != "" {
		return s.Detail
	}
	return Quantity(s.Old, s.Unit) + " → " + withUnit(s.New, s.Unit)
}

// A Table is the comparisons of one package in one unit.
type Table struct {
	Title string
	Rows  []Comparison
	Names []string // of the rows; with GOMAXPROCS where that tells them apart
}

// Tables groups comparisons for display, in the order of their first rows.
func Tables(comparisons []Comparison) []Table {
	type key struct{ pkg, label string }
	procs, mixed := map[key]int{}, map[key]bool{}
	onePackage := true
	for _, c := range comparisons {
		k := key{c.Pkg, c.Name}
		if seen, ok := procs[k]; ok && seen != c.Procs {
			mixed[k] = true
		}
		procs[k] = c.Procs
		onePackage = onePackage && c.Pkg == comparisons[0].Pkg
	}
	var tables []Table
	index := map[key]int{}
	for _, c := range comparisons {
		i, ok := index[key{c.Pkg, c.Unit}]
		if !ok {
			i = len(tables)
			index[key{c.Pkg, c.Unit}] = i
			tables = append(tables, Table{Title: UnitName(c.Unit)})
			if !onePackage {
				tables[i].Title += " in " + c.Pkg
			}
		}
		name := c.Name
		if mixed[key{c.Pkg, c.Name}] {
			name = fmt.Sprintf("%s (cpu %d)", name, c.Procs)
		}
		tables[i].Rows, tables[i].Names = append(tables[i].Rows, c), append(tables[i].Names, name)
	}
	return tables
}
