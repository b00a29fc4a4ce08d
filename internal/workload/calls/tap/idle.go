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
type idleness struct{ looks int }

// dump is not on the heap, and a look allocates nothing, so it cannot pass for memory that a call keeps.
var dump [2 << 20]byte

// look returns how many looks in a row have found nothing at work.
func (i *idleness) look() int {
	// A dump stops the world, and with many goroutines would leave the program no time between two looks.
	const mostGoroutines = 500
	if runtime.NumGoroutine() > mostGoroutines {
		return 0
	}
	n := runtime.Stack(dump[:], true)
	busy := n == len(dump)
	_, others, _ := bytes.Cut(dump[:n], []byte("\n\n")) // the first is this goroutine
	for len(others) > 0 && !busy {
		var goroutine []byte
		goroutine, others, _ = bytes.Cut(others, []byte("\n\n"))
		busy = isBusy(goroutine)
	}
	i.looks++
	if busy {
		i.looks = 0
	}
	return i.looks
}

// waitingStates are the beginnings of the states in a goroutine dump that only a timer or another party ends.
var waitingStates = []string{"[chan ", "[select", "[sleep", "[IO wait", "[sync.", "[coroutine"}

func isBusy(goroutine []byte) bool {
	header, stack, _ := bytes.Cut(goroutine, []byte("\n"))
	// One waits in a system call for signals, and one writes the trace.
	if bytes.HasPrefix(stack, []byte("os/signal.")) || bytes.Contains(stack, []byte("runtime/trace.")) {
		return false
	}
	return !slices.ContainsFunc(waitingStates, func(state string) bool { return bytes.Contains(header, []byte(state)) })
}
