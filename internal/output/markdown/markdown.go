// Package markdown renders a report for a pull request or a job summary.
package markdown

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/pitstop/pitstop/internal/report"
)

// Write prints the report as GitHub-flavoured Markdown.
func Write(w io.Writer, r *report.Report) error {
	var d document
	d.block("### pitstop %s", escape(r.Command))
	if r.Summary != "" {
		d.block("**%s**", escape(r.Summary))
	}
	if r.Error != "" {
		d.fenced("text", r.Error)
	}
	d.list("Against: ", r.Against)
	if o := r.Options; o != nil && o.Old != "" {
		d.block("Old: %s. New: %s.", escape(o.Old), escape(o.New))
	}
	d.comparisons(r.Comparisons)
	d.shifts(r.Shifts)
	d.gates(r.Gates)
	d.findings(r.Findings)
	d.hotspots(r.Hotspots)
	d.trials(r.Trials)
	if r.Patch != "" {
		d.fenced("diff", r.Patch)
	}
	if r.Shown != nil {
		d.shown(r.Shown)
	}
	d.list("Warning: ", r.Warnings)
	_, err := io.WriteString(w, strings.Join(d.blocks, "\n\n")+"\n")
	return err
}

type document struct{ blocks []string }

func (d *document) block(format string, args ...any) {
	d.blocks = append(d.blocks, fmt.Sprintf(format, args...))
}

func (d *document) list(prefix string, items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+prefix+escape(item))
	}
	if len(lines) > 0 {
		d.block("%s", strings.Join(lines, "\n"))
	}
}

// table takes cells that are already escaped. A table with no rows is left out.
func (d *document) table(rule string, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(head, " | ") + " |", rule}
	for _, row := range rows {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	d.block("%s", strings.Join(lines, "\n"))
}

func (d *document) fenced(language, text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
	d.block("%s%s\n%s\n%s", fence, language, strings.TrimRight(text, "\n"), fence)
}

func (d *document) comparisons(comparisons []report.Comparison) {
	for _, table := range report.Tables(comparisons) {
		var rows [][]string
		for i, c := range table.Rows {
			verdict := escape(string(c.Verdict))
			if c.Moved() {
				verdict = "**" + verdict + "**"
			}
			if c.Note != "" {
				verdict += ": " + escape(c.Note)
			}
			rows = append(rows, []string{escape(table.Names[i]), c.OldText(), c.NewText(), c.Change(), c.Spread(), verdict})
		}
		d.table("|:--|--:|--:|--:|:--|:--|", []string{escape(table.Title), "old", "new", "change", "interval", "verdict"}, rows)
	}
}

func (d *document) shifts(shifts []report.Shift) {
	var rows [][]string
	for _, s := range shifts {
		rows = append(rows, []string{escape(s.Workload), escape(fmt.Sprintf("%s:%d (%s)", s.File, s.Line, s.Side)), escape(s.Describe())})
	}
	d.table("|---|---|---|", []string{"workload", "line", "what moved"}, rows)
}

func (d *document) gates(gates []report.Gate) {
	var rows [][]string
	for _, g := range gates {
		rows = append(rows, []string{escape(g.Gate), escape(string(g.Status)), escape(g.Detail)})
	}
	d.table("|---|---|---|", []string{"gate", "status", "detail"}, rows)
	for _, g := range gates {
		if g.Witness != "" {
			d.fenced("go", g.Witness)
		}
	}
}

func (d *document) findings(findings []report.Finding) {
	var rows [][]string
	for _, f := range findings {
		rows = append(rows, []string{escape(f.Position()), escape(f.Message + " [" + f.Cause + "]"), escape(f.Remedy)})
	}
	d.table("|---|---|---|", []string{"line", "finding", "remedy"}, rows)
}

func (d *document) hotspots(hotspots []report.Hotspot) {
	const most = 10
	var rows [][]string
	for _, h := range hotspots {
		if h.Share != nil && len(rows) < most {
			rows = append(rows, []string{escape(h.Func), escape(h.FileLine()), escape(report.OfTotal(h.Cost)), escape(h.Workload)})
		}
	}
	d.table("|---|---|---|---|", []string{"hotspot", "line", "own cost", "in"}, rows)
}

func (d *document) trials(trials []report.Trial) {
	var rows [][]string
	for _, t := range trials {
		what := t.Setting
		if what == "" {
			what = fmt.Sprintf("%s:%d [%s]", t.File, t.Line, t.Rule)
		}
		rows = append(rows, []string{escape(t.ID), escape(what), escape(string(t.Outcome) + ": " + t.Reason)})
	}
	d.table("|---|---|---|", []string{"trial", "change", "outcome"}, rows)
}

// escape keeps text from being read as markup, a link, a mention or the end of a table's cell.
func escape(s string) string {
	var b strings.Builder
	previous := ' '
	for _, r := range s {
		switch {
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			b.WriteByte(' ')
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case r == '@':
			b.WriteString("@&#8203;") // GitHub finds mentions after it has undone escapes
		case strings.ContainsRune("\\`*_[]|~#$", r), r == '/' && previous == ':':
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}
