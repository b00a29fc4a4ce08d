package trace

import (
	"strings"
	"time"

	exptrace "golang.org/x/exp/trace"
)

// bulk is how many goroutines or hand-offs in a row make a batch of work,
// as against the few that one request needs.
const bulk = 8

type goroutine struct {
	site  *Site
	state exptrace.GoState
	since time.Duration
	// The times in each state go to the site when the goroutine or the trace
	// ends, because an old goroutine's site is known only once it shows a stack.
	running, runnable, blocked, syscall time.Duration

	wait    *wait // while it is blocked
	call    *Line // while it is in a system call
	request *Line // where it wrote to the network and has not yet read
	// streak counts its go statements and hand-offs since it last waited for
	// the outside world. A new goroutine takes over its creator's.
	streak  int
	inBulk  bool
	marking bool // for the collector, and not just because the core was idle
	regions []time.Duration
}

type siteKey struct {
	function string
	creator  *Point
}

const unknownFunction = "(unknown)"

func (a *analysis) site(function string, creator *Point) *Site {
	key := siteKey{function, creator}
	s := a.sites[key]
	if s == nil {
		s = &Site{Function: function, Creator: creator, Runtime: isRuntime(function), waits: map[*Point]*wait{}}
		a.sites[key] = s
		a.Sites = append(a.Sites, s)
	}
	return s
}

// isRuntime reports whether a goroutine serves the runtime or the recording, by its first function.
func isRuntime(function string) bool {
	for _, prefix := range []string{"runtime.", "runtime/trace.", "runtime/pprof.profileWriter", "os/signal.loop", "unique."} {
		if strings.HasPrefix(function, prefix) {
			return function != "runtime.main"
		}
	}
	return false
}

func (a *analysis) line(p *Point) *Line {
	l := a.lines[p]
	if l == nil {
		l = &Line{Point: p}
		a.lines[p] = l
		a.Lines = append(a.Lines, l)
	}
	return l
}

func (a *analysis) transition(e *exptrace.Event, t *exptrace.StateTransition) {
	a.transitions++
	id := t.Resource.Goroutine()
	from, to := t.Goroutine()
	g := a.goroutines[id]
	if g == nil {
		g = a.newGoroutine(id)
	}
	if from == exptrace.GoNotExist && t.Stack != exptrace.NoStack {
		a.created(g, e, t)
	} else if g.site == nil && t.Stack != exptrace.NoStack {
		a.identify(g, a.stacks.digest(t.Stack).root)
	}
	if g.state == to {
		// Each generation repeats every goroutine's state.
		if to == exptrace.GoWaiting && g.wait == nil {
			a.block(g, t)
		}
		return
	}
	if g.wait != nil {
		a.woken(g, e)
	}
	a.leave(g)
	a.enter(g, to)
	switch to {
	case exptrace.GoWaiting:
		if from != exptrace.GoNotExist {
			a.block(g, t)
		}
	case exptrace.GoSyscall:
		a.enterSyscall(g, t.Stack)
	case exptrace.GoNotExist:
		if g.inBulk {
			g.site.Bulk.add(g.running + g.syscall)
		}
		a.retire(g)
		delete(a.goroutines, id)
		a.spare = append(a.spare, g)
	}
}

func (a *analysis) newGoroutine(id exptrace.GoID) *goroutine {
	var g *goroutine
	if n := len(a.spare); n > 0 {
		g, a.spare = a.spare[n-1], a.spare[:n-1]
	} else {
		g = new(goroutine)
	}
	*g = goroutine{state: exptrace.GoUndetermined, since: a.now}
	a.goroutines[id] = g
	return g
}

func (a *analysis) created(g *goroutine, e *exptrace.Event, t *exptrace.StateTransition) {
	root := a.stacks.digest(t.Stack).root
	if root == "" {
		return
	}
	var at *Point
	// The old format announces the goroutines that exist as if runtime/trace had started them.
	if p := a.stacks.digest(e.Stack()).point; p.Named.Name != "" && p.Callee != "runtime/trace.Start" {
		at = p
	}
	g.site = a.site(root, at)
	creator := a.goroutines[e.Goroutine()]
	switch {
	case creator == nil || at == nil:
	case at.Op == Go:
		creator.streak++
		g.streak, g.inBulk = creator.streak, creator.streak >= bulk
	case strings.HasPrefix(root, "net/http."):
		creator.streak = 0 // a server starts a reader for each request
	}
}

// identify gives a site to a goroutine that is older than the trace.
func (a *analysis) identify(g *goroutine, root string) {
	if root != "" {
		a.count(g, -1)
		g.site = a.site(root, nil)
		a.count(g, +1)
	}
}

// count adds g's state to the counts of goroutines, or takes it away.
func (a *analysis) count(g *goroutine, by int) {
	if g.state == exptrace.GoRunning {
		a.timeline.level[runningRow] += float64(by)
	}
	if g.site != nil && g.site.Runtime {
		return
	}
	switch g.state {
	case exptrace.GoRunning:
		a.wanting += by
		a.working += by
	case exptrace.GoRunnable:
		a.wanting += by
		a.timeline.level[runnableRow] += float64(by)
	case exptrace.GoWaiting:
		a.timeline.level[blockedRow] += float64(by)
	case exptrace.GoSyscall:
		a.timeline.level[syscallRow] += float64(by)
	}
}

func (a *analysis) enter(g *goroutine, state exptrace.GoState) {
	g.state, g.since = state, a.now
	a.count(g, +1)
}

// leave books the time that g has spent in its state.
func (a *analysis) leave(g *goroutine) {
	a.count(g, -1)
	spent := a.now - g.since
	switch g.state {
	case exptrace.GoRunning:
		g.running += spent
		if g.marking {
			a.collector.marking += spent
		}
	case exptrace.GoRunnable:
		g.runnable += spent
	case exptrace.GoSyscall:
		if g.syscall += spent; g.call != nil {
			g.call.Syscall += spent
			g.call = nil
		}
	case exptrace.GoWaiting:
		if g.blocked += spent; g.wait != nil {
			a.endWait(g.wait, spent)
			g.wait = nil
		}
	}
}

func (a *analysis) retire(g *goroutine) {
	s := g.site
	if s == nil {
		s = a.site(unknownFunction, nil)
	}
	s.Count++
	s.Running += g.running
	s.Runnable += g.runnable
	s.Blocked += g.blocked
	s.Syscall += g.syscall
}

func (a *analysis) block(g *goroutine, t *exptrace.StateTransition) {
	if g.site == nil || t.Stack == exptrace.NoStack {
		return
	}
	p := a.stacks.digest(t.Stack).point
	w := g.site.waits[p]
	if w == nil {
		w = &wait{line: a.line(p), wakers: map[*Point]int{}}
		g.site.waits[p] = w
	}
	if w.reason == "" && t.Reason != "" {
		w.reason = t.Reason
		w.sync = strings.HasPrefix(t.Reason, "chan ") || strings.HasPrefix(t.Reason, "sync") || t.Reason == "select"
	}
	g.wait = w
	w.count++
	l := w.line
	l.Waits++
	if l.waiting++; l.waiting == 1 {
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
	waker := a.goroutines[e.Goroutine()]
	by := a.stacks.digest(e.Stack()).point
	if waker == nil || waker == g || by.Named.Name == "" || by.Named.InRuntime() || !g.wait.sync {
		// The poller, a timer or the collector woke it.
		if g.wait.sync || g.wait.reason == "network" || g.wait.reason == "sleep" {
			g.streak, g.inBulk = 0, false
		}
		return
	}
	g.wait.wakers[by]++
	switch {
	case isChannel(at.Op) && isChannel(by.Op):
		if g.streak++; max(g.streak, waker.streak) >= bulk {
			a.countHandoff(Handoff{Waiter: at, Waker: by, Between: [2]*Site{g.site, waker.site}})
		}
	case at.Op == OtherOp || at.Op == Call:
		g.streak, g.inBulk = 0, false // a library waited on its behalf
	}
}

func isChannel(op Op) bool { return op == Send || op == Receive || op == Select }

func (a *analysis) countHandoff(key Handoff) {
	h := a.handoffs[key]
	if h == nil {
		h = new(key)
		a.handoffs[key] = h
		a.Handoffs = append(a.Handoffs, h)
	}
	h.Count++
}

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
