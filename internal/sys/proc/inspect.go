package proc

import "time"

// Usage is what a running process has taken so far, with the processes that it started.
type Usage struct {
	CPU time.Duration
	// Peak is the most resident memory, in bytes.
	Peak int64
}
