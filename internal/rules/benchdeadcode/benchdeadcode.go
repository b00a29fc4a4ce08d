// Package benchdeadcode is the cause bench-dead-code.
package benchdeadcode

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "bench-dead-code",
	Area: "Benchmarks",
}
