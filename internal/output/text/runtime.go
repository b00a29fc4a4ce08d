package text

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// shownRows is how many groups, start sites or spans are printed without -v.
const shownRows = 6

// runtime prints the evidence that is not a profile.
func (p *printer) runtime() {
	const crowd = 5 // a service's goroutines are worth a table if so many stand at one line
	onlyCrowds := p.isService() && !p.style.Verbose
	p.loads()
	p.services()
	var brief [][]any
	for _, e := range p.r.Evidence {
		switch {
		case e.GCFacts != nil:
			p.collections(e.Source, e.GCFacts)
		case e.GoroutineFacts != nil && onlyCrowds && e.LargestGroup < crowd:
		case e.GoroutineFacts != nil:
			p.goroutines(e.Source, e.GoroutineFacts)
		case e.TraceFacts != nil && e.Recorded && !p.style.Verbose:
			brief = append(brief, traceRow(e.Source, e.TraceFacts))
		case e.TraceFacts != nil:
			p.trace(e.Source, e.TraceFacts)
		}
	}
	if len(brief) > 0 {
		p.section("Traces (-v lists their goroutines)")
		p.table("lrrrr", slices.Insert(brief, 0, p.heading("of", "cores busy", "serial", "goroutines", "collections")))
	}
}

func seconds(s float64) string { return report.Quantity(s, "sec") }

func megabytes(mb float64) string { return report.Quantity(mb, "") + " MB" }

// firstRows returns the rows to print, and a function that says how many were left out.
func firstRows[T any](p *printer, all []T) (shown []T, noteRest func()) {
	if p.style.Verbose || len(all) <= shownRows {
		return all, func() {}
	}
	return all[:shownRows], func() {
		p.line("  %s", p.paint(dim, fmt.Sprintf("and %d more; -v lists them", len(all)-shownRows)))
	}
}

func (p *printer) collections(source string, log *report.GCFacts) {
	p.section("Collections in " + source)
	cycles := fmt.Sprintf("%s, %s forced", report.Count(log.Cycles), report.Count(log.Forced))
	if log.LogSeconds > 0 {
		cycles += ", over " + seconds(log.LogSeconds)
	}
	if log.Processes > 1 {
		cycles += fmt.Sprintf(", in %d processes", log.Processes)
	}
	rows := [][]any{
		{p.paint(dim, "cycles"), cycles},
		{p.paint(dim, "heap"), fmt.Sprintf("%s at its peak, %s live at the end", megabytes(log.PeakHeapMB), megabytes(log.LastLiveMB))},
		{p.paint(dim, "pauses"), fmt.Sprintf("%s in all, %s at most in a cycle", seconds(log.STWTotalMS/1000), seconds(log.STWMaxMS/1000))},
	}
	if !log.NoShares {
		rows = append(rows, []any{p.paint(dim, "CPU"), fmt.Sprintf("%s of all cores; assists are %s of that", report.Percent(log.CollectorShare), report.Percent(log.AssistShare))})
	}
	p.table("ll", rows)
}

func (p *printer) goroutines(source string, dump *report.GoroutineFacts) {
	p.section(fmt.Sprintf("%s in %s, by stack", report.Plural(dump.Goroutines, "goroutine"), source))
	groups, noteRest := firstRows(p, dump.Groups)
	rows := [][]any{p.heading("count", "state", "at", "")}
	for _, g := range groups {
		state, creator := cmp.Or(g.State, "-"), ""
		if g.WaitMinutes > 0 {
			state += fmt.Sprintf(", up to %d min", g.WaitMinutes)
		}
		if g.Creator != "" {
			creator = "started by " + stacks.ShortWhere(g.Creator)
		}
		at := cmp.Or(g.Function, "(no stack)")
		if g.File != "" {
			at = stacks.ShortWhere(fmt.Sprintf("%s (%s:%d)", g.Function, g.File, g.Line))
		}
		rows = append(rows, []any{report.Count(g.Count), state, at, p.paint(dim, creator)})
	}
	p.table("rlll", rows)
	noteRest()
}
