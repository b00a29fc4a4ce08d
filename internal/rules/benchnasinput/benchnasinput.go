// Package benchnasinput is the cause bench-n-as-input. Package benchcheck finds it.
package benchnasinput

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "bench-n-as-input",
	Area:   "Benchmarks",
	Title:  "a benchmark whose input depends on b.N",
	Why:    "go test raises b.N until the run is long enough, so faster code gets a larger input, and no two runs measure the same thing.",
	Remedy: "Give every operation an input of the same size. To vary it, cycle through a fixed set with i%len(inputs); to compare sizes, use b.Run.",
	Before: `for i := 0; i < b.N; i++ {
	sink = Fib(i)
}`,
	After: `for b.Loop() {
	Fib(20)
}`,
	HoldsBack: []string{"It gives no edit: only the author knows which input matters.", "It is silent where the cost of an operation is measured not to rise with b.N."},
}
