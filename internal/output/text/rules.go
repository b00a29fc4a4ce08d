package text

import (
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// mostRulesInFull is how many rules are described in full without -v.
const mostRulesInFull = 5

func (p *printer) rules() {
	if p.r.Command != "rules" {
		return
	}
	if len(p.r.Rules) > mostRulesInFull && !p.style.Verbose {
		p.ruleList()
		return
	}
	for _, doc := range p.r.Rules {
		p.rule(doc)
	}
}

func (p *printer) ruleList() {
	widest := 0
	for _, doc := range p.r.Rules {
		widest = max(widest, len(doc.ID))
	}
	for i, doc := range p.r.Rules {
		if i == 0 || doc.Area != p.r.Rules[i-1].Area {
			p.section(doc.Area)
		}
		p.line("  %-*s  %s", widest, doc.ID, doc.Title)
	}
	p.section("")
	p.line("For the reason, the remedy and an example: pitstop rules ID")
}

func (p *printer) rule(doc report.RuleDoc) {
	p.section(doc.ID + ": " + doc.Title)
	p.section("")
	p.field("cause", doc.Why)
	p.field("remedy", doc.Remedy)
	if doc.Before != "" {
		p.section("")
		p.labelled(p.paint(red, "  before"), expandTabs(strings.TrimSpace(doc.Before)))
		p.section("")
		p.labelled(p.paint(green, "  after "), expandTabs(strings.TrimSpace(doc.After)))
	}
	if len(doc.HoldsBack) > 0 {
		p.section("")
		p.field("limits", doc.HoldsBack...)
	}
}
