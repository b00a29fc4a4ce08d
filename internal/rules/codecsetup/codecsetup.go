// Package codecsetup is the cause codec-setup.
package codecsetup

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "codec-setup",
	Area: "Work done again",
}
