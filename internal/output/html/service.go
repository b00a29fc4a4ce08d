package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

func (p *page) servicePanels() []panel {
	var panels []panel
	for _, e := range p.recordings("service", func(e report.Evidence) bool { return e.ServiceFacts != nil }) {
		pn := panel{Label: evidenceLabel(e)}
		c := cmp.Or(e.PerRequest, &report.RequestCost{})
		if c.CPUSeconds > 0 {
			pn.addFact("CPU a request", seconds(c.CPUSeconds))
		}
		if c.Bytes > 0 {
			pn.addFact("Bytes a request", report.Quantity(c.Bytes, "B"))
			pn.addFact("Allocations a request", report.Quantity(c.Allocs, "count"))
		}
		if len(e.Off) > 0 {
			pn.Note = "The service has these profiles turned off: " + strings.Join(e.Off, ", ") + "."
		}
		pn.addGrowth(e.Snapshots, "Goroutines", "count", "orange", func(s report.Snapshot) int64 { return int64(s.Goroutines) })
		pn.addGrowth(e.Snapshots, "Live heap", "B", "green", func(s report.Snapshot) int64 { return s.HeapBytes })
		pn.addGrowth(e.Snapshots, "Threads", "count", "purple", func(s report.Snapshot) int64 { return int64(s.Threads) })
		if len(pn.Facts) > 0 {
			panels = append(panels, pn)
		}
	}
	return panels
}

// addGrowth charts one figure of the snapshots that have it.
func (pn *panel) addGrowth(all []report.Snapshot, title, unit, color string, figure func(report.Snapshot) int64) {
	served := slices.DeleteFunc(slices.Clone(all), func(s report.Snapshot) bool { return figure(s) == 0 })
	if len(served) == 0 {
		return
	}
	values := column(served, func(s report.Snapshot) float64 { return float64(figure(s)) })
	pn.addFact(title, report.Quantity(values[0], unit)+" → "+report.Quantity(values[len(values)-1], unit))
	pn.Charts = append(pn.Charts, chart{
		Title: title, YUnit: unit, Height: 170, Series: []series{{strings.ToLower(title), "curve", color, values}},
		axis: axis{XLabel: "at", XUnit: "sec", X: column(served, func(s report.Snapshot) float64 { return s.At })},
	})
}
