// Package lockcontention is the cause lock-contention.
package lockcontention

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "lock-contention",
	Area: "Scheduling",
}
