package html_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

// wantOnFirstScreen wants elements to show without scrolling, each below or beside the one before.
func (b *tab) wantOnFirstScreen(selectors ...string) {
	b.Helper()
	b.eval("scrollTo(0, 0)")
	above := 0.0
	for _, selector := range selectors {
		_, y, _, _ := b.bounds(selector)
		if y < above || y > 800 {
			b.Errorf("%s is %.0f pixels down, and what should come before it %.0f", selector, y, above)
		}
		above = y
	}
}

// copied clicks a button, and returns what it gave to the clipboard.
func (b *tab) copied(button string) string {
	b.Helper()
	b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.click(button)
	b.want(fmt.Sprintf("one(%q).textContent", button), "Copied")
	return b.eval("window.copied")
}

func TestATunesOverview(t *testing.T) {
	r := everything("")
	r.Patch = strings.ReplaceAll(shopPatch, "\n", "\r\n") + "+// é\n"
	r.Findings[0].Others = []report.Cost{{Share: new(0.5), Unit: report.UnitInuseBytes}}
	r.Hotspots[0].Unit = report.UnitInuseBytes
	r.Hotspots[0].Makeup = report.Makeup{
		MadeOf:  []report.Part{{Kind: report.PartMap, Share: 0.7}, {Kind: report.PartCode, Share: 0.3}},
		Callers: []report.Caller{{Place: report.Place{File: "shop.go", Line: 8}, Share: 1}},
	}
	b := openReport(t, r)
	b.want(`one("h1").textContent`, "better Kept 1 fix: Check takes 75% less time.")
	b.wantOnFirstScreen("h1", ".gain", ".estimate", ".patch code")
	b.want(`/inuse-|sec\/op|`+"`"+`/.test(one("h1").parentElement.innerText)`, "false")

	t.Run("patch", func(t *testing.T) {
		b := &tab{t, b.ctx}
		if got := b.copied(".patch code + .copy"); got != "pitstop apply 20010909-014640-000000-tune" {
			t.Errorf("the command is %q", got)
		}
		if got := b.copied(".patch .copy:has(+ [download='fix.patch'])"); got != r.Patch {
			t.Errorf("the patch is copied as %q", got)
		}
		b.click(".patch summary")
		b.wantIn(`(getSelection().selectAllChildren(one(".patch .diff")), getSelection())`, "+\n func valid(code string) bool {\n-\tre := ")
		b.want(`all(".patch .row").slice(2, 5).map((row) => ["::before", "::after"].map((side) => getComputedStyle(row, side).content).join(" "))`,
			`"" "16","15" "17","16" ""`)
	})
	t.Run("proposal", func(t *testing.T) {
		b := &tab{t, b.ctx}
		b.want(`all(".proposals :is(h4, .fate, .next, .settle, .printed pre)").map((part) => part.textContent).join(" | ")`,
			"unproven skip valid | Not kept, because the race gate was skipped. | Next: Give -allow race. | To settle it: Install one. | I edited valid.")
	})
	t.Run("what was measured", func(t *testing.T) {
		b := &tab{t, b.ctx}
		b.want(`all(".calls td").map((cell) => cell.textContent)`, "Calls/Check,Check,12,40,0,300 bytes,TestCheck")
		b.want(`one(".callers").textContent + "; " + one(".made-of").textContent`, "called from shop.go:8 (100%); 70% maps, 30% own code")
		b.wantIn(`one(".estimate").textContent`, "about 30% of CPU in prod.pprof")
		b.wantIn(`one(".unreached").textContent`, "shop.go:17 valid has 10% of CPU")
		b.wantIn(`one(".unmatched").textContent`, "shop.gone")
	})
}

// colorsIn names the colours of a verdict that the first chart has.
const colorsIn = `((canvas) => {
	const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
	const has = (r, g, b) => data.some((value, i) => i % 4 === 0 && value === r && data[i + 1] === g && data[i + 2] === b);
	return [has(0x0a, 0x63, 0xb0) && "blue", has(0xb8, 0x4a, 0x00) && "orange"].filter(Boolean);
})(one("canvas"))`

func TestARegression(t *testing.T) {
	r := manyRows(30)
	exact := compared("Check", report.UnitAllocs, 4, 2, report.Worse)
	exact.Low, exact.High = exact.Ratio, exact.Ratio
	few := compared("Rare", report.UnitTime, 1, 1.1, report.Inconclusive)
	few.Low, few.High = nil, nil
	r.Comparisons = append(r.Comparisons, few, exact, compared("Other", report.UnitTime, 1, 0.1, report.Better), compared("Check", report.UnitTime, 2e-4, 1.5, report.Worse))
	r.Verdict, r.Summary, r.Diff = report.Worse, "Check is slower.", "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n"+shopPatch
	r.Sources["shop.go"] = shopSource
	r.Shifts = []report.Shift{{Place: report.Place{File: "shop.go", Line: 16}, Side: "new", Workload: "BenchmarkCheck", Unit: report.UnitTime, New: 1e-4}}
	r.Trials = []report.Trial{{ID: "1", Setting: "GOGC=25", Outcome: report.Slower, Reason: "Check is 2x slower", Comparisons: []report.Comparison{
		compared("Check", report.UnitTime, 2e-4, 2, report.Worse), compared("Check", report.UnitPeakMemory, 1e7, 0.5, report.Better),
	}}}
	r.Scaling = []report.Scaling{{Name: "Check", Points: []report.ScalePoint{{Procs: 1, Seconds: 1, Speedup: 1}, {Procs: 2, Seconds: 2, Speedup: 0.5}}}}
	b := openReport(t, r)
	b.wantOnFirstScreen(".verdict.worse", ".gain.worse", ".culprit pre")
	b.wantOnFirstScreen(".compared .added")
	b.wantIn(`one(".culprit pre").textContent + one(".compared .file").textContent`, `MustCompile("^[a-z]+$")shop.go`)
	b.want(`all(".comparisons td:last-child").filter((cell) => cell.checkVisibility()).map((cell) => cell.textContent).join("; ")`,
		"+47% to +53% with 99% confidence, 24 pairs; exact, 24 pairs; -90% to -90% with 99% confidence, 24 pairs")
	b.want(`one(".more-rows summary").textContent`, "1 inconclusive row, and 30 that did not move")

	b.click(".gain.worse a")
	b.want(colorsIn, "orange")
	b.pick("panel", "Other, time")
	b.want(colorsIn, "blue")
	b.pick("panel", "Rare, time")
	b.wantIn(`one(".facts").textContent`, "Intervaltoo few samples for a range")
	for _, view := range []string{"scaling", "collector"} {
		b.visit(view)
		b.want(colorsIn, "orange")
	}
	b.want(`one(".tables td:last-child").textContent`, "Not kept, because Check is 2x slower.")
	b.click("td a")
	b.want(`one("[name=panel]").value`, "trial 1: Check, time")
}

func TestGatesThatStandAgainstAChange(t *testing.T) {
	const witness = "func TestWitness(t *testing.T) {\n\tvalid(\"<é>\")\n}\n"
	r := report.New("compare")
	r.Verdict, r.Summary, r.Sources["shop.go"] = report.Refused, "The change fails the tests gate.", shopSource
	r.Comparisons = []report.Comparison{compared("Check", report.UnitTime, 2e-4, 0.25, report.Better)}
	r.Gates = []report.Gate{
		{Gate: "build", Status: report.Passed, Detail: "1 package builds"},
		{Gate: "race", Status: report.Skipped, NothingToCheck: true, Detail: "no test runs the change"},
		{Gate: "equivalence", Status: report.Partial, Detail: "1 of 2 functions compared", Settle: "Add a test that calls `valid`."},
		{Gate: "tests", Status: report.Failed, Detail: "TestCheck fails\n" + strings.Repeat("x", 400), Witness: witness},
	}
	r.Uncompared = []report.Uncompared{{Func: "valid", File: "shop.go", Line: 15, Reason: "it reads a file"}}
	b := openReport(t, r)
	b.tour("overview samples source")
	b.wantOnFirstScreen(".verdict.refused", ".gate .failed", ".test", ".gate .partial", ".settle code", ".uncompared td", ".unearned .gain")
	if got := b.copied(".test .copy"); got != witness {
		t.Errorf("the witness is copied as %q", got)
	}
	b.click(".uncompared a")
	b.want(currentLine, "15")
}

func TestAServicesFiguresComeFirst(t *testing.T) {
	r := everything("")
	side := func(name string, throughput float64, errors int64) report.Evidence {
		return report.Evidence{Kind: "load", Source: "GET /check", Side: name, LoadFacts: &report.LoadFacts{
			Requests: 1000, Errors: errors, Throughput: throughput, Latency: []report.Percentile{{Percent: 99, Seconds: 6 / throughput}},
			Outcomes: map[string]int64{"200 OK": 1000 - errors, "503 Service Unavailable": errors},
		}}
	}
	r.Evidence = []report.Evidence{side("new", 3000, 250), side("old", 2000, 0)}
	b := openReport(t, r)
	b.wantOnFirstScreen("h1", ".glance .facts", ".glance .bad", ".gain")
	b.want(`all(".glance:first-of-type dd").map((figure) => figure.textContent).join("; ")`, "2,000 → 3,000; 3.00ms → 2.00ms; 0 of 1,000 → 250 of 1,000")
	b.want(`one(".glance .bad").textContent`, "25% of the new side's requests failed: 250 × 503 Service Unavailable.")
	b.wantIn(`one(".glance .hint").textContent`, "Only the rows say")
	b.click(".glance a")
	b.wantIn(`one(".alarm").textContent`, "requests failed")
	b.want(`one(".facts .worse dt").textContent + " " + all(".tables tr:last-child td").map((cell) => cell.textContent)`, "Errors 503 Service Unavailable,0,250")
}
