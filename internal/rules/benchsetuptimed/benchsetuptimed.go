// Package benchsetuptimed is the cause bench-setup-timed.
package benchsetuptimed

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "bench-setup-timed",
	Area: "Benchmarks",
}
