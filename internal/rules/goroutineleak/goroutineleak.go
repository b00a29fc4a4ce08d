// Package goroutineleak is the cause goroutine-leak.
package goroutineleak

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "goroutine-leak",
	Area: "Growth over time",
}
