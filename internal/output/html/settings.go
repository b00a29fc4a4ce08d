package html

import (
	"cmp"
	"slices"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

// A setting is one knob's time and peak memory in one workload.
type setting struct {
	trial        report.Trial
	row          report.Comparison // of the time
	time, memory float64
}

// knobPanels sets each setting's time against its peak memory, for each workload that has both.
func (p *page) knobPanels() []panel {
	var workloads []string
	settings := map[string][]setting{}
	for _, t := range p.Trials {
		for _, time := range t.Comparisons {
			i := slices.IndexFunc(t.Comparisons, func(c report.Comparison) bool { return c.Unit == report.UnitPeakMemory && c.Name == time.Name })
			hasBoth := i >= 0 && time.Ratio != nil && t.Comparisons[i].Ratio != nil
			if t.Setting == "" || time.Unit != report.UnitTime || !hasBoth {
				continue
			}
			memory := t.Comparisons[i]
			if settings[time.Name] == nil {
				workloads = append(workloads, time.Name)
				settings[time.Name] = []setting{{trial: report.Trial{Setting: "as it is"}, time: time.Old, memory: memory.Old}}
			}
			// Each trial has a baseline of its own, so only ratios can share a chart.
			now := settings[time.Name][0]
			settings[time.Name] = append(settings[time.Name], setting{t, time, now.time * *time.Ratio, now.memory * *memory.Ratio})
		}
	}
	var panels []panel
	for _, name := range workloads {
		panels = append(panels, p.knobPanel(name, settings[name]))
	}
	return panels
}

// knobPanel takes the program as it is, and then its settings.
func (p *page) knobPanel(workload string, list []setting) panel {
	now := list[0]
	pn := panel{Label: "Settings, " + workload}
	pn.addFact("Time as it is", report.Quantity(now.time, report.UnitTime))
	pn.addFact("Peak memory as it is", report.Quantity(now.memory, report.UnitPeakMemory))
	addTable(&pn, "nrlrl", []string{"Setting", "Time", "Interval", "Peak memory", "Outcome"}, list[1:], func(s setting) []link {
		figures := cells(s.row.Change(), words.Interval(s.row), report.Change(s.memory/now.memory), words.Fate(s.trial))
		return append([]link{p.SamplesLink(s.trial.Setting, s.trial.ID, s.row)}, figures...)
	})

	slices.SortStableFunc(list, func(a, b setting) int { return cmp.Compare(a.memory, b.memory) })
	ch := chart{
		Title: "Time against peak memory: lower and further left is better", YUnit: report.UnitTime, Floating: true,
		axis: axis{XLabel: "peak memory", XUnit: "B", X: column(list, func(s setting) float64 { return s.memory })},
	}
	kinds := []struct {
		label, style string
		verdict      report.Verdict
	}{
		{"as it is", "dots", ""}, {"faster", "dots", report.Better}, {"slower", "dots", report.Worse},
		{"the same", "rings", report.Same}, {"inconclusive", "rings", report.Inconclusive},
	}
	for _, kind := range kinds {
		if !slices.ContainsFunc(list, func(s setting) bool { return s.row.Verdict == kind.verdict }) {
			continue
		}
		ch.Series = append(ch.Series, series{kind.label, kind.style, colorOf(kind.verdict), column(list, func(s setting) float64 {
			if s.row.Verdict != kind.verdict {
				return gap
			}
			return s.time
		})})
	}
	for _, s := range list {
		ch.Labels = append(ch.Labels, s.trial.Setting)
	}
	pn.Charts = []chart{ch}
	return pn
}
