package text

import (
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// profiles says what each saved profile is. Those that pitstop recorded are listed under -v.
func (p *printer) profiles() {
	var rows [][]any
	for _, e := range p.r.Evidence {
		isFile := e.ProfileFacts != nil && e.Saved && !p.isService()
		if e.ProfileFacts == nil || !isFile && !p.style.Verbose {
			continue
		}
		kind, flat, inuse := e.Type, "most flat cost", "holds most"
		if e.Delta {
			kind, flat, inuse = e.Type+" delta", "gained most", "gained most"
		}
		var tops []string
		for _, top := range [][2]string{{flat, e.TopFunction}, {inuse, e.TopInuseFunction}, {"allocated most", e.TopAllocFunction}} {
			if top[1] != "" {
				tops = append(tops, top[0]+": "+top[1])
			}
		}
		tellsInuse := e.Type == "heap" && !e.NoInuse && !e.Delta
		if tellsInuse && e.Saved && e.TopInuseFunction == "" {
			tops = append(tops, "nothing is still in use")
		}
		samples := ""
		if e.Samples > 0 {
			samples = report.Plural(e.Samples, "sample")
		}
		rows = append(rows, []any{strings.TrimSpace(e.Source + " " + e.Side), kind, samples, strings.Join(tops, "; ")})
	}
	if len(rows) > 0 {
		p.section("Profiles")
		p.table("llrl", rows)
	}
}
