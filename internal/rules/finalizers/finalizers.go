// Package finalizers is the cause finalizers. A profile shows it by itself, so it has no analyzer.
package finalizers

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "finalizers",
	Area:   "Allocation",
	Title:  "giving each object a finalizer or a cleanup",
	Why:    "The runtime takes a lock and keeps a record for each one, runs them all on other goroutines, and frees a finalized object a whole collection later.",
	Remedy: "Release the resource in a Close method, and keep a finalizer only on long-lived objects or in a debug build. runtime.AddCleanup is no cheaper.",
	Before: `func Open() *Handle {
	h := &Handle{id: acquire()}
	runtime.SetFinalizer(h, (*Handle).Close)
	return h
}`,
	After: `// Open returns a handle that the caller must Close.
func Open() *Handle {
	return &Handle{id: acquire()}
}`,
	HoldsBack: []string{"There is never an edit: every caller has to take over the release."},
}
