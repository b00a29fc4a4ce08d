// Package cgocalls is the cause cgo-calls.
package cgocalls

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "cgo-calls",
	Area: "A dear way to do it",
}
