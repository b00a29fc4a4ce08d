// Package escape is the cause escape.
package escape

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "escape",
	Area: "Allocation",
}
