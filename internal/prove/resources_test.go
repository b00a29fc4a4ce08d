package prove

import (
	"testing"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

func TestResources(t *testing.T) {
	f := open(t, "resources")
	p := New(nil, f.old, Options{Workloads: f.workloads(catalog.Request{})})
	const file, from = "work.go", "// here"
	gates := []string{Resources}
	f.expect(p, file, from, "kept = make([]byte, 1<<10)", gates, report.Passed, "BenchmarkWork")
	f.expect(p, file, from, "for range 64 { go func() { select {} }() }", gates, report.Failed, "keeps more with every operation")
	f.expect(p, file, from, "if kept == nil { kept = make([]byte, 100<<20) }", gates, report.Partial, "holds 100MiB at the end")
	f.expect(p, file, "debug.SetTraceback(\"all\")", "debug.SetGCPercent(900)", gates, report.Failed, "init now calls debug.SetGCPercent(900) (work.go:10)")
}
