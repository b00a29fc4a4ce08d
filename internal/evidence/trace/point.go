package trace

import (
	"slices"
	"strings"

	exptrace "golang.org/x/exp/trace"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// An Op is what a stack is doing.
type Op uint8

// The operations that findings tell apart.
const (
	OtherOp Op = iota
	Send       // these three only where the code outside the standard library does it itself
	Receive
	Select
	Lock // of a sync.Mutex or RWMutex
	Join // waiting for a WaitGroup or a Cond
	Go   // a go statement, or WaitGroup.Go
	Open // opening or examining a file, or starting a process
	Call // waiting for the answer to an HTTP request
	netWrite
	netRead
)

// A Point is what is kept of a stack.
type Point struct {
	Op    Op
	Named profile.Frame // the innermost frame outside the standard library
	Own   profile.Frame // the user's innermost frame; zero if there is none
	// Callee is the function that Own called.
	Callee string
	// recording is set where one of the program's goroutines is only taking a trace or a profile.
	recording bool
}

// IsOwn reports whether the user's code is on the stack.
func (p *Point) IsOwn() bool { return p.Own.Name != "" }

func (p *Point) where() string {
	if p.IsOwn() {
		return p.Own.Where()
	}
	return p.Named.Where()
}

// A stackFacts is one stack of the trace, digested once for all its events.
type stackFacts struct {
	point *Point
	root  string // the function that its goroutine began in
	chain *Chain // made when a CPU sample first needs it
	// wakes is set where it is the program, and not the runtime, that wakes a goroutine from here.
	wakes bool
	// wait is the latest begun here, by a goroutine of site.
	wait *wait
	site *Site
}

// stacks digests the stacks of a trace. Their ids last for one generation.
type stacks struct {
	own    func(*profile.Frame) bool
	byID   map[exptrace.Stack]*stackFacts
	frames map[exptrace.StackFrame]profile.Frame
	points map[Point]*Point
	roots  map[string]profile.Frame // by function
	buffer profile.Stack
	// recent spares most events the hashing of their stack's id: a busy program repeats a few.
	recent [8]struct {
		id    exptrace.Stack
		facts *stackFacts
	}
	oldest int
}

// forget drops the ids, which would keep their generation's tables alive.
func (s *stacks) forget() {
	clear(s.byID)
	clear(s.recent[:])
}

func (s *stacks) spell(stack exptrace.Stack) profile.Stack {
	s.buffer = s.buffer[:0]
	for raw := range stack.Frames() {
		f, ok := s.frames[raw]
		if !ok {
			f = profile.NewFrame(raw.Func, raw.File, int(raw.Line))
			s.frames[raw] = f
		}
		s.buffer = append(s.buffer, f)
	}
	return s.buffer
}

func (s *stacks) digest(id exptrace.Stack) *stackFacts {
	for i := range s.recent {
		if r := &s.recent[i]; r.id == id && r.facts != nil {
			return r.facts
		}
	}
	facts := s.byID[id]
	if facts == nil {
		facts = s.examine(id)
		s.byID[id] = facts
	}
	s.recent[s.oldest].id, s.recent[s.oldest].facts = id, facts
	s.oldest = (s.oldest + 1) % len(s.recent)
	return facts
}

func (s *stacks) examine(id exptrace.Stack) *stackFacts {
	stack := s.spell(id)
	p := Point{Op: OpOf(stack), Named: stack.Naming()}
	p.recording = stack.Has(recorder, "net/http/pprof.")
	if i := stack.Index(s.own); i >= 0 {
		p.Own = stack[i]
		if i > 0 {
			p.Callee = stack[i-1].Name
		}
	}
	if s.points[p] == nil {
		s.points[p] = &p
	}
	facts := &stackFacts{point: s.points[p], wakes: p.Named.Name != "" && !p.Named.InRuntime()}
	for _, f := range slices.Backward(stack) {
		if f.Name != "runtime.goexit" && f.Name != "runtime.main" && !strings.Contains(f.Func, ".gowrap") {
			facts.root = s.nameRoot(f)
			break
		}
	}
	return facts
}

// nameRoot names a goroutine by the outermost frame of its stack.
func (s *stacks) nameRoot(f profile.Frame) string {
	// A trace that starts in an init function first sees the main goroutine before main.main.
	if strings.HasPrefix(f.Name, "runtime.doInit") {
		return "main.main"
	}
	// Of a function's lines, the first is nearest to its declaration.
	if known, seen := s.roots[f.Name]; !seen || f.Line < known.Line {
		s.roots[f.Name] = f
	}
	return f.Name
}

// OpOf says what a stack is doing.
func OpOf(stack profile.Stack) Op {
	inner := stack
	if i := stack.Index((*profile.Frame).OutsideStandard); i >= 0 {
		inner = stack[:i]
		if op, ok := directOp(inner); ok {
			return op
		}
	}
	switch {
	case inner.Has("sync.(*Mutex).Lock", "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock") && !inner.Has("sync.(*Once)", "sync.(*Cond)"):
		return Lock
	case inner.Has("sync.(*WaitGroup).Wait"):
		return Join
	case inner.Has("syscall.Open", "syscall.Stat", "syscall.Lstat", "syscall.CreateFile", "syscall.forkExec", "internal/syscall/unix.Openat"):
		return Open
	case inner.Has("net/http.(*persistConn).roundTrip", "net/http.(*http2ClientConn).roundTrip"):
		return Call
	case inner.Has("net/http."):
		return OtherOp // the server's own reads and writes
	case inner.Has("net.(*conn).Write"):
		return netWrite
	case inner.Has("net.(*conn).Read"):
		return netRead
	}
	return OtherOp
}

// directOp reads the frames that a statement outside the standard library leads to at once.
func directOp(inner profile.Stack) (Op, bool) {
	if len(inner) == 0 {
		return Go, true // of the events that matter, only a go statement has no frame of its own
	}
	switch name := inner[len(inner)-1].Name; {
	case strings.HasPrefix(name, "runtime.chansend"), name == "runtime.selectnbsend":
		return Send, true
	case strings.HasPrefix(name, "runtime.chanrecv"), name == "runtime.selectnbrecv":
		return Receive, true
	case name == "runtime.selectgo":
		return Select, true
	case name == "sync.(*WaitGroup).Go":
		return Go, true
	case name == "sync.(*Cond).Wait":
		return Join, true
	}
	return OtherOp, false
}
