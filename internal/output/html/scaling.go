package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
)

func (p *page) scalingPanels() []panel {
	var panels []panel
	for _, s := range p.Scaling {
		if len(s.Points) > 0 {
			panels = append(panels, scalingPanel(s))
		}
	}
	return panels
}

func scalingPanel(s report.Scaling) panel {
	points := slices.SortedFunc(slices.Values(s.Points), func(a, b report.ScalePoint) int { return cmp.Compare(a.Procs, b.Procs) })
	first, last := s.Points[0], points[len(points)-1]
	speedup, color := fact{Name: "Speed-up on " + report.Plural(last.Procs, "processor"), Value: factor(last.Speedup)}, "blue"
	if last.Speedup < 1 {
		speedup.Tone, color = report.Worse, colorOf(report.Worse)
	}
	pn := panel{
		Label: s.Name,
		Facts: []fact{speedup},
		Charts: []chart{{
			Title: "Speed-up as processors are added", YUnit: "times",
			axis: axis{XLabel: "GOMAXPROCS", XUnit: "count", X: column(points, func(pt report.ScalePoint) float64 { return float64(pt.Procs) })},
			Series: []series{
				{"measured", "curve", color, column(points, func(pt report.ScalePoint) float64 { return pt.Speedup })},
				{"ideal", "dashed", "muted", column(points, func(pt report.ScalePoint) float64 { return float64(pt.Procs) / float64(first.Procs) })},
			},
		}},
	}
	if s.Serial != nil {
		pn.addFact("Serial share, by Amdahl's law", report.Percent(*s.Serial))
	}
	addTable(&pn, "lrr", []string{"GOMAXPROCS", "Time", "Speed-up"}, points, func(pt report.ScalePoint) []link {
		return cells(report.Count(pt.Procs), report.Quantity(pt.Seconds, report.UnitTime), factor(pt.Speedup))
	})
	return pn
}

func factor(times float64) string { return fmt.Sprintf("%.2f×", times) }
