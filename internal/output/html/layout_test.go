package html_test

import (
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// These are parts of TestViews: all of the page can be read, in any theme and at any width.

func testFocusIsSeen(b *tab) {
	b.resize(1280, 400)
	b.visit("overview")
	b.eval(`all("a").at(-1).focus()`)
	for range 8 {
		// From just under the header, where a browser would see no need to scroll.
		b.eval(`scrollBy(0, document.activeElement.getBoundingClientRect().top - 72)`)
		b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
		b.want(`document.activeElement.getBoundingClientRect().top >= document.querySelector("header").offsetHeight`, "true")
	}
}

// leastContrast paints each frame and its name as the page does, and gives the worst ratio of their luminances.
const leastContrast = `Math.min(...all("g.frame").map((frame) => {
	const pixel = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
	const luminance = (...layers) => {
		for (const [color, opacity] of [[getComputedStyle(document.documentElement).backgroundColor, 1], ...layers]) {
			Object.assign(pixel, {fillStyle: color, globalAlpha: opacity}).fillRect(0, 0, 1, 1);
		}
		const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const [{opacity}, box, name] = [frame, frame.querySelector("rect"), frame.querySelector("div")].map((part) => getComputedStyle(part));
	const ratio = luminance([name.color, opacity]) / luminance([box.fill, opacity * box.fillOpacity]);
	return Math.max(ratio, 1 / ratio);
}))`

func testDarkLabels(b *tab) {
	for range 2 {
		b.click("#theme")
		for _, profile := range []string{oldProfile, ""} {
			b.visit("flame?" + profile)
			b.click(`g[name="shop.valid"]`)
			b.want(`all(".fade").length > 0`, "true")
			b.want(`((ratio) => ratio >= 4.5 || ratio)(`+leastContrast+`)`, "true")
		}
	}
}

func testPhone(b *tab) {
	b.resize(390, 560)
	b.want(`((button) => Math.min(button.offsetWidth, button.offsetHeight) >= 24)(document.querySelector("#theme"))`, "true")

	b.visit("flame?" + oldProfile)
	b.eval(`(scrollTo(0, 0), one('g[name="runtime.mallocgc"]').dispatchEvent(new MouseEvent("click", {bubbles: true})))`)
	b.want(`one(".inspector h3").textContent`, "runtime.mallocgc")
	b.want(`one("[data-pointed] rect").getBoundingClientRect().bottom <= one(".inspector").getBoundingClientRect().top`, "true")

	// The tour has seen that no table is cut off. A stacked one names each cell's column.
	b.visit("trace")
	b.want(`getComputedStyle(one(".stacked td:last-child"), "::before").content`, `"In system calls"`)
}
