// Package benchdeadcode is the cause bench-dead-code. Package benchcheck finds it.
package benchdeadcode

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "bench-dead-code",
	Area:   "Benchmarks",
	Title:  "a benchmark whose work the compiler removed",
	Why:    "Once a call is inlined, the compiler drops whatever has no effect, and works out whatever has constant arguments.",
	Remedy: "Write the loop as for b.Loop(), which keeps results alive from Go 1.24 on, or add the result to a package variable.",
	Before: `for i := 0; i < b.N; i++ {
	Hash(uint64(i))
}`,
	After: `for i := 0; b.Loop(); i++ {
	Hash(uint64(i))
}`,
	HoldsBack: []string{"It gives no edit: a benchmark is what changes are measured by, so only its author changes it."},
}
