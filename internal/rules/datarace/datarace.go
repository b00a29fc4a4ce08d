// Package datarace is the cause data-race.
package datarace

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "data-race",
	Area: "Scheduling",
}
