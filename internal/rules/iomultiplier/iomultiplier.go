// Package iomultiplier is the cause io-multiplier.
package iomultiplier

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "io-multiplier",
	Area: "I/O",
}
