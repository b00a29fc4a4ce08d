package profile

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// grace is how long a program gets to act on a signal before it is taken not to listen for it.
const grace = 1500 * time.Millisecond

// A signalWatch flushes on a signal that ends programs.
//
// A program that listens for the signal gets it at the same moment. One that
// does not would be made deaf by our listening, and os/signal cannot say which
// sort this is. So unless the program has said, or soon stops the session or
// exits, the signal is sent again with no one of ours listening.
type signalWatch struct {
	caught   chan os.Signal
	released chan struct{}
	once     sync.Once
}

func catchSignals() *signalWatch {
	w := &signalWatch{caught: make(chan os.Signal, 1), released: make(chan struct{})}
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		// Listening would undo the ignoring, as of a job that a shell put in the background.
		if !signal.Ignored(sig) {
			signal.Notify(w.caught, sig)
		}
	}
	return w
}

func (w *signalWatch) await(flush func(), handled bool) {
	var sig os.Signal
	select {
	case sig = <-w.caught:
	case <-w.released:
		return
	}
	// A second signal need not wait.
	signal.Stop(w.caught)
	flush()
	if handled {
		return
	}
	select {
	case <-time.After(grace):
		raise(sig)
	case <-w.released:
	}
}

// release stops listening, and tells the watch that the program is ending by itself.
func (w *signalWatch) release() {
	w.once.Do(func() {
		signal.Stop(w.caught)
		close(w.released)
	})
}

func raise(sig os.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err != nil || self.Signal(sig) != nil {
		os.Exit(130) // Windows cannot send a process an interrupt
	}
}
