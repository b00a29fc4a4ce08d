// Package gcpressure is the cause gc-pressure.
package gcpressure

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "gc-pressure",
	Area: "Allocation",
}
