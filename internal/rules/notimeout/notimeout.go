// Package notimeout is the cause no-timeout.
package notimeout

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "no-timeout",
	Area:   "I/O",
	Title:  "waiting for a peer with no deadline",
	Why:    "A peer that never answers holds a goroutine, its memory and a connection for good, and one slow peer can use them all up.",
	Remedy: "Give the wait a deadline: a Timeout on the client, a context that expires, or ReadHeaderTimeout and IdleTimeout on the server.",
	Before: `resp, err := http.Get(url)`,
	After: `var client = &http.Client{Timeout: 5 * time.Second}

resp, err := client.Get(url)`,
	HoldsBack: []string{"It makes no edit: a deadline turns a slow answer into an error."},
}
