// Package benchnoloop is the cause bench-no-loop. Package benchcheck finds it.
package benchnoloop

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "bench-no-loop",
	Area:   "Benchmarks",
	Title:  "a benchmark with no loop",
	Why:    "go test divides the time by b.N, and raises b.N as far as it goes, so the figure says nothing.",
	Remedy: "Put the work in a loop: for b.Loop() { ... }, or before Go 1.24, for i := 0; i < b.N; i++ { ... }.",
	Before: `b.ResetTimer()
sink = Sum(values)`,
	After: `for b.Loop() {
	Sum(values)
}`,
	HoldsBack: []string{"It gives no edit: only the author knows which lines are set-up.", "It is silent where the benchmark reports its own ns/op."},
}
