package markdown

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

func rowTable(rows []words.Row) section {
	heading := []string{"workload", "measure", "old", "new", "change", "verdict", "interval"}
	return tableOf("llrrrll", heading, rows, func(row words.Row) []string {
		verdict := escape(string(row.Verdict))
		if row.Moved() {
			verdict = bold(string(row.Verdict))
		}
		return []string{code(row.Label), escape(row.Measure), row.OldText(), row.NewText(), row.Change(), verdict, escape(words.Explained(row.Comparison))}
	})
}

func shiftTable(title string, shifts []words.Culprit) section {
	return tableOf("lll", []string{title, "source", "what moved"}, shifts, func(c words.Culprit) []string {
		line := code(c.FileLine())
		if c.Side == "old" {
			line += " (old)"
		}
		var moves []string
		for _, s := range c.Shifts {
			moves = append(moves, strings.TrimSuffix(s.Describe()+" in "+s.Workload, " in "))
		}
		return []string{line, code(c.Code), escape(strings.Join(moves, "; "))}
	})
}

func gateTable(gates []report.Gate) section {
	return tableOf("lll", []string{"gate", "status", "detail"}, gates, func(g report.Gate) []string {
		return []string{escape(g.Gate), escape(words.Status(g)), escape(g.Detail)}
	})
}

func (d *document) uncompared(funcs []report.Uncompared) {
	const few = 10
	table := tableOf("lll", []string{"not compared", "line", "why not"}, funcs, func(u report.Uncompared) []string {
		return []string{code(u.Func), code(report.Place{File: u.File, Line: u.Line}.FileLine()), prose(u.Reason)}
	})
	if len(funcs) > few {
		table = table.foldedUnder(report.Plural(len(funcs), "changed function") + " that no comparison covered")
	}
	d.add(table)
}

func (d *document) loads(r *report.Report) {
	var blocks []string
	for _, load := range words.Loads(r) {
		var figures []string
		for _, f := range load.Figures() {
			figures = append(figures, f.Name+": "+f.Value)
		}
		facts := escape(strings.Join(figures, "; ") + ". " + load.Caveat())
		blocks = append(blocks, "Load on "+code(load.Source)+". "+facts, bold(load.Failures()))
	}
	d.blocks("", blocks...)
}

func findingTable(findings []report.Finding) section {
	return tableOf("lll", []string{"line", "finding", "remedy"}, findings, func(f report.Finding) []string {
		return []string{code(f.Position()), prose(f.Message) + " " + code(f.Cause), prose(f.Remedy)}
	})
}

func hotspotTable(hotspots []report.Hotspot) section {
	const most = 10
	measured := slices.DeleteFunc(slices.Clone(hotspots), func(h report.Hotspot) bool { return h.Share == nil })
	return tableOf("llll", []string{"hotspot", "line", "own cost", "in"}, measured[:min(len(measured), most)], func(h report.Hotspot) []string {
		return []string{code(h.Func), code(h.FileLine()), escape(report.OfTotal(h.Cost)), code(h.Workload)}
	})
}

func (d *document) calls(calls *report.Calls) {
	if calls == nil {
		return
	}
	heading := []string{"workload", "function", "calls in one operation", "of those seen", "made by"}
	d.add(tableOf("llrrl", heading, calls.Measured, func(c report.MeasuredCalls) []string {
		return []string{code(c.Name), code(c.Func), report.Count(c.Count), report.Count(c.Seen), escape(report.Some(c.Tests))}
	}).foldedUnder("The recorded calls that were measured"))
	d.add(tableOf("lrl", []string{"function", "calls", "why not"}, calls.LeftOut, func(c report.LeftOutCalls) []string {
		return []string{code(c.Func), report.Count(c.Count), escape(c.Reason)}
	}).foldedUnder("Calls that were not measured"))
}

func (d *document) production(p *report.Production) {
	if p == nil {
		return
	}
	d.add(tableOf("llr", []string{"function", "line", "share"}, p.Unreached, func(u report.Unreached) []string {
		return []string{code(u.Func), code(u.FileLine()), report.Percent(u.Share)}
	}).foldedUnder("Hot in the saved profile, and never run here"))
	d.add(tableOf("lrl", []string{"function", "share", "why"}, p.Unmatched, func(u report.Unmatched) []string {
		return []string{code(u.Func), report.Percent(u.Share), escape(u.Reason)}
	}).foldedUnder("In the saved profile, and not in the source as it is"))
}
