package goroutineleak

import (
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
)

// RemedyFor returns the remedy that fits what a group waits for.
func RemedyFor(g *goroutines.Group) string {
	switch {
	case g.Stack.Has("net/http.(*persistConn).readLoop", "net/http.(*persistConn).writeLoop"):
		return "Close the Body of every HTTP response, and share one Transport instead of making one for each call."
	case strings.HasSuffix(g.State, "(nil chan)"):
		return "Make the channel before it is used: a nil channel blocks for ever."
	case g.State == "chan send":
		return "Give the channel room for every value that may go unread, or select on ctx.Done() beside the send."
	case g.State == "chan receive":
		return "Close the channel when no more will be sent, or select on ctx.Done() beside the receive; stopping a ticker does not close its channel."
	case strings.Contains(g.State, "Mutex"):
		return "Find the path that returns without unlocking, or the goroutine that blocks while it holds the lock."
	}
	return Rule.Remedy
}
