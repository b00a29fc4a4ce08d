package notimeout

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
)

type kind uint8

const (
	httpCall   kind = iota
	connRead        // while a request waits for it
	newClient       // a server waits for a request's header
	idleClient      // or for the next request
)

// minIdleClients is more idle connections than a few healthy clients keep.
const minIdleClients = 100

// A Wait is a wait for a peer, at the user's line that could bound it.
type Wait struct {
	At     profile.Frame
	kind   kind
	callee string
}

// Waits says what peer a group of goroutines waits for, if any. A server's
// wait is at the line that serves, which another goroutine of the dump shows.
func Waits(g *goroutines.Group, dump *goroutines.Dump, own func(*profile.Frame) bool) []Wait {
	if i := g.Stack.Index(own); i > 0 {
		wait := Wait{At: g.Stack[i], callee: g.Stack[i-1].Name}
		switch inner := g.Stack[:i]; {
		case inner.Has("net/http.(*Client).do") && (g.State == "select" || g.State == "IO wait"):
			return []Wait{wait}
		case g.State == "IO wait" && inner.Has("net.(*conn).Read") && !inner.Has("net/http.") &&
			inner.Index((*profile.Frame).OutsideStandard) < 0 && g.Stack.Has("net/http.serverHandler"):
			wait.kind = connRead
			return []Wait{wait}
		}
		return nil
	}
	switch {
	case g.State != "IO wait" || !g.Stack.Has("net/http.(*conn).serve") || g.Stack.Has("net/http.serverHandler"):
		return nil
	case g.Stack.Has("net/http.(*conn).readRequest"):
		return servers(dump, own, newClient)
	case g.Count >= minIdleClients:
		return servers(dump, own, idleClient)
	}
	return nil
}

// servers returns the one line that serves HTTP. Among several, a dump does not tell whose client waits.
func servers(dump *goroutines.Dump, own func(*profile.Frame) bool, k kind) []Wait {
	var waits []Wait
	for _, g := range dump.Groups {
		if i := g.Stack.Index(own); i > 0 && g.Stack[:i].Has("net/http.(*Server).Serve") {
			waits = append(waits, Wait{At: g.Stack[i], kind: k, callee: g.Stack[i-1].Name})
		}
	}
	if len(waits) != 1 {
		return nil
	}
	return waits
}

func (w Wait) calls(names ...string) bool {
	return slices.Contains(names, strings.TrimPrefix(w.callee, "net/http."))
}

// What words the wait as the start of a headline.
func (w Wait) What() string {
	switch w.kind {
	case httpCall:
		return "an HTTP call waits"
	case connRead:
		return "a request waits on a connection"
	}
	return "the server waits for silent clients"
}

// Remedy says how to bound the wait.
func (w Wait) Remedy() string {
	switch w.kind {
	case httpCall:
		return "Use an http.Client with a Timeout, or make the request with a context that has a deadline."
	case connRead:
		return "Call SetDeadline on the connection before each exchange."
	}
	return "Serve from an http.Server with ReadHeaderTimeout and IdleTimeout set."
}
