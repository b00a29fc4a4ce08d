// Package regexpcompile is the cause regexp-compile.
package regexpcompile

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "regexp-compile",
	Area: "Work done again",
}
