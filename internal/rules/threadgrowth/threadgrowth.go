// Package threadgrowth is the cause thread-growth.
package threadgrowth

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "thread-growth",
	Area:   "Growth over time",
	Title:  "goroutines that each hold a thread",
	Why:    "A goroutine in a blocking system call or C call, or locked to its thread, keeps that thread; the runtime starts another, and ends the program at 10,000.",
	Remedy: "Bound how many goroutines make this call at once, with a semaphore or a few workers, and make sure that the call returns.",
	Before: `go lookup(name)`,
	After: `slots <- struct{}{}
go func() {
	defer func() { <-slots }()
	lookup(name)
}()`,
	HoldsBack: []string{"It makes no edit: a bound makes callers wait."},
}
