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
	id    exptrace.GoID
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

// recorder starts the name of each function that pitstop adds to a program to record it.
const recorder = "runtime/pprof.pitstop"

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
	for _, prefix := range []string{"runtime.", "runtime/trace.", "runtime/pprof.profileWriter", recorder, "os/signal.loop", "unique."} {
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
	g := a.goroutine(id)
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
		*a.slot(id) = nil
		a.spare = append(a.spare, g)
	}
}

func (a *analysis) slot(id exptrace.GoID) **goroutine {
	return &a.recent[uint64(id)%uint64(len(a.recent))]
}

// goroutine returns nil for an id that is not alive.
func (a *analysis) goroutine(id exptrace.GoID) *goroutine {
	slot := a.slot(id)
	if *slot == nil || (*slot).id != id {
		*slot = a.goroutines[id]
	}
	return *slot
}

func (a *analysis) newGoroutine(id exptrace.GoID) *goroutine {
	var g *goroutine
	if n := len(a.spare); n > 0 {
		g, a.spare = a.spare[n-1], a.spare[:n-1]
	} else {
		g = new(goroutine)
	}
	*g = goroutine{id: id, state: exptrace.GoUndetermined, since: a.now}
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
	creator := a.goroutine(e.Goroutine())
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
		g.syscall += spent
		if g.call != nil {
			g.call.Syscall += spent
			g.call = nil
		}
	case exptrace.GoWaiting:
		g.blocked += spent
		if g.wait != nil {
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
