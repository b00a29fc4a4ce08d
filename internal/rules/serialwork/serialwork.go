// Package serialwork is the cause serial-work.
package serialwork

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "serial-work",
	Area:   "Scheduling",
	Title:  "a long loop of independent rounds on one core",
	Why:    "The other cores are idle while this loop runs, though no round needs the result of another.",
	Remedy: "Split the loop's range into a few large pieces for each core, run them in goroutines, and combine any sums or lists afterwards.",
	Before: `for y := range height {
	drawRow(img, y)
}`,
	After: `var wg sync.WaitGroup
workers := runtime.GOMAXPROCS(0)
for w := range workers {
	wg.Go(func() {
		for y := w; y < height; y += workers {
			drawRow(img, y)
		}
	})
}
wg.Wait()`,
	HoldsBack: []string{"It makes no edit: the rounds only look independent, and the caller may have other work for the cores."},
}
