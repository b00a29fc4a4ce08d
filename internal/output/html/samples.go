package html

import (
	"cmp"
	"slices"

	"github.com/pitstop/pitstop/internal/output/words"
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
		return p.panelLink(text, "samples", i)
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
		Facts: []fact{
			{"Verdict", string(c.Verdict), c.Verdict}, {"Medians", c.Movement(), ""}, {"Change", cmp.Or(c.Change(), "-"), c.Verdict},
			{"Interval", words.Interval(c), ""}, {"Taken from", words.Samples(c), ""},
		},
		Note:  c.Note,
		Zooms: true,
		Charts: []chart{{
			Title: "Every sample, in the order taken", axis: order, YUnit: c.Unit, Floating: true,
			Series: []series{{"old", "rings", "muted", padded(c.OldSamples, n, 1)}, {"new", "dots", colorOf(c.Verdict), padded(c.NewSamples, n, 1)}},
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

// colorOf keeps blue for what got better, and orange for what got worse.
func colorOf(v report.Verdict) string {
	switch v {
	case report.Better:
		return "blue"
	case report.Worse:
		return "orange"
	}
	return "ink"
}

// changeChart sets the interval among the changes that it was drawn from.
func changeChart(c report.Comparison, order axis) chart {
	n, color := len(order.X), colorOf(c.Verdict)
	ch := chart{Title: "Each pair's change, and the interval of their median", axis: order, YUnit: "ratio", Floating: true}
	before, after := padded(c.OldSamples, n, 1), padded(c.NewSamples, n, 1)
	if !c.Paired {
		ch.Title, before = "Each new sample against the old median, and the interval", level(n, c.Old)
	}
	ch.Series = []series{
		{"change", "dots", color, tabulate(n, func(i int) float64 { return after[i] / before[i] })},
		{"median", "line", color, level(n, *c.Ratio)},
	}
	if c.Low != nil && c.High != nil {
		ch.Series = append(ch.Series, series{"high", "band", color, level(n, *c.High)}, series{"low", "band", color, level(n, *c.Low)})
	}
	// Far from a large change, this line would only squeeze the noise out of sight.
	if 0.75 < *c.Ratio && *c.Ratio < 1.33 || c.Verdict == report.Inconclusive {
		ch.Series = append(ch.Series, series{"no change", "dashed", "muted", level(n, 1)})
	}
	return ch
}
