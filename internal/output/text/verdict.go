package text

import (
	"fmt"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

var verdictColours = map[report.Verdict]colour{
	report.Refused: red, report.Worse: red, report.Unproven: yellow, report.Better: green, report.Inconclusive: yellow, report.Same: dim,
}

// verdict leads the report. Runs that earlier releases stored have none.
func (p *printer) verdict() {
	if p.r.Verdict == "" {
		return
	}
	line := sprintf("verdict: %s", p.paint(verdictColours[p.r.Verdict], string(p.r.Verdict)))
	var allowed []string
	for _, g := range p.r.Gates {
		if g.Allowed {
			allowed = append(allowed, g.Gate)
		}
	}
	if len(allowed) > 0 {
		line = sprintf("%s, with -allow %s", line, strings.Join(allowed, ","))
	}
	p.line("%s", line)
	p.section("")
}

func (p *printer) gates() {
	if len(p.r.Gates) == 0 {
		return
	}
	p.section("Gates")
	nameWidth := len("equivalence")
	for _, g := range p.r.Gates {
		nameWidth = max(nameWidth, len(g.Gate))
	}
	for _, g := range p.r.Gates {
		detail := g.Detail
		if g.Allowed {
			detail += " (accepted by -allow)"
		}
		status := p.paint(statusColour(g), fmt.Sprintf("%-7s", g.Status))
		p.labelled(sprintf("  %-*s  %s ", nameWidth, g.Gate, status), wrap(detail, 80))
	}
	p.uncompared()
	for _, g := range p.r.Gates {
		if g.Witness != "" {
			p.section("A test that shows the difference")
			p.section("")
			p.line("%s", strings.TrimRight(g.Witness, "\n"))
		}
	}
}

func statusColour(g report.Gate) colour {
	switch {
	case g.Status == report.Passed:
		return green
	case g.Status == report.Failed:
		return red
	case g.NothingToCheck:
		return dim
	}
	return yellow
}

func (p *printer) uncompared() {
	if len(p.r.Uncompared) == 0 {
		return
	}
	p.section("Changed, and not compared")
	for _, u := range p.r.Uncompared {
		p.line("  %s:%d %s: %s", u.File, u.Line, u.Func, u.Reason)
	}
}

// settle says what would prove an unproven change.
func (p *printer) settle() {
	if p.r.Verdict != report.Unproven {
		return
	}
	var open []report.Gate
	for _, g := range p.r.Gates {
		if g.Incomplete() && !g.Allowed {
			open = append(open, g)
		}
	}
	if len(open) == 0 {
		return
	}
	p.section("What would settle it")
	var names []string
	for _, g := range open {
		names = append(names, g.Gate)
		if g.Settle != "" {
			p.labelled(sprintf("  %s:", g.Gate), wrap(g.Settle, 80))
		}
	}
	if p.r.Options != nil {
		names = append(names, p.r.Options.Allow...)
	}
	p.line("  To accept what was not checked, give -allow %s.", strings.Join(names, ","))
}
