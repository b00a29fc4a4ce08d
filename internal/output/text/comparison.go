package text

import (
	"fmt"

	"github.com/pitstop/pitstop/internal/report"
)

func (p *printer) comparisons() {
	if len(p.r.Comparisons) == 0 {
		return
	}
	switch o := p.r.Options; {
	case p.r.Command == "tune":
		p.section("The whole patch, on fresh samples")
	case o != nil && o.Old != "":
		p.line("old: %s", o.Old)
		p.line("new: %s", o.New)
	}
	for _, table := range report.Tables(p.r.Comparisons) {
		p.section("")
		rows := [][]any{p.heading(table.Title, "old", "new", "change", "interval", "verdict")}
		for i, c := range table.Rows {
			verdict := p.paint(verdictColours[c.Verdict], string(c.Verdict))
			if c.Note != "" {
				verdict = sprintf("%s: %s", verdict, c.Note)
			}
			rows = append(rows, []any{table.Names[i], c.OldText(), c.NewText(), c.Change(), c.Spread(), verdict})
		}
		p.table("lrrrll", rows)
	}
	for _, c := range p.r.Comparisons {
		// Only where it may be why there is no answer.
		if c.Unit == report.UnitTime && c.Verdict == report.Inconclusive && c.WhyTurns != "" {
			p.line("  %s was timed in turns, which resolve less, because %s.", c.Name, c.WhyTurns)
		}
	}
}

// shifts explains the rows that moved.
func (p *printer) shifts() {
	title := ""
	for _, s := range p.r.Shifts {
		if s.Title() != title {
			title = s.Title()
			p.section(title)
		}
		p.line("  %s  %s", fmt.Sprintf("%s:%d (%s) %s", s.File, s.Line, s.Side, s.Func), s.Describe())
	}
}
