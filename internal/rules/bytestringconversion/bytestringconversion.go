// Package bytestringconversion is the cause byte-string-conversion.
package bytestringconversion

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "byte-string-conversion",
	Area: "Allocation",
}
