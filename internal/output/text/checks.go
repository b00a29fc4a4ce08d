package text

import (
	"fmt"
	"strings"
)

// checks prints what doctor found, each check's advice under it.
func (p *printer) checks() {
	colours := map[string]colour{"ok": green, "warn": yellow, "unknown": dim}
	for _, c := range p.r.Checks {
		p.line("  %s  %-11s  %s", p.paint(colours[c.Status], fmt.Sprintf("%-7s", c.Status)), c.Name, c.Value)
		for line := range strings.Lines(wrap(c.Advice, 80)) {
			p.line("%24s%s", "", p.paint(dim, strings.TrimSpace(line)))
		}
	}
}
