// Package serialwork is the cause serial-work.
package serialwork

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "serial-work",
	Area: "Scheduling",
}
