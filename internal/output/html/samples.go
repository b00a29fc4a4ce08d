package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
)

// maxSamples bounds the samples that one page charts.
const maxSamples = 200_000

// samplePanels charts the run's comparisons, then each trial's.
func (p *page) samplePanels() []panel {
	var panels []panel
	room, left := maxSamples, 0
	add := func(prefix string, comparisons []report.Comparison) {
		for _, table := range report.Tables(comparisons) {
			for i, c := range table.Rows {
				// A panel costs about as much as this many samples.
				const overhead = 80
				n := len(c.OldSamples) + len(c.NewSamples)
				switch {
				case n == 0:
				case n+overhead > room:
					left++
				default:
					room -= n + overhead
					p.samplePanel[sampleKey{prefix, c.Pkg, c.Name, c.Procs, c.Unit}] = len(panels)
					panels = append(panels, samplePanel(prefix+table.Names[i]+", "+table.Title, c))
				}
			}
		}
	}
	add("", p.Comparisons)
	for _, t := range p.Trials {
		add(trialPrefix(t.ID), t.Comparisons)
	}
	if left > 0 {
		p.omit("The page does not chart the samples of %s; report.json has them.", report.Plural(left, "row"))
	}
	return panels
}

type sampleKey struct {
	prefix, pkg, name string
	procs             int
	unit              string
}

func trialPrefix(id string) string {
	if id == "" {
		return ""
	}
	return "trial " + id + ": "
}

// SamplesLink links to the chart of a row of a trial, or with no trial of the whole run.
func (p *page) SamplesLink(text, trial string, c report.Comparison) link {
	if i, charted := p.samplePanel[sampleKey{trialPrefix(trial), c.Pkg, c.Name, c.Procs, c.Unit}]; charted {
		return link{text, fmt.Sprint("#samples?panel=", i)}
	}
	return link{Text: text}
}

func samplePanel(label string, c report.Comparison) panel {
	n := max(len(c.OldSamples), len(c.NewSamples))
	order := axis{XLabel: "run", XUnit: "count", X: ordinals(n)}
	if c.Paired {
		order.XLabel = "pair"
	}
	pn := panel{
		Label: label,
		Facts: [][2]string{{"Verdict", string(c.Verdict)}, {"Medians", c.Movement()}, {"Change", cmp.Or(c.Change(), "-")}, {"Interval", spread(c)}},
		Note:  c.Note,
		Zooms: true,
		Charts: []chart{{
			Title: "Every sample, in the order taken", axis: order, YUnit: c.Unit, Floating: true,
			Series: []series{{"old", "rings", "muted", padded(c.OldSamples, n, 1)}, {"new", "dots", "blue", padded(c.NewSamples, n, 1)}},
		}},
	}
	if all := slices.Concat(c.OldSamples, c.NewSamples); slices.Min(all) > 0 && slices.Max(all) > 5*slices.Min(all) {
		pn.Charts[0].Title, pn.Charts[0].Log = pn.Charts[0].Title+", on a logarithmic scale", true
	}
	if c.Ratio != nil {
		pn.Charts = append(pn.Charts, changeChart(c, order))
	}
	return pn
}

// changeChart sets the interval among the changes that it was drawn from.
func changeChart(c report.Comparison, order axis) chart {
	n := len(order.X)
	ch := chart{Title: "Each pair's change, and the interval of their median", axis: order, YUnit: "ratio", Floating: true}
	before, after := padded(c.OldSamples, n, 1), padded(c.NewSamples, n, 1)
	if !c.Paired {
		ch.Title, before = "Each new sample against the old median, and the interval", level(n, c.Old)
	}
	ch.Series = []series{
		{"change", "dots", "blue", tabulate(n, func(i int) float64 { return after[i] / before[i] })},
		{"median", "line", "blue", level(n, *c.Ratio)},
	}
	if c.Low != nil && c.High != nil {
		ch.Series = append(ch.Series, series{"high", "band", "blue", level(n, *c.High)}, series{"low", "band", "blue", level(n, *c.Low)})
	}
	// Far from a large change, this line would only squeeze the noise out of sight.
	if 0.75 < *c.Ratio && *c.Ratio < 1.33 || c.Verdict == report.Inconclusive {
		ch.Series = append(ch.Series, series{"no change", "dashed", "muted", level(n, 1)})
	}
	return ch
}

// knobPanels sets each setting's time against its peak memory, for each workload that has both.
func (p *page) knobPanels() []panel {
	type point struct {
		label, outcome string
		time, memory   float64
	}
	var workloads []string
	points := map[string][]point{}
	for _, t := range p.Trials {
		for _, time := range t.Comparisons {
			i := slices.IndexFunc(t.Comparisons, func(c report.Comparison) bool { return c.Unit == report.UnitPeakMemory && c.Name == time.Name })
			hasBoth := i >= 0 && time.Ratio != nil && t.Comparisons[i].Ratio != nil
			if t.Setting == "" || time.Unit != report.UnitTime || !hasBoth {
				continue
			}
			memory := t.Comparisons[i]
			if points[time.Name] == nil {
				workloads, points[time.Name] = append(workloads, time.Name), []point{{"as it is", "", time.Old, memory.Old}}
			}
			// Each trial has a baseline of its own, so only ratios can share a chart.
			now := points[time.Name][0]
			points[time.Name] = append(points[time.Name], point{t.Setting, string(t.Outcome), now.time * *time.Ratio, now.memory * *memory.Ratio})
		}
	}
	var panels []panel
	for _, name := range workloads {
		list, now := points[name], points[name][0]
		pn := panel{
			Label: "Settings, " + name,
			Facts: [][2]string{{"Time as it is", report.Quantity(now.time, report.UnitTime)}, {"Peak memory as it is", report.Quantity(now.memory, report.UnitPeakMemory)}},
		}
		addTable(&pn, "nrrl", []string{"Setting", "Time", "Peak memory", "Outcome"}, list[1:], func(pt point) []string {
			return []string{pt.label, report.Change(pt.time / now.time), report.Change(pt.memory / now.memory), pt.outcome}
		})
		slices.SortStableFunc(list, func(a, b point) int { return cmp.Compare(a.memory, b.memory) })
		times := func(inconclusive bool) numbers {
			return column(list, func(pt point) float64 {
				if (pt.outcome == string(report.Undecided)) != inconclusive {
					return gap
				}
				return pt.time
			})
		}
		ch := chart{
			Title: "Time against peak memory: lower and further left is better", YUnit: report.UnitTime, Floating: true,
			axis:   axis{XLabel: "peak memory", XUnit: "B", X: column(list, func(pt point) float64 { return pt.memory })},
			Series: []series{{"decided", "dots", "blue", times(false)}, {"inconclusive", "rings", "muted", times(true)}},
		}
		for _, pt := range list {
			ch.Labels = append(ch.Labels, pt.label)
		}
		pn.Charts = []chart{ch}
		panels = append(panels, pn)
	}
	return panels
}

func (p *page) scalingPanels() []panel {
	var panels []panel
	for _, s := range p.Scaling {
		if len(s.Points) == 0 {
			continue
		}
		points := slices.SortedFunc(slices.Values(s.Points), func(a, b report.ScalePoint) int { return cmp.Compare(a.Procs, b.Procs) })
		first, last := s.Points[0], points[len(points)-1]
		pn := panel{
			Label: s.Name,
			Facts: [][2]string{{"Speed-up on " + report.Plural(last.Procs, "processor"), fmt.Sprintf("%.2f×", last.Speedup)}},
			Charts: []chart{{
				Title: "Speed-up as processors are added", YUnit: "times",
				axis: axis{XLabel: "GOMAXPROCS", XUnit: "count", X: column(points, func(pt report.ScalePoint) float64 { return float64(pt.Procs) })},
				Series: []series{
					{"measured", "curve", "blue", column(points, func(pt report.ScalePoint) float64 { return pt.Speedup })},
					{"ideal", "dashed", "muted", column(points, func(pt report.ScalePoint) float64 { return float64(pt.Procs) / float64(first.Procs) })},
				},
			}},
		}
		if s.Serial != nil {
			pn.Facts = append(pn.Facts, [2]string{"Serial share, by Amdahl's law", report.Percent(*s.Serial)})
		}
		addTable(&pn, "lrr", []string{"GOMAXPROCS", "Time", "Speed-up"}, points, func(pt report.ScalePoint) []string {
			return []string{report.Count(pt.Procs), report.Quantity(pt.Seconds, report.UnitTime), fmt.Sprintf("%.2f×", pt.Speedup)}
		})
		panels = append(panels, pn)
	}
	return panels
}
