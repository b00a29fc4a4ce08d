// Package lockcontention is the cause lock-contention.
package lockcontention

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "lock-contention",
	Area:   "Scheduling",
	Title:  "goroutines that queue for one lock",
	Why:    "Only one goroutine at a time can do the work under the lock, so more cores and more clients only lengthen the queue.",
	Remedy: "Hold the lock only to read or change the shared state, and do the slow work outside it; if it is already short, shard the state, or use an atomic or a total for each goroutine.",
	Before: `s.mu.Lock()
defer s.mu.Unlock()
s.next++
return sign(s.next)`,
	After: `s.mu.Lock()
s.next++
n := s.next
s.mu.Unlock()
return sign(n)`,
	HoldsBack: []string{"It makes no edit: the source does not say what the lock protects."},
}
