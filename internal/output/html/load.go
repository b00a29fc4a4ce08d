package html

import (
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

func (p *page) loadPanels() []panel {
	var panels []panel
	for _, load := range firstOf(p, words.Loads(p.Report), maxRecordings, "load") {
		pn := panel{Label: load.Source, Note: load.Caveat(), Alarm: load.Failures()}
		for _, figure := range load.Figures() {
			pn.Facts = append(pn.Facts, fact{figure.Name, figure.Value, figure.Tone})
		}
		if len(load.Sides[0].Latency) > 0 {
			pn.Charts = []chart{latencyChart(load)}
		}
		addOutcomes(&pn, load)
		panels = append(panels, pn)
	}
	return panels
}

func latencyChart(load words.Load) chart {
	percentiles := load.Sides[0].Latency
	ch := chart{Title: "Latency, by percentile", YUnit: "sec", axis: axis{XLabel: "percentile", X: ordinals(len(percentiles))}}
	for _, at := range percentiles {
		ch.Ticks = append(ch.Ticks, at.Name())
	}
	latencies := func(side report.Evidence) numbers {
		return padded(column(side.Latency, func(at report.Percentile) float64 { return at.Seconds }), len(percentiles), 1)
	}
	// No percentile has a verdict here, so none takes the colour of one.
	if len(load.Sides) == 1 {
		ch.Series = []series{{"latency", "bars", "purple", latencies(load.Sides[0])}}
	} else {
		ch.Series = []series{{"old", "dashed", "muted", latencies(load.Sides[0])}, {"new", "curve", "purple", latencies(load.Sides[1])}}
	}
	return ch
}

func addOutcomes(pn *panel, load words.Load) {
	heading, align := []string{"Outcome", "Requests"}, "lr"
	if len(load.Sides) > 1 {
		heading, align = []string{"Outcome", "Old", "New"}, "lrr"
	}
	all := map[string]int64{}
	for _, side := range load.Sides {
		maps.Copy(all, side.Outcomes)
	}
	addTable(pn, align, heading, slices.Sorted(maps.Keys(all)), func(outcome string) []link {
		row := []string{outcome}
		for _, side := range load.Sides {
			row = append(row, report.Count(side.Outcomes[outcome]))
		}
		return cells(row...)
	})
}
