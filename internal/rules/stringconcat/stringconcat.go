// Package stringconcat is the cause string-concat.
package stringconcat

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "string-concat",
	Area: "Allocation",
}
