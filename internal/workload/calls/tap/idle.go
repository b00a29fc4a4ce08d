package tap

import (
	"bytes"
	"runtime"
	"slices"
	"time"
)

// idleTick is how often a watchdog looks at the goroutines.
const idleTick = 40 * time.Millisecond

// An idleness counts the looks in a row at which every other goroutine was waiting. Unlike a clock, it cannot be fooled by a busy machine.
type idleness struct {
	looks int
}

// dump is not on the heap, so that a look does not pass for memory that a call keeps.
var dump [8 << 20]byte

// busyStates are the beginnings of the states in a goroutine dump that end by themselves.
var busyStates = []string{"[running", "[runnable", "[syscall", "[GC ", "[garbage collection", "[wait for GC"}

// look returns how many looks in a row have found nothing at work.
func (i *idleness) look() int {
	n := runtime.Stack(dump[:], true)
	// The first is this goroutine.
	busy := n == len(dump) || slices.ContainsFunc(bytes.Split(dump[:n], []byte("\n\n"))[1:], isBusy)
	i.looks++
	if busy {
		i.looks = 0
	}
	return i.looks
}

func isBusy(goroutine []byte) bool {
	header, stack, _ := bytes.Cut(goroutine, []byte("\n"))
	// One waits in a system call for signals, and one writes the trace.
	if bytes.HasPrefix(stack, []byte("os/signal.")) || bytes.Contains(stack, []byte("runtime/trace.")) {
		return false
	}
	return slices.ContainsFunc(busyStates, func(state string) bool { return bytes.Contains(header, []byte(state)) })
}
