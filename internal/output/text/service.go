package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

func (p *printer) isService() bool {
	return slices.ContainsFunc(p.r.Evidence, func(e report.Evidence) bool { return e.ServiceFacts != nil })
}

func (p *printer) loads() {
	for _, e := range p.r.Evidence {
		load := e.LoadFacts
		if load == nil {
			continue
		}
		var outcomes, latencies []string
		for _, outcome := range slices.Sorted(maps.Keys(load.Outcomes)) {
			outcomes = append(outcomes, fmt.Sprintf("%s: %s", outcome, report.Count(load.Outcomes[outcome])))
		}
		for _, l := range load.Latency {
			latencies = append(latencies, l.Name()+" "+seconds(l.Seconds))
		}
		title := "Load"
		if e.Side != "" {
			title += " on the " + e.Side + " side"
		}
		p.section(title + ": " + e.Source)
		rows := [][]any{
			{p.paint(dim, "requests"), fmt.Sprintf("%s, %s a second, %s", report.Count(load.Requests), report.Quantity(load.Throughput, ""), report.Plural(load.Errors, "error"))},
			{p.paint(dim, "outcomes"), strings.Join(outcomes, ", ")},
		}
		if latencies != nil {
			rows = append(rows, []any{p.paint(dim, "latency"), strings.Join(latencies, ", ")})
		}
		p.table("ll", rows)
	}
}

func (p *printer) services() {
	for _, e := range p.r.Evidence {
		service := e.ServiceFacts
		if service == nil {
			continue
		}
		var rows [][]any
		if c := service.PerRequest; c != nil {
			var costs []string
			if c.CPUSeconds > 0 {
				costs = append(costs, seconds(c.CPUSeconds)+" of CPU")
			}
			if c.Bytes > 0 {
				costs = append(costs, report.Quantity(c.Bytes, "B")+" in "+report.Quantity(c.Allocs, "")+" allocations")
			}
			rows = append(rows, []any{p.paint(dim, "a request"), cmp.Or(strings.Join(costs, ", "), "-")})
		}
		series := func(label, unit string, value func(report.Snapshot) float64) {
			var values []string
			for _, s := range service.Snapshots {
				if v := value(s); v > 0 {
					values = append(values, report.Quantity(v, unit))
				}
			}
			if values != nil {
				rows = append(rows, []any{p.paint(dim, label), strings.Join(values, " → ")})
			}
		}
		series("goroutines", "", func(s report.Snapshot) float64 { return float64(s.Goroutines) })
		series("live heap", "B", func(s report.Snapshot) float64 { return float64(s.HeapBytes) })
		series("threads", "", func(s report.Snapshot) float64 { return float64(s.Threads) })
		if len(service.Off) > 0 {
			rows = append(rows, []any{p.paint(dim, "turned off"), strings.Join(service.Off, ", ")})
		}
		p.section("Service: " + e.Source)
		p.table("ll", rows)
	}
}
