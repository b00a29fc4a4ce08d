// Package tinygoroutines is the cause tiny-goroutines.
package tinygoroutines

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "tiny-goroutines",
	Area: "Scheduling",
}
