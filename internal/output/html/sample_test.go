package html_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/output/html"
	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
	"github.com/pitstop/pitstop/internal/report"
)

const shopSource = `package shop

import "regexp"

// Check counts the valid codes.
func Check(codes []string) (n int) {
	for _, code := range codes {
		if valid(code) {
			n++
		}
	}
	return n
}

func valid(code string) bool {
	re := regexp.MustCompile("^[a-z]+$")
	return re.MatchString(code)
}
`

const shopPatch = `--- a/shop.go
+++ b/shop.go
@@ -14,5 +14,6 @@
 
+var re = regexp.MustCompile("^[a-z]+$")
+
 func valid(code string) bool {
-	re := regexp.MustCompile("^[a-z]+$")
 	return re.MatchString(code)
`

// everything returns a made-up report that has data for every view, in which
// text stands wherever a user's own words can.
func everything(text string) *report.Report {
	r := report.New("tune")
	r.Run = &report.Run{ID: "20010909-014640-000000-tune", Started: time.Unix(1e9, 0), Seconds: 21, Version: "test", Go: "go1.26.0", Module: "shop" + text}
	r.Summary, r.Patch = "Kept 1 fix: Check takes 75% less time."+text, shopPatch+"+"+text+"\n"
	r.Sources["shop.go"] = shopSource + "// " + text + "\n"
	r.Warn("TestClock failed before the change too.%s", text)
	workload := "BenchmarkCheck" + text
	compile := report.Place{Pkg: "shop", Func: "valid" + text, File: "shop.go", Line: 16}
	match := report.Place{Pkg: "shop", Func: "valid", File: "shop.go", Line: 17}
	cost := func(share float64) report.Cost {
		return report.Cost{Share: &share, Unit: report.UnitTime, Workload: workload, Amount: share * 2e-4}
	}
	r.Findings = []report.Finding{{
		Cause: "regexp-compile", Place: compile, Cost: cost(0.6), Column: 8, EndColumn: 38, Trials: []string{"1"},
		Message: "compiling a regexp on every call takes 60% of CPU" + text, Why: "The pattern is constant." + text, Details: []string{"re escapes" + text},
	}}
	r.Hotspots = []report.Hotspot{{Place: compile, Cost: cost(0.8), Split: &report.Split{Code: 0.1, Library: 0.5, Allocation: 0.2, Collection: 0.1, Syscall: 0.1}}}
	r.Lines = []report.LineCost{{Place: compile, Cost: cost(0.6)}, {Place: match, Cost: cost(0.2)}}
	r.Decisions = []report.Decision{{Kind: "inline", File: "shop.go", Line: 17, Detail: "MatchString is inlined" + text}}
	r.Listings = []report.Listing{{Place: compile, EndLine: 18, Assembly: []report.Instruction{{Line: 16, Text: "CALL regexp.MustCompile(SB)" + text}}}}
	r.Gates = []report.Gate{{Gate: "tests", Status: report.Passed, Detail: "31 tests pass" + text}, {Gate: "race", Status: report.Skipped, Detail: "no C compiler", Witness: text, Settle: "Install one." + text}}
	r.Comparisons = []report.Comparison{compared("Check"+text, report.UnitTime, 2e-4, 0.25, report.Better), compared("Check"+text, report.UnitBytes, 4096, 1, report.Same)}
	r.Trials = []report.Trial{
		{ID: "1", Rule: "regexp-compile", File: "shop.go", Line: 16, Grade: "safe", Outcome: report.Kept, Reason: "faster" + text, Summary: "compile it once", Diff: shopPatch, Gates: r.Gates, Comparisons: r.Comparisons},
		{ID: "2", Rule: "gc-pressure", Setting: "GOGC=400" + text, Outcome: report.Withheld, Reason: "a setting", Comparisons: []report.Comparison{
			compared("Check", report.UnitTime, 2e-4, 0.8, report.Better), compared("Check", report.UnitPeakMemory, 1e7, 2.5, report.Worse),
		}},
	}
	r.Trials = append(r.Trials, report.Trial{
		ID: "3", Rule: report.Proposed, Grade: report.Proposed, File: "shop.go", Line: 16, Outcome: report.NotProven, Summary: "skip `valid`" + text, Diff: shopPatch,
		Reason: "the race gate was skipped" + text, Next: "Give `-allow race`." + text, Output: "proposer.log", SetAside: []string{"shop_test.go" + text}, Gates: r.Gates,
	})
	r.Files["proposer.log"] = []byte("\x1b[1mI edited valid.\x1b[0m" + text)
	r.Verdict, r.Diff = report.Better, r.Patch
	r.Uncompared = []report.Uncompared{{Func: "valid" + text, File: "shop.go", Line: 15, Reason: "it reads a file" + text}}
	r.Calls = &report.Calls{
		Note:     "The gain is a gain on these calls." + text,
		Measured: []report.MeasuredCalls{{Name: "Calls/Check" + text, Func: "Check", Count: 12, Seen: 40, InputBytes: 300, Tests: []string{"TestCheck" + text}}},
		LeftOut:  []report.LeftOutCalls{{Func: "Load", Count: 2, Reason: "they take a file" + text}},
	}
	r.Production = &report.Production{
		Profile: "prod.pprof" + text, Unit: report.UnitTotalCPU, Share: 0.4, EstimatedSaving: 0.3,
		Unreached: []report.Unreached{{Place: match, Share: 0.1, Test: "func TestValid(t *testing.T) {}" + text}},
		Unmatched: []report.Unmatched{{Func: "shop.gone" + text, Share: 0.05, Reason: "it is no longer in shop.go"}},
	}
	r.Scaling = []report.Scaling{{Name: "Check" + text, Serial: new(0.2), Points: []report.ScalePoint{{Procs: 1, Seconds: 1, Speedup: 1}, {Procs: 2, Seconds: 0.6, Speedup: 1.67}, {Procs: 4, Seconds: 0.4, Speedup: 2.5}}}}

	at := stackstest.At
	rest := []stackstest.Stack{
		at(200, "testing.runN:1", "shop.Check:8", "shop.valid:17", "regexp.(*Regexp).MatchString:1"),
		at(100, "testing.runN:1", "shop.Check:7"),
		at(100, "runtime.gcBgMarkWorker:1", "runtime.scanobject"+text+":1"),
	}
	stackstest.Attach(r, workload, "old", append(rest, at(600, "testing.runN:1", "shop.Check:8", "shop.valid:16", "regexp.MustCompile:1", "runtime.mallocgc:1"))...)
	stackstest.Attach(r, workload, "new", rest...)
	r.Evidence = append(r.Evidence, runtimeEvidence(text, 200)...)
	return r
}

func compared(name, unit string, old, ratio float64, verdict report.Verdict) report.Comparison {
	c := report.Comparison{Name: name, Unit: unit, Old: old, New: old * ratio, NOld: 24, NNew: 24, Ratio: &ratio, Low: new(ratio * 0.98), High: new(ratio * 1.02), Verdict: verdict, Paired: true}
	random := rand.New(rand.NewPCG(1, 0))
	for range c.NOld {
		c.OldSamples, c.NewSamples = append(c.OldSamples, c.Old*(1+random.NormFloat64()/40)), append(c.NewSamples, c.New*(1+random.NormFloat64()/40))
	}
	return c
}

func runtimeEvidence(text string, steps int) []report.Evidence {
	random := rand.New(rand.NewPCG(2, 0))
	line := &report.Timeline{Step: 0.005}
	gc := &report.GCFacts{Cycles: steps, PeakHeapMB: 12, LastLiveMB: 4, STWTotalMS: 3}
	for i := range steps {
		at, heap := float64(i), 4+math.Mod(float64(i), 20)/4
		line.Running, line.Runnable = append(line.Running, 1+random.Float64()*3), append(line.Runnable, random.Float64()*9)
		line.Blocked, line.Syscall = append(line.Blocked, 20+random.Float64()), append(line.Syscall, random.Float64())
		line.HeapMB, line.GoalMB, line.GC = append(line.HeapMB, heap), append(line.GoalMB, 9), append(line.GC, max(0, heap-8))
		gc.Collections = append(gc.Collections, report.GCCycle{At: at / 10, HeapMB: 8 + random.Float64(), LiveMB: 4, GoalMB: 9, PauseMS: random.Float64() / 10})
	}
	return []report.Evidence{
		{Kind: "trace", Source: "run.trace" + text, TraceFacts: &report.TraceFacts{Seconds: 1, Procs: 4, CoresBusy: 2.5, Timeline: line, Sites: []report.StartSite{{Function: "shop.work" + text, Count: 8, Running: 2}}}},
		{Kind: "gctrace", Source: "gc.log" + text, GCFacts: gc},
		{Kind: "load", Source: "/check" + text, LoadFacts: &report.LoadFacts{Requests: 9000, Throughput: 3000, Latency: []report.Percentile{{Percent: 50, Seconds: 0.001}, {Percent: 99, Seconds: 0.004}, {Percent: 100, Seconds: 0.02}}}},
		{Kind: "service", Source: "shop" + text, ServiceFacts: &report.ServiceFacts{Off: []string{"mutex"}, Snapshots: []report.Snapshot{{At: 1, Goroutines: 9}, {At: 2, Goroutines: 90, HeapBytes: 1e6}}}},
		{Kind: "goroutines", Source: "dump" + text, GoroutineFacts: &report.GoroutineFacts{Goroutines: 9, Groups: []report.GoroutineGroup{{Count: 9, State: "select", Function: "shop.wait" + text, Stack: []string{text}}}}},
	}
}

func render(t testing.TB, r *report.Report) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := html.Write(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func openReport(t *testing.T, r *report.Report) *tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, render(t, r), 0o666); err != nil {
		t.Fatal(err)
	}
	return openFile(t, path)
}
