package html_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	oldProfile  = "profile=BenchmarkCheck,+cpu,+old"
	allViews    = "overview samples trace collector load service scaling flame calls source"
	currentLine = `one("[aria-current=location]").dataset.line`
	frameNames  = `all("g.frame").map((g) => g.getAttribute("name")).sort().join(" ")`
	notices     = `document.querySelector("#notices").textContent`
	zoomed      = `new URLSearchParams(location.hash.split("?")[1]).has("from")`
)

func TestViews(t *testing.T) {
	b := openReport(t, everything(""))
	b.tour(allViews)
	for _, part := range []struct {
		name string
		test func(*tab)
	}{
		{"source", testSource}, {"flame", testFlame}, {"flame by keyboard", testFlameKeys}, {"calls", testCalls}, {"zoom", testZoom},
		{"theme", testTheme}, {"stale addresses", testStaleAddresses}, {"both graphs", testBothGraphs}, {"history", testHistory},
		{"place", testPlace}, {"place in the call graph", testCallGraphPlace}, {"hidden series", testHiddenSeries},
		{"focus", testFocusIsSeen}, {"labels", testDarkLabels}, {"phone", testPhone},
	} {
		t.Run(part.name, func(t *testing.T) { part.test(&tab{t, b.ctx}) })
	}
}

func TestAProfileWithNoSourceIsDrawn(t *testing.T) {
	r := report.New("show")
	stackstest.Attach(r, "delta.pprof", "", stackstest.At(30, "shop.Grow:1"), stackstest.At(-10, "shop.Shrink:2"))
	b := openReport(t, r)
	b.visit("flame")
	b.want(`one("[name='shop.Grow'] title").textContent`, "shop.Grow\n+30ms")
}

func testSource(b *tab) {
	b.visit("overview")
	b.want(`one("mark").textContent`, `regexp.MustCompile("^[a-z]+$")`)
	b.click(".finding .place a")
	b.want(currentLine, "16")
	b.want(`one("[aria-current] .cost").textContent`, "120µs60%")
	b.want(`all(".note").map((n) => n.className).join()`, "note finding,note decision")
	b.click("[name=assembly]")
	b.click("[name=decision]")
	b.reload()
	b.want(currentLine, "16")
	b.want(`all(".note").map((n) => n.className).join()`, "note finding,note assembly")
}

func testFlame(b *tab) {
	b.visit("flame")
	b.want(`one("[name='regexp.MustCompile'] title").textContent`, "regexp.MustCompile\n600ms → 0 (−600ms)")
	b.visit("flame?" + oldProfile)
	b.eval(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true}))`)
	b.press("(*regexp).")
	b.want(`one(".matches").textContent`, "20% matches")
	b.click(`g[name="regexp.MustCompile"]`)
	b.want(frameNames, "all regexp.MustCompile runtime.mallocgc shop.Check shop.valid testing.runN")
	b.want(currentLine, "16")
	b.click(".inspector a.place")
	b.want(currentLine, "16")

	b.eval("history.back()")
	b.want(`one(".inspector h3")?.textContent`, "regexp.MustCompile")
	b.click("[name=fold]")
	b.want(frameNames, "all runtime.gcBgMarkWorker shop.Check shop.valid")
	b.click("[name=invert]")
	b.want(frameNames, "all runtime.gcBgMarkWorker shop.Check shop.Check shop.valid")
}

func testFlameKeys(b *tab) {
	b.visit("flame?" + oldProfile)
	b.eval(`one("[name=invert]").focus()`)
	b.press(kb.Tab, kb.ArrowDown, kb.ArrowRight, kb.Enter)
	b.want(frameNames, "all runtime.gcBgMarkWorker runtime.scanobject")
	b.press(kb.Escape, kb.ArrowDown, kb.ArrowDown, kb.Tab, kb.Enter)
	b.want(`one(".listing [aria-current]")?.dataset.line`, "8")
}

func testCalls(b *tab) {
	b.visit("calls?q=^shop&" + oldProfile)
	b.want(`all(".match").map((n) => n.dataset.name).sort().join()`, "shop.Check,shop.valid")
	width := b.eval(`one("svg").clientWidth`)
	b.click(`[data-key="+"]`)
	b.want(`one("svg").clientWidth > `+width, "true")
	b.click(`[data-name="regexp.(*Regexp).MatchString"] a`)
	b.want(currentLine, "17")
}

func testZoom(b *tab) {
	b.visit("trace")
	b.want(`all("canvas").length`, "5")
	x, y, w, h := b.bounds(".u-over")
	b.do(chromedp.DragAndDropXY(x+w/4, y+h/2, x+w/2, y+h/2))
	b.want(`["from", "to"].map((end) => Number(new URLSearchParams(location.hash.split("?")[1]).get(end)).toFixed(2))`, "0.25,0.50")
	b.settle()
	b.eval(`one(".charts").focus()`)
	b.press("0")
	b.want(zoomed, "false")
	b.press("+")
	b.want(zoomed, "true")
}

func testTheme(b *tab) {
	const paper = `getComputedStyle(document.documentElement).backgroundColor`
	light := b.eval(paper)
	b.click("#theme")
	b.want(paper+` === "`+light+`"`, "false")
	b.reload()
	b.want(paper+` === "`+light+`"`, "false")
	b.click("#theme")
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script></title></pre>]]>--><x-made id="a" onclick='b'>&lt;{{.}}"'`
	b := openReport(t, everything(markup+"\x00\x1b\xff"))
	for _, view := range []string{"overview", "samples", "trace", "collector", "collector?panel=Settings,+Check", "load", "service", "scaling", "flame", "calls", "source?assembly=1"} {
		b.visit(view)
		b.want(`document.querySelectorAll("x-made, [onclick], parsererror").length`, "0")
		b.want("one('*').parentElement.textContent.includes(`"+markup+"`)", "true")
	}
}

func testStaleAddresses(b *tab) {
	for hash, says := range map[string]string{
		"nowhere":                         "no view “nowhere”",
		"flame?profile=BenchmarkGone&q=(": "“BenchmarkGone”, which this page does not have",
		"flame?zoom=1e9":                  "whole graph instead",
		"calls?type=length&scale=x":       "“length”",
		"trace?from=5&to=9":               "nothing was measured",
		"collector?from=5&to=NaN":         "nothing was measured",
		"scaling?panel=Gone":              "It shows “Check” instead",
		"source?file=shop.go&line=999":    "no line 999",
		"source?measure=7":                "“7”",
	} {
		b.visit(hash)
		b.wantIn(notices, says)
		b.want(`all("h1, svg, canvas, .row").some((drawn) => drawn.checkVisibility())`, "true")
	}
	b.visit("source?file=gone.go&line=16")
	b.wantIn(notices, "does not have the file “gone.go”")
	b.want(`one(".listing").checkVisibility()`, "false")
	b.pick("file", "shop.go")
	b.want(notices+` + one(".listing").checkVisibility()`, "true")
}
