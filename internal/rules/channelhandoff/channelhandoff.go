// Package channelhandoff is the cause channel-handoff.
package channelhandoff

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "channel-handoff",
	Area:   "Scheduling",
	Title:  "handing small pieces of work over a channel",
	Why:    "When the other end is not ready, each value parks one goroutine and wakes another, which costs as much as the work that it carries.",
	Remedy: "Send a batch of items at a time and give the channel a buffer, or let each worker take a range of the input with no channel.",
	Before: `jobs := make(chan Item)
for _, item := range items {
	jobs <- item
}`,
	After: `jobs := make(chan []Item, workers)
for batch := range slices.Chunk(items, 256) {
	jobs <- batch
}`,
	HoldsBack: []string{"It makes no edit: a buffer changes what a sender knows once its send has returned."},
}
