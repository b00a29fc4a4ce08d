// Package repeatedconstantwork is the cause repeated-constant-work.
package repeatedconstantwork

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "repeated-constant-work",
	Area: "Work done again",
}
