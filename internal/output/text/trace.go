package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

func traceRow(source string, t *report.TraceFacts) []any {
	goroutines := 0
	for _, site := range t.Sites {
		if !site.Runtime {
			goroutines += site.Count
		}
	}
	return []any{source, fmt.Sprintf("%.1f of %d", t.CoresBusy, t.Procs), report.Percent(t.SerialShare), report.Count(goroutines), report.Count(t.GCCycles)}
}

func (p *printer) trace(source string, t *report.TraceFacts) {
	p.section(fmt.Sprintf("Trace of %s: %s, in the Go %s format", source, seconds(t.Seconds), t.Format))
	rows := [][]any{{p.paint(dim, "cores"), fmt.Sprintf("%.1f of %d busy  %s", t.CoresBusy, t.Procs, busyOverTime(t))}}
	const beyondAnyMachine = 100
	if t.SpeedupLimit > 0 && t.SpeedupLimit < beyondAnyMachine {
		rows = append(rows, []any{p.paint(dim, "serial"),
			fmt.Sprintf("%s of the work ran alone, so more cores could make it at most %.2fx as fast", report.Percent(t.SerialShare), t.SpeedupLimit)})
	}
	if c := t.Collector; t.GCCycles > 0 {
		rows = append(rows, []any{p.paint(dim, "collector"), fmt.Sprintf("%s, %s of the running time; pauses %s in all and %s at most; assists %s",
			report.Plural(t.GCCycles, "cycle"), report.Percent(c.Share), seconds(c.PauseTotal), seconds(c.PauseMax), seconds(c.Assists))})
	}
	p.table("ll", rows)
	sites, noteRest := firstRows(p, slices.DeleteFunc(slices.Clone(t.Sites), func(s report.StartSite) bool { return s.Runtime }))
	p.startSites(sites)
	noteRest()
	p.waits(sites)
	p.spans(t.Spans)
}

// busyOverTime draws the busy cores, from the start of the trace to its end.
func busyOverTime(t *report.TraceFacts) string {
	if t.Timeline == nil || t.Procs == 0 {
		return ""
	}
	const columns = 48
	bars, running := []rune("▁▂▃▄▅▆▇█"), t.Timeline.Running
	var line strings.Builder
	for steps := range slices.Chunk(running, len(running)/columns+1) {
		sum := 0.0
		for _, cores := range steps {
			sum += cores
		}
		line.WriteRune(bars[max(0, min(len(bars)-1, int(sum/float64(len(steps)*t.Procs)*float64(len(bars)))))])
	}
	return line.String()
}

func (p *printer) startSites(sites []report.StartSite) {
	p.section("")
	rows := [][]any{p.heading("goroutines", "running", "runnable", "blocked", "syscall", "function", "")}
	for _, s := range sites {
		creator := ""
		if s.Creator != "" {
			creator = "started by " + stacks.ShortWhere(s.Creator)
		}
		rows = append(rows, []any{report.Count(s.Count), seconds(s.Running), seconds(s.Runnable), seconds(s.Blocked), seconds(s.Syscall), stacks.ShortWhere(s.Function), p.paint(dim, creator)})
	}
	p.table("rrrrrll", rows)
}

func (p *printer) waits(sites []report.StartSite) {
	rows := [][]any{p.heading("waits", "for", "on", "at", "")}
	for _, s := range sites {
		for i, w := range s.Waits {
			if i > 0 && !p.style.Verbose {
				break
			}
			waker := ""
			if w.WokenBy != "" {
				waker = "woken by " + stacks.ShortWhere(w.WokenBy)
			}
			rows = append(rows, []any{report.Count(w.Count), seconds(w.Seconds), w.Reason, stacks.ShortWhere(w.At), p.paint(dim, waker)})
		}
	}
	if len(rows) > 1 {
		p.section("")
		p.table("rrlll", rows)
	}
}

func (p *printer) spans(all []report.Span) {
	if len(all) == 0 {
		return
	}
	spans, noteRest := firstRows(p, all)
	rows := [][]any{p.heading("count", "total", "longest", "kind", "name")}
	for _, s := range spans {
		rows = append(rows, []any{report.Count(s.Count), seconds(s.Seconds), seconds(s.Longest), s.Kind, s.Name})
	}
	p.section("")
	p.table("rrrll", rows)
	noteRest()
}
