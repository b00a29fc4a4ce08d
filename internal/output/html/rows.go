package html

import (
	"cmp"
	"fmt"
	"math"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

// This file works out what the overview shows of a comparison.

// A gain is a row that moved, shown large.
type gain struct {
	words.Row
	Figure, Meaning    string
	OldShare, NewShare float64 // of the larger
}

// Gains returns the few rows that moved most.
func (p *page) Gains() []gain {
	const most = 4
	var gains []gain
	moved, _ := words.Rows(p.Report)
	for _, row := range moved {
		// B/s is the time again, upside down.
		if row.Ratio == nil || row.Unit == report.UnitRate || len(gains) == most {
			continue
		}
		larger := max(row.Old, row.ShownNew())
		g := gain{row, row.Change(), report.UnitName(row.Unit), row.Old / larger, row.ShownNew() / larger}
		switch ratio := *row.Ratio; {
		case row.Unit != report.UnitTime || ratio == 0:
		case ratio <= 0.5:
			g.Figure, g.Meaning = fmt.Sprintf("%.1f×", 1/ratio), "faster"
		case ratio >= 2:
			g.Figure, g.Meaning = fmt.Sprintf("%.1f×", ratio), "slower"
		}
		gains = append(gains, g)
	}
	return gains
}

// A rowGroup is a table of comparisons. One with a Summary is folded under it.
type rowGroup struct {
	Summary string
	Rows    []words.Row
}

// RowGroups returns the rows that moved, and folds the rest away.
func (p *page) RowGroups() []rowGroup {
	const screenful, few = 20, 8
	moved, others := words.Rows(p.Report)
	summary := words.Unmoved(others)
	// Of too many, those that moved are kept.
	kept := len(firstOf(p, p.Comparisons, maxRows, "comparison"))
	moved = moved[:min(len(moved), kept)]
	others = others[:kept-len(moved)]

	var groups []rowGroup
	if len(moved) > 0 {
		groups = append(groups, rowGroup{Rows: moved[:min(len(moved), screenful)]})
	}
	if len(moved) > screenful {
		groups = append(groups, rowGroup{report.Count(len(moved)-screenful) + " more that moved", moved[screenful:]})
	}
	if len(moved) == 0 && len(others) <= few {
		summary = "" // they are all that there is to see
	}
	if len(others) > 0 {
		groups = append(groups, rowGroup{summary, others})
	}
	return groups
}

// An interval places a comparison on a scale with no change in its middle, each from 0 to 1.
type interval struct{ Low, Middle, Span float64 }

func intervalOf(c report.Comparison) *interval {
	if c.Ratio == nil {
		return nil
	}
	// The scale is close to logarithmic within ±30%, and then squeezes, so that one fits every row.
	at := func(ratio *float64) float64 { return 0.5 + math.Atan(3*math.Log(*cmp.Or(ratio, c.Ratio)))/math.Pi }
	return &interval{at(c.Low), at(c.Ratio), at(c.High) - at(c.Low)}
}

// A culprit is a line whose cost moved, with the page, which its template needs for links.
type culprit struct {
	words.Culprit
	page *page
}

// Link leads to the line, with the costs that a shift is of.
func (c culprit) Link(s report.Shift) link {
	return c.page.measuredLink(c.Source, c.Line, shiftMeasure(s))
}

// culprits holds the lines most responsible for what moved, and the others that moved with them.
type culprits struct{ Main, Rest []culprit }

// Culprits returns the lines of the report's shifts.
func (p *page) Culprits() culprits {
	withPage := func(list []words.Culprit) (lines []culprit) {
		for _, c := range firstOf(p, list, maxFindings, "shift") {
			lines = append(lines, culprit{c, p})
		}
		return lines
	}
	main, rest := words.Culprits(p.Report)
	return culprits{withPage(main), withPage(rest)}
}
