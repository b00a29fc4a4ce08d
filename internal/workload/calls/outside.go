package calls

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/pitstop/pitstop/internal/workload/calls/sites"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// An execution trace has every system call and every sleep, with its stack. So it
// shows on any system which calls reach outside, with no change to package os.

// A traced is a call in a trace. The goroutines that it starts are part of it, also after it has returned.
type traced struct {
	number int
	outer  *traced // the call that it is made in
	// busy is how long its goroutines ran or were ready to, and blocked how long its own waited on channels.
	busy, blocked time.Duration
}

type goroutine struct {
	call *traced
	// own is set while it is the goroutine that made the call.
	own bool
	// since is when it came into its state, and onChannel whether that is a wait on a channel.
	since     trace.Time
	onChannel bool
}

type traceReader struct {
	goroutines map[trace.GoID]*goroutine
	outside    map[int]string
}

// readOutside returns, by its number, how each call of a trace reached outside the process, if it did.
func readOutside(ctx context.Context, path string) (map[int]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := &traceReader{goroutines: map[trace.GoID]*goroutine{}, outside: map[int]string{}}
	events, err := trace.NewReader(bufio.NewReader(file))
	for err == nil && ctx.Err() == nil {
		var e trace.Event
		if e, err = events.ReadEvent(); err == nil {
			r.take(e)
		}
	}
	if err == nil || err == io.EOF {
		return r.outside, ctx.Err()
	}
	return nil, fmt.Errorf("cannot read the trace that shows which calls reach outside the process: %w", err)
}

func (r *traceReader) goroutine(id trace.GoID) *goroutine {
	if r.goroutines[id] == nil {
		r.goroutines[id] = new(goroutine)
	}
	return r.goroutines[id]
}

func (r *traceReader) take(e trace.Event) {
	switch e.Kind() {
	case trace.EventLog:
		r.takeMark(e)
	case trace.EventStateTransition:
		if change := e.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			r.takeChange(e, change)
		}
	}
}

func (r *traceReader) takeMark(e trace.Event) {
	g := r.goroutine(e.Goroutine())
	switch category := e.Log().Category; {
	case category == tap.TraceBegin:
		number, _ := strconv.Atoi(e.Log().Message)
		g.call, g.own, g.since = &traced{number: number, outer: g.call}, true, e.Time()
	case category == tap.TraceEnd && g.call != nil:
		// Only a timer or another party ends a wait in which none of its goroutines works.
		if c := g.call; c.blocked > time.Millisecond+2*c.busy {
			r.blame(c, "it waits for a timer, or for a goroutine that it did not start")
		}
		g.call, g.own = g.call.outer, false
	}
}

func (r *traceReader) takeChange(e trace.Event, change trace.StateTransition) {
	from, to := change.Goroutine()
	g := r.goroutine(change.Resource.Goroutine())
	if from == trace.GoNotExist && e.Goroutine() != trace.NoGoroutine {
		g.call, g.since = r.goroutine(e.Goroutine()).call, e.Time()
	}
	if to == trace.GoNotExist {
		delete(r.goroutines, change.Resource.Goroutine())
	}
	if g.call == nil || from == to {
		return
	}
	switch took := e.Time().Sub(g.since); {
	case from != trace.GoWaiting || !g.onChannel:
		g.call.busy += took
	case g.own:
		g.call.blocked += took
	}
	g.since, g.onChannel = e.Time(), slices.Contains([]string{"select", "chan receive", "chan send"}, change.Reason)
	// A call that waits for its turn does so only while it is watched.
	if g.onChannel && slices.Contains(functionsIn(change.Stack), sites.Host+".takeTurn") {
		g.onChannel = false
	}
	switch {
	case to == trace.GoSyscall:
		r.blame(g.call, effectOf(functionsIn(change.Stack)))
	case to != trace.GoWaiting:
	case change.Reason == "sleep" && g.own:
		r.blame(g.call, "it sleeps")
	case change.Reason == "network" || slices.ContainsFunc(functionsIn(change.Stack), isRoundTrip):
		r.blame(g.call, usesNetwork)
	}
}

func (r *traceReader) blame(c *traced, reason string) {
	for ; c != nil && reason != ""; c = c.outer {
		if r.outside[c.number] == "" {
			r.outside[c.number] = reason
		}
	}
}

// functionsIn lists a stack, the innermost first.
func functionsIn(stack trace.Stack) []string {
	var names []string
	for frame := range stack.Frames() {
		names = append(names, frame.Func)
	}
	return names
}

const usesNetwork = "it uses the network"

// isRoundTrip reports whether a function waits for an answer on a connection that other goroutines serve.
func isRoundTrip(function string) bool { return function == "net/http.(*Transport).roundTrip" }

// effects says what a system call does, by the beginning of the name of a function on its stack. The first that fits counts.
var effects = []struct {
	reason    string // empty for what may be repeated
	functions []string
}{
	// Where a test's server answers, the repeats have a recorder.
	{"", []string{"net/http.(*response)."}},
	{"it starts a process", []string{"os/exec.", "os.StartProcess", "os.(*Process)."}},
	{usesNetwork, []string{"net.", "crypto/tls."}},
	{"it writes to a file or the terminal", []string{"os.WriteFile$", "os.Create", "os.(*File).Write$", "os.(*File).WriteAt$", "os.(*File).ReadFrom$"}},
	{"it changes files", []string{"os.Remove", "os.Rename", "os.Mkdir", "os.CopyFS"}},
	{"", []string{
		"os.Open$", "os.ReadFile$", "os.ReadDir$", "os.Stat$", "os.Lstat$", "os.Readlink$", "os.Getwd$", "os.Hostname$", "os.Executable$",
		"os.(*File).Read", "os.(*File).Seek$", "os.(*File).Stat$", "os.(*File).Close$", "os.(*file).close$", "os.dirFS.",
		"crypto/rand.", "crypto/internal/", "time.",
	}},
	{"it opens a file in a way that may change it", []string{"os.OpenFile$"}},
	{"it calls C, which may do anything", []string{"runtime.cgocall$"}},
}

func effectOf(stack []string) string {
	for _, effect := range effects {
		for _, prefix := range effect.functions {
			if slices.ContainsFunc(stack, func(function string) bool { return strings.HasPrefix(function+"$", prefix) }) {
				return effect.reason
			}
		}
	}
	for _, function := range stack {
		if strings.HasPrefix(function, "os.") || strings.Contains(function, "._Cfunc_") {
			return "it reaches outside the process through " + function
		}
	}
	return "it makes a system call"
}
