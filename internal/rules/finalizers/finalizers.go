// Package finalizers is the cause finalizers.
package finalizers

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "finalizers",
	Area: "Allocation",
}
