// Package splitforpart is the cause split-for-part.
package splitforpart

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "split-for-part",
	Area: "A dear way to do it",
}
