// Package snapshot describes how a running program changed while it was watched.
package snapshot

import (
	"time"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// A Series is the snapshots of one program in order, and what was asked of it meanwhile.
type Series struct {
	Snapshots []Snapshot
	// Rested is taken after the load has stopped, when work in flight has drained. It may be nil.
	Rested *Snapshot
	// Requests counts the load's requests during the heap profile, and TracedRequests during the trace.
	Requests, TracedRequests int64
}

// A Snapshot is a program at one moment. Any part may be missing.
type Snapshot struct {
	At         time.Duration
	Requests   int64 // of the load, so far
	Goroutines *goroutines.Dump
	Heap       *profile.Profile
	Threads    int
}
