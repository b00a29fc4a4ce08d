package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	megabyte = 1 << 20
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
		pn := panel{Label: evidenceLabel(e)}
		pn.addFact("Length", seconds(t.Seconds))
		pn.addFact("Cores busy, on average", fmt.Sprintf("%.2f of %d", t.CoresBusy, t.Procs))
		pn.addFact("Work that ran alone", report.Percent(t.SerialShare))
		pn.addFact("Collections", report.Count(t.GCCycles))
		if t.GCCycles > 0 {
			pn.addFact("Collector's share", report.Percent(t.Collector.Share))
			pn.addFact("Longest pause", seconds(t.Collector.PauseMax))
		}
		if t.Timeline != nil && len(t.Timeline.Running) > 0 {
			pn.Charts, pn.Zooms = timelineCharts(t.Timeline, t.Procs), true
			pn.Note = fmt.Sprintf("The trace's events are merged into %s of %s.", report.Plural(len(t.Timeline.Running), "step"), seconds(t.Timeline.Step))
			p.omit("%s: %s", pn.Label, pn.Note)
		}
		p.addTraceTables(&pn, t)
		panels = append(panels, pn)
	}
	return panels
}

func timelineCharts(t *report.Timeline, procs int) []chart {
	const height = 120 // so that all five fit a screen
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
		{Title: "Goroutines held up", axis: time, YUnit: "goroutines", Height: height, Series: []series{
			{"waiting for a core", "area", "orange", padded(t.Runnable, n, 1)},
			{"in a system call", "dashed", "purple", padded(t.Syscall, n, 1)},
		}},
		// A service's idle goroutines outnumber the others so far that they need a scale of their own.
		{Title: "Goroutines blocked", axis: time, YUnit: "goroutines", Height: height, Series: []series{{"blocked", "line", "muted", padded(t.Blocked, n, 1)}}},
		{Title: "Heap", axis: time, YUnit: "B", Height: height, Series: []series{{"heap", "area", "green", heap(t.HeapMB)}, {"goal", "dashed", "muted", heap(t.GoalMB)}}},
		{Title: "Collections", axis: time, YUnit: "share", Height: 80, Series: []series{{"collecting", "area", "purple", padded(t.GC, n, 1)}}},
	}
}

func (p *page) collectorPanels() []panel {
	var panels []panel
	for _, e := range p.recordings("collector log", func(e report.Evidence) bool { return e.GCFacts != nil }) {
		cycles := e.Collections
		pn := panel{Label: evidenceLabel(e)}
		pn.addFact("Collections", report.Count(e.Cycles))
		pn.addFact("Peak heap", report.Quantity(e.PeakHeapMB*megabyte, "B"))
		pn.addFact("Live at the end", report.Quantity(e.LastLiveMB*megabyte, "B"))
		if !e.NoShares {
			pn.addFact("Collector's share", report.Percent(e.CollectorShare))
		}
		pn.addFact("Paused in all", seconds(e.STWTotalMS/1000))
		pn.addFact("Longest pause", seconds(e.STWMaxMS/1000))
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
			{"goal", "dashed", "orange", column(cycles, func(c report.GCCycle) float64 { return cmp.Or(c.GoalMB*megabyte, gap) })},
			{"live", "area", "green", column(cycles, func(c report.GCCycle) float64 { return c.LiveMB * megabyte })},
		}},
		{Title: "Pauses", axis: time, YUnit: "sec", Series: []series{
			{"stopped for", "dots", "purple", column(cycles, func(c report.GCCycle) float64 { return c.PauseMS / 1000 })},
		}},
	}
}
