// Package largecopy is the cause large-copy.
package largecopy

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "large-copy",
	Area: "A dear way to do it",
}
