// Package benchsetuptimed is the cause bench-setup-timed. Package benchcheck finds it.
package benchsetuptimed

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "bench-setup-timed",
	Area:   "Benchmarks",
	Title:  "a benchmark that times its set-up",
	Why:    "The timer runs from the start of the function, so making the input is counted as if it were the work.",
	Remedy: "Make the input once, above the loop, and then call b.ResetTimer() or loop with b.Loop().",
	Before: `table := Load()
for i := 0; i < b.N; i++ {
	sink = Find(table, key)
}`,
	After: `table := Load()
for b.Loop() {
	Find(table, key)
}`,
	HoldsBack: []string{"It gives no edit: a benchmark is what changes are measured by, so only its author changes it.", "Set-up inside the loop may be meant, so there the benchmark stays valid."},
}
