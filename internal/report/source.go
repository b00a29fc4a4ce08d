package report

import "strings"

// LineSplitter returns a function that gives the lines of one of Sources. It
// splits each file once, however many findings it has. A file that is not there has no lines.
func (r *Report) LineSplitter() func(file string) []string {
	split := map[string][]string{}
	return func(file string) []string {
		if text := r.Sources[file]; text != "" && split[file] == nil {
			split[file] = strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
		}
		return split[file]
	}
}

// WholeLines returns Lines with one row for each line of source, workload and unit. A line
// that a closure shares with the function around it has a row for each, and costs their sum.
func (r *Report) WholeLines() []LineCost {
	type key struct {
		Place
		workload, unit string
	}
	var sums []LineCost
	index, seen := map[key]int{}, map[key]bool{}
	for _, l := range r.Lines {
		// A row that comes again is of another workload with the same name, and so a share of another whole.
		row := key{l.Place, l.Workload, l.Unit}
		if l.Share == nil || seen[row] {
			continue
		}
		seen[row] = true
		line := key{Place{File: l.File, Line: l.Line}, l.Workload, l.Unit}
		if i, known := index[line]; known {
			sums[i].Share, sums[i].Amount = new(*sums[i].Share+*l.Share), sums[i].Amount+l.Amount
		} else {
			index[line], sums = len(sums), append(sums, l)
		}
	}
	return sums
}
