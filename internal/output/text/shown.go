package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// shown prints what the show command was asked for, in place of the report.
func (p *printer) shown(s *report.Shown) {
	if len(s.Profiles)+len(s.Written)+len(s.Opened) == 0 {
		p.runs(s.Runs)
	}
	for _, b := range s.Profiles {
		p.breakdown(b)
	}
	p.warnings()
	p.section("")
	for _, reason := range p.r.Against {
		p.labelled(p.paint(red, "against:"), reason)
	}
	for _, path := range s.Written {
		p.line("wrote %s", path)
	}
	if s.Opened != "" {
		p.line("opened %s", s.Opened)
	}
}

func (p *printer) runs(runs []report.StoredRun) {
	if len(runs) == 0 {
		p.line("No run is stored here yet. pitstop tune, diagnose and compare each store one.")
		return
	}
	rows := [][]any{p.heading("run", "started", "outcome")}
	for _, run := range runs {
		started := ""
		if !run.Started.IsZero() {
			started = run.Started.Local().Format("2 Jan 15:04")
		}
		rows = append(rows, []any{run.ID, started, oneLine(run.Summary)})
	}
	p.table("lrl", rows)
}

func (p *printer) breakdown(b report.Breakdown) {
	p.section(oneLine(b.Title()))
	row := func(c report.Costs, rest ...any) []any {
		var cells []any
		for _, cell := range b.Cells(c) {
			cells = append(cells, cell)
		}
		return append(cells, rest...)
	}
	head := func(rest ...string) [][]any {
		return [][]any{p.heading(append([]string{"flat", "", "cum", "", "own", ""}, rest...)...)}
	}
	functions := head("function")
	for _, f := range b.Functions {
		if len(f.Lines) == 0 {
			functions = append(functions, row(f.Costs, oneLine(f.Name)))
			continue
		}
		p.section("")
		p.line("%s  %s", p.paint(bold, oneLine(f.Name)), oneLine(f.File))
		rows := head("line", "")
		for _, line := range f.Lines {
			rows = append(rows, row(line.Costs, line.Line, strings.ReplaceAll(line.Text, "\t", "    ")))
		}
		p.table("rrrrrrrl", append(rows, row(f.Costs, p.paint(dim, "all"))))
		if !slices.ContainsFunc(f.Lines, func(l report.ListedLine) bool { return l.Text != "" }) {
			p.line("  %s", p.paint(dim, "No source: it is outside the module, or has changed since the profile was taken."))
		}
	}
	if len(functions) > 1 {
		p.table("rrrrrrl", functions)
	}
	if len(b.Functions) == 0 {
		p.line("  No function's cost differs.")
	}
	if b.Omitted > 0 {
		p.line("  %s", p.paint(dim, fmt.Sprintf("and %s more; -v lists them", report.Count(b.Omitted))))
	}
}

// oneLine keeps a name from passing for a row of its own.
func oneLine(s string) string { return strings.ReplaceAll(s, "\n", `\n`) }
