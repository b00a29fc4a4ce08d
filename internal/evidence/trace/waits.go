package trace

import (
	"strings"
	"time"

	exptrace "golang.org/x/exp/trace"
)

func (a *analysis) block(g *goroutine, t *exptrace.StateTransition) {
	if g.site == nil || t.Stack == exptrace.NoStack {
		return
	}
	facts := a.stacks.digest(t.Stack)
	p := facts.point
	if facts.site != g.site {
		if g.site.waits[p] == nil {
			g.site.waits[p] = &wait{line: a.line(p)}
		}
		facts.site, facts.wait = g.site, g.site.waits[p]
	}
	w := facts.wait
	if w.reason == "" && t.Reason != "" {
		w.reason = t.Reason
		w.sync = strings.HasPrefix(t.Reason, "chan ") || strings.HasPrefix(t.Reason, "sync") || t.Reason == "select"
	}
	g.wait = w
	w.count++
	l := w.line
	l.Waits++
	l.waiting++
	if l.waiting == 1 {
		l.since = a.now
	}
	switch {
	case p.Op == Lock:
		a.locked++
	case p.Op == Call && t.Reason != "":
		l.Trips++
	case p.Op == netRead:
		g.answered()
	}
}

func (a *analysis) endWait(w *wait, spent time.Duration) {
	w.time += spent
	l := w.line
	l.Waited += spent
	if l.waiting--; l.waiting == 0 {
		l.Occupied += a.now - l.since
	}
	if l.Op == Lock {
		a.locked--
	}
}

// woken notes what ended g's wait.
func (a *analysis) woken(g *goroutine, e *exptrace.Event) {
	at := g.wait.line.Point
	waker, facts := a.goroutine(e.Goroutine()), a.stacks.digest(e.Stack())
	byAnother := waker != nil && waker != g
	if !byAnother || !facts.wakes || !g.wait.sync {
		// The poller, a timer or the collector woke it.
		if g.wait.sync || g.wait.reason == "network" || g.wait.reason == "sleep" {
			g.streak, g.inBulk = 0, false
		}
		return
	}
	by := facts.point
	waking := g.wait.wokenBy(by, waker.site)
	waking.count++
	switch {
	case isChannel(at.Op) && isChannel(by.Op):
		g.streak++
		if max(g.streak, waker.streak) >= bulk {
			if waking.handoff == nil {
				waking.handoff = &Handoff{Waiter: at, Waker: by, Between: [2]*Site{g.site, waker.site}}
				a.Handoffs = append(a.Handoffs, waking.handoff)
			}
			waking.handoff.Count++
		}
	case at.Op == OtherOp || at.Op == Call:
		g.streak, g.inBulk = 0, false // a library waited on its behalf
	}
}

func isChannel(op Op) bool { return op == Send || op == Receive || op == Select }

func (a *analysis) enterSyscall(g *goroutine, stack exptrace.Stack) {
	if stack == exptrace.NoStack {
		return
	}
	g.call = a.line(a.stacks.digest(stack).point)
	switch g.call.Op {
	case Open:
		g.call.Trips++
	case netWrite:
		g.request = g.call
	case netRead:
		g.answered()
	}
}

// answered counts a round trip, if g wrote to the network before this read.
func (g *goroutine) answered() {
	if g.request != nil {
		g.request.Trips++
		g.request = nil
	}
}
