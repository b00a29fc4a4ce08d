package markdown

import (
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// shown prints the tables that the show command was asked for.
func (d *document) shown(s *report.Shown) {
	d.add(tableOf("ll", []string{"run", "outcome"}, s.Runs, func(run report.StoredRun) []string {
		return []string{escape(run.ID), escape(run.Summary)}
	}))
	// The tables of all the profiles are one section, since there may be any number of them.
	all := section{between: "\n"}
	for _, b := range s.Profiles {
		var rows [][]string
		for _, f := range b.Functions {
			rows = append(rows, append(b.Cells(f.Costs), escape(f.Name)))
			for _, line := range f.Lines {
				rows = append(rows, append(b.Cells(line.Costs), escape(strconv.Itoa(line.Line)+": "+line.Text)))
			}
		}
		table := tableOf("rrrrrrl", []string{"flat", "", "cum", "", "own", "", "function"}, rows, func(row []string) []string { return row })
		all.items = append(all.items, "\n"+bold(b.Title())+"\n\n"+strings.TrimSuffix(table.head, "\n"))
		all.items = append(all.items, table.items...)
	}
	d.add(all)
}
