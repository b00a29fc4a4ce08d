package html

import (
	"cmp"
	"slices"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// This file makes a trace's tables: where goroutines began, and where they blocked.

func (p *page) addTraceTables(pn *panel, t *report.TraceFacts) {
	heading := []string{"Goroutines of", "Started at", "Count", "Running", "Waiting for a core", "Blocked", "In system calls"}
	addTable(pn, "nnrrrrr", heading, programSites(t), func(s report.StartSite) []link {
		figures := cells(report.Count(s.Count), seconds(s.Running), seconds(s.Runnable), seconds(s.Blocked), seconds(s.Syscall))
		return append([]link{p.tracedLink(t, s.Function), p.tracedLink(t, s.Creator)}, figures...)
	})
	addTable(pn, "nlrrn", []string{"Blocked at", "On", "Times", "For", "Woken by"}, programWaits(t), func(w report.WaitLine) []link {
		figures := cells(w.Reason, report.Count(w.Count), seconds(w.Seconds))
		return slices.Concat([]link{p.tracedLink(t, w.At)}, figures, []link{p.tracedLink(t, w.WokenBy)})
	})
	addTable(pn, "nlrrr", []string{"Task or region", "Kind", "Count", "In all", "Longest"}, t.Spans, func(s report.Span) []link {
		return cells(s.Name, s.Kind, report.Count(s.Count), seconds(s.Seconds), seconds(s.Longest))
	})
}

// tracedLink links a function or a line that a trace names, if it is the user's.
func (p *page) tracedLink(t *report.TraceFacts, name string) link {
	place := t.Places[name]
	return link{stacks.ShortWhere(name), p.Link(place.File, place.Line).Address}
}

// programSites returns the program's goroutines, with one row for each function and line that
// started it. Those that the trace did not see start join the first row of their function.
func programSites(t *report.TraceFacts) []report.StartSite {
	var rows []report.StartSite
	for _, s := range t.Sites {
		if s.Runtime {
			continue
		}
		i := slices.IndexFunc(rows, func(row report.StartSite) bool {
			sameStart := row.Creator == s.Creator || row.Creator == "" || s.Creator == ""
			return row.Function == s.Function && sameStart
		})
		if i < 0 {
			rows = append(rows, s)
			continue
		}
		row := &rows[i]
		row.Creator = cmp.Or(row.Creator, s.Creator)
		row.Count += s.Count
		row.Running += s.Running
		row.Runnable += s.Runnable
		row.Blocked += s.Blocked
		row.Syscall += s.Syscall
	}
	slices.SortStableFunc(rows, func(a, b report.StartSite) int { return cmp.Compare(b.Running, a.Running) })
	return rows
}

// programWaits returns one row for each line at which the program blocked, with the reason and the waker of its longest waits.
func programWaits(t *report.TraceFacts) []report.WaitLine {
	longestFirst := func(a, b report.WaitLine) int { return cmp.Compare(b.Seconds, a.Seconds) }
	var all, rows []report.WaitLine
	for _, s := range t.Sites {
		if !s.Runtime {
			all = append(all, s.Waits...)
		}
	}
	slices.SortStableFunc(all, longestFirst)
	for _, w := range all {
		i := slices.IndexFunc(rows, func(row report.WaitLine) bool { return row.At == w.At })
		if i < 0 {
			rows = append(rows, w)
			continue
		}
		rows[i].Count += w.Count
		rows[i].Seconds += w.Seconds
		rows[i].WokenBy = cmp.Or(rows[i].WokenBy, w.WokenBy)
	}
	slices.SortStableFunc(rows, longestFirst)
	return rows
}
