// Package goroutineleak is the cause goroutine-leak.
package goroutineleak

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "goroutine-leak",
	Area:   "Growth over time",
	Title:  "goroutines that never end",
	Why:    "A blocked goroutine is never collected, and neither is its stack or anything that it points to.",
	Remedy: "Give each goroutine a way to end: select on ctx.Done() beside the wait, and cancel the context when its work is no longer wanted.",
	Before: `answers := make(chan int)
for _, depot := range depots {
	go func() { answers <- ask(depot) }()
}
return <-answers`,
	After: `answers := make(chan int, len(depots))
for _, depot := range depots {
	go func() { answers <- ask(depot) }()
}
return <-answers`,
	HoldsBack: []string{"It makes no edit: when a goroutine should give up is the program's choice."},
}
