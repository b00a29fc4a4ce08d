// Package regexpforsimplematch is the cause regexp-for-simple-match.
package regexpforsimplematch

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "regexp-for-simple-match",
	Area: "A dear way to do it",
}
