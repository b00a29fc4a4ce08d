// Package slicegrowth is the cause slice-growth.
package slicegrowth

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "slice-growth",
	Area: "Allocation",
}
