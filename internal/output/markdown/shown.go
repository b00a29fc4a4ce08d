package markdown

import (
	"strconv"

	"github.com/pitstop/pitstop/internal/report"
)

// shown prints the tables that the show command was asked for.
func (d *document) shown(s *report.Shown) {
	var runs [][]string
	for _, run := range s.Runs {
		runs = append(runs, []string{escape(run.ID), escape(run.Summary)})
	}
	d.table("|---|---|", []string{"run", "outcome"}, runs)
	for _, b := range s.Profiles {
		d.block("**%s**", escape(b.Title()))
		var rows [][]string
		for _, f := range b.Functions {
			rows = append(rows, append(b.Cells(f.Costs), escape(f.Name)))
			for _, line := range f.Lines {
				rows = append(rows, append(b.Cells(line.Costs), escape(strconv.Itoa(line.Line)+": "+line.Text)))
			}
		}
		d.table("|--:|--:|--:|--:|--:|--:|:--|", []string{"flat", "", "cum", "", "own", "", "function"}, rows)
	}
}
