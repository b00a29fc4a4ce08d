// Package notimeout is the cause no-timeout.
package notimeout

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "no-timeout",
	Area: "I/O",
}
