// Package benchnoloop is the cause bench-no-loop.
package benchnoloop

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "bench-no-loop",
	Area: "Benchmarks",
}
