package text

import (
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// profiles says what each saved profile is. Those that pitstop recorded are listed under -v.
func (p *printer) profiles() {
	var rows [][]any
	for _, e := range p.r.Evidence {
		if e.ProfileFacts == nil || (!e.Saved || p.isService()) && !p.style.Verbose {
			continue
		}
		var tops []string
		for _, top := range [][2]string{{"most flat cost", e.TopFunction}, {"holds most", e.TopInuseFunction}, {"allocated most", e.TopAllocFunction}} {
			if top[1] != "" {
				tops = append(tops, top[0]+": "+top[1])
			}
		}
		if e.Type == "heap" && e.Saved && e.TopInuseFunction == "" {
			tops = append(tops, "nothing is still in use")
		}
		rows = append(rows, []any{strings.TrimSpace(e.Source + " " + e.Side), e.Type, report.Plural(e.Samples, "sample"), strings.Join(tops, "; ")})
	}
	if len(rows) > 0 {
		p.section("Profiles")
		p.table("llrl", rows)
	}
}
