package tap

import (
	"runtime"
	"strings"
	"sync"
	"time"
)

// Calls take turns, so that no receiver is read while another goroutine's call changes it.
var turns = struct {
	sync.Mutex
	// current is closed when the call that has the turn ends; nil if none has it.
	current chan struct{}
	// patience is how long one call is waited for.
	patience time.Duration
	// lost is all the time that was waited in vain.
	lost time.Duration
}{patience: mostPatience}

const mostPatience = 100 * time.Millisecond

// takeTurn waits for the call that is running. That may itself be waiting for
// this one, so the turn is taken from it in the end, and sooner each time.
func takeTurn() (release func()) {
	turns.Lock()
	defer turns.Unlock()
	if turns.current != nil && isNested() {
		return func() {}
	}
	for turns.current != nil {
		other, patience := turns.current, turns.patience
		turns.Unlock()
		waitFor(other, patience)
		turns.Lock()
		if turns.current == other {
			turns.current, turns.patience, turns.lost = nil, patience/4, turns.lost+patience
		}
	}
	own := make(chan struct{})
	turns.current = own
	return func() {
		turns.Lock()
		if turns.current == own {
			turns.current = nil
		}
		turns.Unlock()
		close(own)
	}
}

// isNested reports whether the call that asks for a turn is made by a callback, within another on this goroutine.
func isNested() bool {
	var callers [256]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	calls := 0
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasSuffix(frame.Function, ".(*Call).hand") {
			calls++
		}
	}
	return calls > 1
}

// stopwatch returns what tells the time since now, less any in which calls waited for each other in vain.
func stopwatch() (elapsed func() time.Duration) {
	lost := func() time.Duration {
		turns.Lock()
		defer turns.Unlock()
		return turns.lost
	}
	before, start := lost(), time.Now()
	return func() time.Duration { return max(time.Since(start)-(lost()-before), 0) }
}

func waitFor(done chan struct{}, patience time.Duration) {
	if patience < 50*time.Microsecond {
		return
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-done:
	case <-timer.C:
	}
}
