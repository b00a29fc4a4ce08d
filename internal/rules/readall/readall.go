// Package readall is the cause read-all.
package readall

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "read-all",
	Area: "I/O",
}
