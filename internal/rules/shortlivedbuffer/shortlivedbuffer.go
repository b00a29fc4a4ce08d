// Package shortlivedbuffer is the cause short-lived-buffer.
package shortlivedbuffer

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "short-lived-buffer",
	Area: "Allocation",
}
