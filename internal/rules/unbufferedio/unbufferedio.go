// Package unbufferedio is the cause unbuffered-io.
package unbufferedio

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "unbuffered-io",
	Area: "I/O",
}
