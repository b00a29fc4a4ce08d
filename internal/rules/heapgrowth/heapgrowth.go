// Package heapgrowth is the cause heap-growth.
package heapgrowth

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "heap-growth",
	Area: "Growth over time",
}
