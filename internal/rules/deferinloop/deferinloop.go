// Package deferinloop is the cause defer-in-loop.
package deferinloop

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "defer-in-loop",
	Area: "A dear way to do it",
}
