// Package benchnasinput is the cause bench-n-as-input.
package benchnasinput

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "bench-n-as-input",
	Area: "Benchmarks",
}
