package text

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

func (p *printer) benchmarks() {
	for rest := p.r.Benchmarks; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(b report.Benchmark) bool { return b.Pkg != rest[0].Pkg })
		if n < 0 {
			n = len(rest)
		}
		p.benchmarkTable(rest[:n])
		rest = rest[n:]
	}
	p.scaling()
}

func (p *printer) benchmarkTable(benchmarks []report.Benchmark) {
	p.section(benchmarks[0].Pkg)
	manyProcs := slices.ContainsFunc(benchmarks, func(b report.Benchmark) bool { return b.Procs != benchmarks[0].Procs })
	common := []string{report.UnitTime, report.UnitBytes, report.UnitAllocs}
	rows := [][]any{p.heading("", "time/op", "bytes/op", "allocs/op", "")}
	for _, b := range benchmarks {
		row := []any{b.Name}
		if manyProcs {
			row[0] = fmt.Sprintf("%s (cpu %d)", b.Name, b.Procs)
		}
		for _, unit := range common {
			if v, ok := b.Values[unit]; ok {
				row = append(row, report.Quantity(v, unit))
			} else {
				row = append(row, "-")
			}
		}
		var others []string
		for _, unit := range slices.Sorted(maps.Keys(b.Values)) {
			if !slices.Contains(common, unit) {
				others = append(others, b.Value(unit))
			}
		}
		if b.Valid {
			rows = append(rows, append(row, strings.Join(others, ", ")))
		} else {
			rows = append(rows, append(row, p.paint(red, "invalid: "+b.Fault)))
		}
	}
	p.table("lrrrl", rows)
}

func (p *printer) scaling() {
	if len(p.r.Scaling) == 0 {
		return
	}
	p.section("scaling")
	var rows [][]any
	for _, s := range p.r.Scaling {
		var steps []string
		for _, point := range s.Points[min(1, len(s.Points)):] {
			steps = append(steps, fmt.Sprintf("%.2fx at cpu %d", point.Speedup, point.Procs))
		}
		rows = append(rows, []any{s.Name, strings.Join(steps, ", "), amdahl(s.Serial)})
	}
	p.table("lll", rows)
}

func amdahl(serial *float64) string {
	switch {
	case serial == nil:
		return "too few cores here to tell the serial share"
	case *serial >= 0.9:
		return "serial share " + report.Percent(*serial) + ": more cores do not help"
	case *serial < 0.02:
		return "serial share under 2%"
	}
	return fmt.Sprintf("serial share %s: at most %.1fx on any number of cores", report.Percent(*serial), 1 / *serial)
}
