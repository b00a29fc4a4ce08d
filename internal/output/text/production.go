package text

import (
	"fmt"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// production says how the run bears on the saved profiles.
func (p *printer) production() {
	production := p.r.Production
	if production == nil {
		return
	}
	whole := report.Whole(production.Unit)
	if len(production.Unmatched) > 0 {
		p.section("No longer as in " + production.Profile)
		for _, u := range production.Unmatched {
			p.line("  %4s  %s: %s", report.Percent(u.Share), u.Func, u.Reason)
		}
	}
	for _, u := range production.Unreached {
		p.section(fmt.Sprintf("%s has %s of %s, and no benchmark or recorded call reaches it", u.FileLine(), report.Percent(u.Share), whole))
		p.section("")
		p.labelled("   ", expandTabs(strings.TrimSpace(u.Test)))
	}
	if estimate := production.Estimate(); estimate != "" {
		p.section("")
		p.line("%s", wrap(estimate, 100))
	}
}
