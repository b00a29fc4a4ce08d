// Package fmtformatting is the cause fmt-formatting.
package fmtformatting

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "fmt-formatting",
	Area: "A dear way to do it",
}
