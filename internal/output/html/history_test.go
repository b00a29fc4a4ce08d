package html_test

import (
	"github.com/chromedp/chromedp/kb"
)

// These are parts of TestViews: place, focus and settings stay as the reader moves about.

const focused = `document.activeElement.textContent`

func testBothGraphs(b *tab) {
	const choices = `one("[name=profile]").value + " " + one("[name=q]").value`
	b.visit("flame?q=valid&zoom=2&" + oldProfile)
	b.click("nav [data-view=calls]")
	b.want(choices, "BenchmarkCheck, cpu, old valid")
	b.click("nav [data-view=flame]")
	b.want(`one(".reset").disabled`, "false")

	b.click("nav [data-view=calls]")
	b.pick("profile", "BenchmarkCheck, cpu, new")
	b.click("nav [data-view=flame]")
	b.want(choices+` + " " + one(".reset").disabled`, "BenchmarkCheck, cpu, new valid true")
}

func testHistory(b *tab) {
	b.visit("flame?" + oldProfile)
	b.click(`g[name="regexp.MustCompile"]`)
	b.pick("profile", "BenchmarkCheck, cpu, new")
	b.back()
	b.want(`one(".inspector h3").textContent`, "regexp.MustCompile")

	b.visit("collector")
	b.click(`[data-key="+"]`)
	b.pick("panel", "Settings, Check")
	b.back()
	b.want(zoomed, "true")
}

func testPlace(b *tab) {
	const low = `.table td.place a[href*="measure"]`
	b.visit("overview")
	b.eval(`one(".more-rows").open = true`)
	b.eval(`one('` + low + `').scrollIntoView({block: "center"})`)
	top := b.eval("scrollY")
	b.click(low)
	b.want("scrollY", "0")
	b.back()
	b.want(`scrollY > 860 && scrollY`, top)
	b.want(focused, "shop.go:16")
	b.reload()
	b.want(`scrollY + " " + one(".more-rows").open`, top+" true")

	// A line's number changes the line and nothing else.
	b.resize(1280, 400)
	b.visit("source?file=shop.go&assembly=1&decision=0&measure=CPU+time+in+BenchmarkCheck+(new)")
	b.eval(`one('[data-line="17"]').scrollIntoView({block: "center"})`)
	const settings = `[one("[name=assembly]").checked, one("[name=decision]").checked, ` + measureShown + `, one(".listing").scrollTop, scrollY]`
	before := b.eval(settings)
	b.click(`[data-line="17"] .number`)
	b.want(currentLine, "17")
	b.want(settings, before)
}

func testCallGraphPlace(b *tab) {
	b.resize(1280, 400)
	b.visit("calls?" + oldProfile)
	b.eval(`one('[data-key="+"]').focus()`)
	b.press(kb.Enter, kb.Enter)
	b.want(`location.hash.includes("scale=1.56") && `+focused, "+")

	// Zooming keeps to the part that was scrolled to.
	const middle = `((box) => ((box.scrollTop + box.clientHeight / 2) / box.scrollHeight).toFixed(1))(one(".graph"))`
	const leaf = `[data-name="runtime.mallocgc"] a`
	b.eval(`(one(".graph").focus(), one(".graph").scrollTop = 250)`)
	before := b.eval(middle)
	b.press("+", "+")
	b.want(middle, before)

	b.eval(`one('` + leaf + `').scrollIntoView({block: "center", inline: "center"})`)
	top := b.eval(`one(".graph").scrollTop`)
	b.click(leaf)
	b.back()
	b.want(`one(".graph").scrollTop > 0 && one(".graph").scrollTop`, top)
	b.want(`document.activeElement.parentElement.dataset.name`, "runtime.mallocgc")
}

func testHiddenSeries(b *tab) {
	const hidden = `all(".u-series.u-off").map((series) => series.textContent.trim())`
	for view, series := range map[string]string{"collector": "heap at the end", "scaling": "measured", "samples": "old"} {
		b.visit(view)
		b.click(".u-series:nth-child(2) th")
		b.want(hidden, series)
		b.eval(`one(".charts").focus()`)
		b.press("+")
		b.want(hidden, series)
	}
	// The keyboard can switch a series on again, and stays on its name.
	b.eval(`one(".u-off th").focus()`)
	name := b.eval(focused)
	b.press(kb.Enter)
	b.want(hidden+" + "+focused, name)
}
