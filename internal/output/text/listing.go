package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// decisionColours marks what costs in red or yellow, and what saves in green. The rest is dim.
var decisionColours = map[string]colour{
	"escape": red, "leak": yellow, "no-inline": yellow, "bounds-check": yellow,
	"inline": green, "intrinsic": green, "devirtualized": green, "dead-branch": green, "bounds-check-removed": green,
}

// listings prints explain's. Those of other commands are for the page.
func (p *printer) listings() {
	if p.r.Command != "explain" {
		return
	}
	for _, l := range p.r.Listings {
		p.listing(l)
	}
}

// listing prints a function's source. Its cost is left of each line, and the compiler's decisions point up at it.
func (p *printer) listing(l report.Listing) {
	p.section(fmt.Sprintf("%s:%d: %s", l.File, l.Line, l.Func))
	source := p.linesOf(l.File)
	// A damaged run may give any extent.
	l.Line, l.EndLine = max(l.Line, 1), min(l.EndLine, len(source))
	costs, heading := p.costMargin(l)
	if heading != "" {
		p.line("%s", p.paint(dim, fmt.Sprintf("own cost in %s, from run %s", p.r.Lines[0].Workload, l.CostRun)))
		p.section("")
		p.line("%s", p.paint(dim, heading))
	}
	p.gap = heading == ""
	digits := len(strconv.Itoa(l.EndLine)) + 2
	blank := p.paint(dim, strings.Repeat(" ", width(painted(heading))+digits)+" |")
	for n := l.Line; n <= l.EndLine; n++ {
		text := source[n-1]
		p.line("%*s%s %s", width(painted(heading)), costs[n], p.paint(dim, fmt.Sprintf("%*d |", digits, n)), clip(expandTabs(text)))
		indent := expandTabs(text[:len(text)-len(strings.TrimLeft(text, " \t"))])
		for _, d := range p.r.Decisions {
			if d.File == l.File && d.Line == n {
				p.decision(sprintf("%s %s", blank, indent), d)
			}
		}
		p.assembly(sprintf("%s %s", blank, indent), l, n)
	}
}

func (p *printer) decision(margin painted, d report.Decision) {
	c, ok := decisionColours[d.Kind]
	if !ok {
		c = dim
	}
	mark := "^ "
	for line := range strings.SplitSeq(wrap(d.Detail, 90), "\n") {
		p.line("%s%s", margin, p.paint(c, mark+line))
		mark = "  "
	}
}

func (p *printer) assembly(margin painted, l report.Listing, line int) {
	if len(l.Assembly) == 0 {
		return
	}
	symbol := l.Assembly[0].Symbol
	for _, in := range l.Assembly {
		if in.Line != line {
			continue
		}
		// Offsets start again in each closure and instance.
		if in.Symbol != symbol {
			p.line("%s%s", margin, p.paint(dim, "  in "+in.Symbol))
		}
		symbol = in.Symbol
		p.line("%s%s", margin, p.paint(dim, fmt.Sprintf("  %5d  %s", in.Offset, in.Text)))
	}
}

// costMargin words each line's cost in columns of equal width, under a heading. Time is a share, and memory an amount.
func (p *printer) costMargin(l report.Listing) (byLine map[int]string, heading string) {
	var units []string
	type cell struct {
		line int
		unit string
	}
	sums := map[cell]report.Cost{}
	for _, c := range p.r.WholeLines() {
		if c.File != l.File {
			continue
		}
		if !slices.Contains(units, c.Unit) {
			units = append(units, c.Unit)
		}
		sums[cell{c.Line, c.Unit}] = c.Cost
	}
	byLine = map[int]string{}
	for _, unit := range units {
		isTime := report.Whole(unit) == report.Whole(report.UnitTime)
		title := unit
		if isTime {
			title = "CPU"
		}
		size := max(len(title), 7) + 2
		heading += fmt.Sprintf("%*s", size, title)
		for n := l.Line; n <= l.EndLine; n++ {
			text := ""
			if c, ok := sums[cell{n, unit}]; ok && (isTime || c.Amount == 0) {
				text = report.Percent(*c.Share)
			} else if ok {
				text = report.Quantity(c.Amount, unit)
			}
			byLine[n] += fmt.Sprintf("%*s", size, text)
		}
	}
	return byLine, heading
}
