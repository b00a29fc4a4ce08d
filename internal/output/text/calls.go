package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// calls says which of the tests' calls were measured, and which were left out.
func (p *printer) calls() {
	calls := p.r.Calls
	if calls == nil {
		return
	}
	if len(calls.Measured) > 0 {
		p.section("Calls measured")
		p.measuredCalls(calls.Measured)
		p.section("")
		p.labelled("  note", strings.Replace(calls.Note, ". ", ".\n", 1))
	}
	if len(calls.LeftOut) > 0 {
		p.section("Calls left out")
		p.leftOutCalls(calls.LeftOut)
	}
}

// shownRows returns how many of n rows are printed.
func (p *printer) shownRows(n int) int {
	const most = 12
	if p.style.Verbose || n <= most+1 {
		return n
	}
	return most
}

func (p *printer) countRest(n int) {
	if rest := n - p.shownRows(n); rest > 0 {
		p.line("  and %d more, which -v shows", rest)
	}
}

func (p *printer) measuredCalls(measured []report.MeasuredCalls) {
	manyPackages := slices.ContainsFunc(measured, func(m report.MeasuredCalls) bool { return m.Pkg != measured[0].Pkg })
	rows := [][]any{p.heading("", "calls", "input up to", "from")}
	for _, m := range measured[:p.shownRows(len(measured))] {
		count, from := fmt.Sprintf("%d of %s", m.Count, report.Count(m.Seen)), someTests(m.Tests)
		if m.Errors > 0 {
			count += fmt.Sprintf(", %d failing", m.Errors)
		}
		if manyPackages {
			from += " in " + m.Pkg
		}
		rows = append(rows, []any{m.Name, count, report.Quantity(float64(m.InputBytes), report.UnitBytes), from})
	}
	p.table("llrl", rows)
	p.countRest(len(measured))
}

func (p *printer) leftOutCalls(leftOut []report.LeftOutCalls) {
	var rows [][]any
	for _, left := range leftOut[:p.shownRows(len(leftOut))] {
		where := "in " + someTests(left.Tests)
		if left.Count > 0 {
			where = report.Plural(left.Count, "call") + " " + where
		}
		rows = append(rows, []any{left.Func, fmt.Sprintf("%s (%s)", left.Reason, where)})
	}
	p.table("ll", rows)
	p.countRest(len(leftOut))
}

func someTests(tests []string) string {
	const few = 2
	if len(tests) <= few+1 {
		return strings.Join(tests, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(tests[:few], ", "), len(tests)-few)
}
