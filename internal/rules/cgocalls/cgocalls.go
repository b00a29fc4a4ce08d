// Package cgocalls is the cause cgo-calls. Only a profile tells the cost of
// crossing into C from the work done there, so it has no analyzer.
package cgocalls

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "cgo-calls",
	Area:   "A dear way to do it",
	Title:  "calling C for small pieces of work",
	Why:    "Each call into C tells the scheduler, switches stacks and checks its pointers. That costs as much as dozens of Go calls, and is more than a small C function does.",
	Remedy: "Pass the whole slice and loop in C, or write the small function in Go.",
	Before: `for _, v := range values {
	sum += float64(C.scale(C.double(v)))
}`,
	After:     `sum := float64(C.scale_all((*C.double)(&values[0]), C.size_t(len(values))))`,
	HoldsBack: []string{"There is never an edit: the remedy needs new C code.", "Calls that spend their time working in C are no finding."},
}
