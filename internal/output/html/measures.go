package html

import (
	"cmp"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// This file gives the source view its costs by line. A measure is what they are costs of,
// such as "CPU time in BenchmarkParse (old)". Every link to a line names one.

type lineCost struct {
	Line    int     `json:"line"`
	Measure int     `json:"measure"`
	Share   float64 `json:"share"`
	Amount  string  `json:"amount"`
}

// A costKey is one line in one measure.
type costKey struct {
	file    string
	line    int
	measure string
}

func measureName(what, workload, side string) string {
	if side == "" {
		return what + " in " + workload
	}
	return what + " in " + workload + " (" + side + ")"
}

// sampledName words a unit as typeName words the samples that a cost in it comes from.
func sampledName(unit string) string {
	totals := map[string]string{
		report.UnitTime: report.UnitTotalCPU, report.UnitBytes: report.UnitTotalBytes, report.UnitAllocs: report.UnitTotalAllocs,
	}
	return report.UnitName(cmp.Or(totals[unit], unit))
}

// typeUnits holds the unit of each of pprof's sample types that a report has one for.
var typeUnits = map[string]string{
	profile.CPUTime: report.UnitTotalCPU, profile.Goroutines: report.UnitGoroutines,
	profile.AllocBytes: report.UnitTotalBytes, profile.AllocObjects: report.UnitTotalAllocs,
	profile.InuseBytes: report.UnitInuseBytes, profile.InuseObjects: report.UnitInuseObjects,
}

// typeName words a sample type.
func typeName(kind profile.Kind, set *stacks.Set) string {
	name := report.UnitName(cmp.Or(typeUnits[set.Type], set.Type))
	switch {
	case set.Type == profile.Delay && kind == profile.Mutex:
		name = "time that locks held others up"
	case set.Type == profile.Delay:
		name = "time blocked"
	case set.Type == profile.Contentions && kind == profile.Mutex:
		name = "contended locks"
	case set.Type == profile.Contentions:
		name = "waits"
	}
	if set.Delta {
		return "change in " + name
	}
	return name
}

// measureOf names the measure of one of the report's own costs. Where a workload
// has two sides, those are of the old one in tune, and else of the new.
func (p *page) measureOf(c report.Cost) string {
	side := "new"
	if p.Command == "tune" {
		side = "old"
	}
	profiled := func(e report.Evidence) bool { return e.Source == c.Workload && e.Side == side }
	if !slices.ContainsFunc(p.Evidence, profiled) {
		side = ""
	}
	return measureName(sampledName(c.Unit), c.Workload, side)
}

func shiftMeasure(s report.Shift) string {
	if s.Workload == "" {
		return ""
	}
	return measureName(sampledName(s.Unit), s.Workload, s.Side)
}

// addLineCosts adds the costs that the report lists.
func (p *page) addLineCosts() {
	// The source view opens on a line's first measure, so time comes before memory, and the top finding's workload first.
	rank := func(l report.LineCost) (rank int) {
		if l.Unit != report.UnitTime && l.Unit != report.UnitTotalCPU {
			rank = 2
		}
		if len(p.Findings) > 0 && l.Workload != p.Findings[0].Workload {
			rank++
		}
		return rank
	}
	for _, l := range slices.SortedStableFunc(slices.Values(p.WholeLines()), func(a, b report.LineCost) int { return rank(a) - rank(b) }) {
		p.addLineCost(costKey{l.File, l.Line, p.measureOf(l.Cost)}, l.Cost)
	}
}

// addSampledCosts adds the own cost of the lines in a profile that the report does not list.
func (p *page) addSampledCosts(measure string, set *stacks.Set) {
	var order []costKey
	own := map[costKey]float64{}
	for i, t := range set.ByLine() {
		if t.Own.Value > 0 {
			at := costKey{set.Lines[i].Source, set.Lines[i].Number, measure}
			if own[at] == 0 {
				order = append(order, at)
			}
			own[at] += t.Own.Value
		}
	}
	total := set.Total().Weight()
	for _, at := range order {
		p.addLineCost(at, report.Cost{Share: new(own[at] / total), Amount: own[at], Unit: set.Unit})
	}
}

// addFindingCosts puts a finding's cost on its line where no profile gave its
// measure any, as for what only a trace or a series of dumps shows.
func (p *page) addFindingCosts() {
	sampled := slices.Clone(p.Data.Measures)
	for _, f := range p.Findings {
		if measure := p.measureOf(f.Cost); f.Share != nil && !slices.Contains(sampled, measure) {
			p.addLineCost(costKey{f.File, f.Line, measure}, f.Cost)
		}
	}
}

func (p *page) addLineCost(at costKey, c report.Cost) {
	if !p.Has(at.file) || p.costed[at] {
		return
	}
	p.costed[at] = true
	measure := slices.Index(p.Data.Measures, at.measure)
	if measure < 0 {
		measure, p.Data.Measures = len(p.Data.Measures), append(p.Data.Measures, at.measure)
	}
	cost := lineCost{Line: at.line, Measure: measure, Share: *c.Share}
	if c.Amount > 0 {
		cost.Amount = report.Quantity(c.Amount, c.Unit)
	}
	s := p.Data.Sources[p.sourceIndex[at.file]]
	s.Costs = append(s.Costs, cost)
}
