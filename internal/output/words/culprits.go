package words

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// A Culprit is a line whose cost moved, or where the compiler decided otherwise.
type Culprit struct {
	report.Place
	Side string
	// Source is its file's key in the report's Sources, and Code the line itself if that file is there.
	Source, Code string
	// Shifts is what moved at it; there is at least one.
	Shifts []report.Shift
}

// Culprits returns the lines that are most responsible for what moved
// in each workload and unit, and then those of all the other shifts.
func Culprits(r *report.Report) (main, rest []Culprit) {
	type measure struct{ workload, unit string }
	net := map[measure]float64{}
	for _, s := range r.Shifts {
		net[measure{s.Workload, s.Unit}] += s.New - s.Old
	}
	var largest, others []report.Shift
	found := map[measure]bool{}
	for _, s := range r.Shifts {
		// Shifts come largest first. But in a slowdown the largest may be a line that the change removed.
		m := measure{s.Workload, s.Unit}
		goesWithTheWhole := (s.New > s.Old) == (net[m] > 0)
		if s.Workload != "" && goesWithTheWhole && !found[m] {
			largest, found[m] = append(largest, s), true
		} else {
			others = append(others, s)
		}
	}
	return byLine(r, largest), byLine(r, others)
}

func byLine(r *report.Report, shifts []report.Shift) []Culprit {
	var lines []Culprit
	linesOf := r.LineSplitter()
	for _, s := range shifts {
		i := slices.IndexFunc(lines, func(c Culprit) bool { return c.Place == s.Place && c.Side == s.Side })
		if i >= 0 {
			lines[i].Shifts = append(lines[i].Shifts, s)
			continue
		}
		key := stacks.SourceKey(r.Sources, s.Side, s.File)
		c := Culprit{Place: s.Place, Side: s.Side, Source: cmp.Or(key, s.File), Shifts: []report.Shift{s}}
		if text := linesOf(key); 0 < s.Line && s.Line <= len(text) {
			c.Code = strings.TrimSpace(text[s.Line-1])
		}
		lines = append(lines, c)
	}
	return lines
}
