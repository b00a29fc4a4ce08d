// Package mapgrowth is the cause map-growth.
package mapgrowth

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "map-growth",
	Area: "Allocation",
}
