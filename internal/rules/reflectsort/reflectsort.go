// Package reflectsort is the cause reflect-sort.
package reflectsort

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "reflect-sort",
	Area: "A dear way to do it",
}
