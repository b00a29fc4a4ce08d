package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	megabyte = 1 << 20
	// maxSites bounds the table of where goroutines began.
	maxSites = 50
	// maxRecordings bounds the traces, and the collector logs, that one page charts.
	maxRecordings = 24
)

func seconds(s float64) string { return report.Quantity(s, "sec") }

// recordings returns the evidence that has some facts.
func (p *page) recordings(noun string, has func(report.Evidence) bool) []report.Evidence {
	found := slices.DeleteFunc(slices.Clone(p.Evidence), func(e report.Evidence) bool { return !has(e) })
	if len(found) > maxRecordings {
		p.omit("The page charts the first %d of %s.", maxRecordings, report.Plural(len(found), noun))
	}
	return found[:min(len(found), maxRecordings)]
}

func evidenceLabel(e report.Evidence) string { return strings.TrimSuffix(e.Source+", "+e.Side, ", ") }

func (p *page) tracePanels() []panel {
	var panels []panel
	for _, e := range p.recordings("trace", func(e report.Evidence) bool { return e.TraceFacts != nil }) {
		t := e.TraceFacts
		pn := panel{Label: evidenceLabel(e), Facts: [][2]string{
			{"Length", seconds(t.Seconds)},
			{"Cores busy, on average", fmt.Sprintf("%.2f of %d", t.CoresBusy, t.Procs)},
			{"Collections", report.Count(t.GCCycles)},
		}}
		if t.Timeline != nil && len(t.Timeline.Running) > 0 {
			pn.Charts, pn.Zooms = timelineCharts(t.Timeline, t.Procs), true
			pn.Note = fmt.Sprintf("The trace's events are merged into %s of %s.", report.Plural(len(t.Timeline.Running), "step"), seconds(t.Timeline.Step))
			p.omit("%s: %s", pn.Label, pn.Note)
		}
		if len(t.Sites) > 0 {
			pn.Table = [][]string{{"Goroutines of", "Count", "Running", "Waiting for a core", "Blocked", "In system calls"}}
		}
		for _, s := range t.Sites[:min(len(t.Sites), maxSites)] {
			pn.Table = append(pn.Table, []string{s.Function, report.Count(s.Count), seconds(s.Running), seconds(s.Runnable), seconds(s.Blocked), seconds(s.Syscall)})
		}
		panels = append(panels, pn)
	}
	return panels
}

func timelineCharts(t *report.Timeline, procs int) []chart {
	const height = 150 // so that all four fit a screen
	n := len(t.Running)
	time := axis{XLabel: "at", XUnit: "sec", X: tabulate(n, func(i int) float64 { return float64(i) * t.Step })}
	// A heap of 0 stands for the time before the trace first tells its size.
	heap := func(mb []float64) numbers {
		values := padded(mb, n, megabyte)
		for i := 0; i < n && values[i] == 0; i++ {
			values[i] = gap
		}
		return values
	}
	return []chart{
		{Title: "Cores busy", axis: time, YUnit: "cores", Height: height, Series: []series{
			{"running", "area", "blue", t.Running},
			{"GOMAXPROCS", "dashed", "muted", level(n, float64(procs))},
		}},
		{Title: "Goroutines that are not running", axis: time, YUnit: "goroutines", Height: height, Series: []series{
			{"waiting for a core", "area", "orange", padded(t.Runnable, n, 1)},
			{"blocked", "line", "muted", padded(t.Blocked, n, 1)},
			{"in a system call", "dashed", "purple", padded(t.Syscall, n, 1)},
		}},
		{Title: "Heap", axis: time, YUnit: "B", Height: height, Series: []series{{"heap", "area", "green", heap(t.HeapMB)}, {"goal", "dashed", "muted", heap(t.GoalMB)}}},
		{Title: "Collections", axis: time, YUnit: "share", Height: 80, Series: []series{{"collecting", "area", "purple", padded(t.GC, n, 1)}}},
	}
}

func (p *page) collectorPanels() []panel {
	var panels []panel
	for _, e := range p.recordings("collector log", func(e report.Evidence) bool { return e.GCFacts != nil }) {
		cycles := e.Collections
		pn := panel{Label: evidenceLabel(e), Facts: [][2]string{
			{"Collections", report.Count(e.Cycles)},
			{"Peak heap", report.Quantity(e.PeakHeapMB*megabyte, "B")},
			{"Live at the end", report.Quantity(e.LastLiveMB*megabyte, "B")},
			{"Paused in all", seconds(e.STWTotalMS / 1000)},
		}}
		if len(cycles) > 0 {
			pn.Charts, pn.Zooms = cycleCharts(cycles), true
		}
		if 0 < len(cycles) && len(cycles) < e.Cycles {
			pn.Note = fmt.Sprintf("The %s collections are thinned to %s.", report.Count(e.Cycles), report.Count(len(cycles)))
			p.omit("%s: %s", pn.Label, pn.Note)
		}
		panels = append(panels, pn)
	}
	return panels
}

func cycleCharts(cycles []report.GCCycle) []chart {
	time := axis{XLabel: "at", XUnit: "sec", X: column(cycles, func(c report.GCCycle) float64 { return c.At })}
	if time.X[0] == time.X[len(cycles)-1] || !slices.IsSorted(time.X) {
		time = axis{XLabel: "collection", XUnit: "count", X: ordinals(len(cycles))}
	}
	return []chart{
		{Title: "Heap against its goal", axis: time, YUnit: "B", Series: []series{
			{"heap at the end", "curve", "blue", column(cycles, func(c report.GCCycle) float64 { return c.HeapMB * megabyte })},
			{"goal", "dashed", "orange", column(cycles, func(c report.GCCycle) float64 { return c.GoalMB * megabyte })},
			{"live", "area", "green", column(cycles, func(c report.GCCycle) float64 { return c.LiveMB * megabyte })},
		}},
		{Title: "Pauses", axis: time, YUnit: "sec", Series: []series{
			{"stopped for", "dots", "purple", column(cycles, func(c report.GCCycle) float64 { return c.PauseMS / 1000 })},
		}},
	}
}

func (p *page) loadPanels() []panel {
	var panels []panel
	for _, e := range p.recordings("load", func(e report.Evidence) bool { return e.LoadFacts != nil }) {
		pn := panel{Label: evidenceLabel(e), Facts: [][2]string{
			{"Requests", report.Count(e.Requests)},
			{"Errors", report.Count(e.Errors)},
			{"Requests a second", report.Quantity(e.Throughput, "count")},
		}}
		if len(e.Latency) > 0 {
			ch := chart{Title: "Latency, by percentile", YUnit: "sec", axis: axis{XLabel: "percentile", X: ordinals(len(e.Latency))}}
			ch.Series = []series{{"latency", "bars", "blue", column(e.Latency, func(at report.Percentile) float64 { return at.Seconds })}}
			pn.Table = [][]string{{"Percentile", "Latency"}}
			for _, at := range e.Latency {
				name := fmt.Sprintf("p%g", at.Percent)
				if at.Percent == 100 {
					name = "max"
				}
				ch.Ticks, pn.Table = append(ch.Ticks, name), append(pn.Table, []string{name, seconds(at.Seconds)})
			}
			pn.Charts = []chart{ch}
		}
		panels = append(panels, pn)
	}
	return panels
}
