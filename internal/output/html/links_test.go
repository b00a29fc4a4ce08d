package html_test

import (
	"bytes"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
	"github.com/pitstop/pitstop/internal/report"
)

const measureShown = `one("[name=measure]").value`

// attachHeap adds a heap profile in which valid allocates at line 16.
func attachHeap(t *testing.T, r *report.Report, workload string) {
	p, err := pprof.ParseData(stackstest.File(stackstest.At(1, "shop.Check:8", "shop.valid:16")))
	if err != nil {
		t.Fatal(err)
	}
	p.SampleType = []*pprof.ValueType{{Type: "alloc_space", Unit: "bytes"}, {Type: "inuse_space", Unit: "bytes"}}
	var file bytes.Buffer
	p.Write(&file)
	facts := &report.ProfileFacts{Type: "heap", Own: []string{stackstest.Own}}
	r.Evidence = append(r.Evidence, report.Evidence{Kind: "profile", Source: workload, File: r.Attach("heap.pprof", file.Bytes(), nil), ProfileFacts: facts})
}

func TestALinkKeepsItsWorkloadAndMeasure(t *testing.T) {
	r := report.New("compare")
	r.Sources["shop.go"], r.Sources["old:shop.go"], r.Sources["idle.go"] = shopSource, "\n"+shopSource, "package shop\n"
	at := report.Place{Func: "valid", File: "shop.go", Line: 16}
	cost := func(workload, unit string) report.Cost {
		return report.Cost{Share: new(0.5), Unit: unit, Workload: workload}
	}
	// Every link leads to a line that costs in the first benchmark's time too.
	for _, c := range []report.Cost{cost("BenchmarkFirst", report.UnitTime), cost("BenchmarkSecond", report.UnitTime), cost("BenchmarkSecond", report.UnitBytes)} {
		r.Lines = append(r.Lines, report.LineCost{Place: at, Cost: c})
	}
	r.Hotspots = []report.Hotspot{{Place: at, Cost: cost("BenchmarkSecond", report.UnitBytes)}}
	r.Findings = []report.Finding{{Place: at, Cost: cost("BenchmarkFirst", report.UnitTime)}, {Place: at, Cost: cost("dump.txt", report.UnitGoroutines)}}
	r.Shifts = []report.Shift{{Place: report.Place{File: "shop.go", Line: 17}, Side: "old", Workload: "BenchmarkThird", Unit: report.UnitTime, Old: 1}}
	stackstest.Attach(r, "BenchmarkThird", "old", stackstest.At(9, "shop.valid:17", "regexp.MustCompile:1"))
	stackstest.Attach(r, "BenchmarkThird", "new", stackstest.At(1, "shop.valid:16", "regexp.Match:1"))
	attachHeap(t, r, "BenchmarkSecond")
	b := openReport(t, r)

	const heap = "profile=BenchmarkSecond,+heap&type=inuse_space"
	for _, step := range []struct{ from, click, measure string }{
		{"overview", "td.place a", "bytes allocated in BenchmarkSecond"},
		{"overview", ".finding + .finding .place a", "goroutines in dump.txt"},
		{"overview", ".culprit a", "CPU time in BenchmarkThird (old)"},
		{"flame?zoom=2&" + heap, ".inspector a", "memory in use in BenchmarkSecond"},
		{"calls?" + heap, `[data-name="shop.valid"] a`, "memory in use in BenchmarkSecond"},
		{"calls", `[data-name="regexp.MustCompile"] a`, "CPU time in BenchmarkThird (old)"},
		{"calls", `[data-name="regexp.Match"] a`, "CPU time in BenchmarkThird (new)"},
	} {
		b.visit(step.from)
		b.click(step.click)
		b.want(measureShown+" + "+notices, step.measure)
		b.wantIn(`one("[aria-current=location] .cost").textContent`, "%")
	}

	b.pick("file", "idle.go")
	b.want(notices, "No line of idle.go has a cost in “CPU time in BenchmarkThird (new)”. See shop.go")
	b.want(`all(".cost").length`, "0")
}

func TestATracesTables(t *testing.T) {
	const start, wait = "shop.Check (/home/me/shop/shop.go:8)", "shop.valid (/home/me/shop/shop.go:17)"
	r := report.New("diagnose")
	r.Sources["shop.go"] = shopSource
	waits := []report.WaitLine{{At: wait, Reason: "chan receive", Count: 2, Seconds: 1}, {At: wait, Reason: "since before the trace", Count: 1, Seconds: 0.5}}
	r.Evidence = []report.Evidence{{Kind: "trace", Source: "run.trace", TraceFacts: &report.TraceFacts{
		Sites: []report.StartSite{
			{Function: "runtime/trace.Start.func1", Runtime: true, Count: 1, Running: 9},
			{Function: "shop.valid", Count: 1, Running: 2, Waits: waits}, {Function: "shop.valid", Creator: start, Count: 7, Running: 1, Waits: waits},
		},
		Places: map[string]report.Place{"shop.valid": {File: "shop.go", Line: 15}, start: {File: "shop.go", Line: 8}, wait: {File: "shop.go", Line: 17}},
	}}}
	b := openReport(t, r)
	b.visit("trace")
	b.want(`all("tbody tr").map((row) => [...row.cells].slice(0, 4).map((cell) => cell.textContent).join(" | "))`,
		"shop.valid | shop.Check (shop.go:8) | 8 | 3.00s,shop.valid (shop.go:17) | chan receive | 6 | 3.00s")
	b.click("td:nth-child(2) a")
	b.want(currentLine, "8")
}
