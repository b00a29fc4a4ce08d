// Package datarace is the cause data-race. The race detector finds it, so it has no analyzer.
package datarace

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "data-race",
	Area:   "Scheduling",
	Title:  "a data race",
	Why:    "Two goroutines use the same memory, at least one writes it, and nothing puts them in order. The result is undefined, so no timing of this code can be trusted.",
	Remedy: "Guard both accesses with one mutex, use sync/atomic for a counter, or give each goroutine its own copy and combine them at the end.",
	Before: `var served int64

func handle() { served++ }`,
	After: `var served atomic.Int64

func handle() { served.Add(1) }`,
	HoldsBack: []string{"There is never an edit: only the author knows what has to happen together.", "It is looked for only under diagnose -race, and found only in code that runs."},
}
