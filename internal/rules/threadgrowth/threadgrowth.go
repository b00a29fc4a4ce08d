// Package threadgrowth is the cause thread-growth.
package threadgrowth

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "thread-growth",
	Area: "Growth over time",
}
