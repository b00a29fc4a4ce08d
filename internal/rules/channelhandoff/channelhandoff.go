// Package channelhandoff is the cause channel-handoff.
package channelhandoff

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "channel-handoff",
	Area: "Scheduling",
}
