// Package reflectbinary is the cause reflect-binary.
package reflectbinary

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "reflect-binary",
	Area: "A dear way to do it",
}
