package profile

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// grace is how long a program that seems not to listen gets to stop the session or exit.
const grace = 1500 * time.Millisecond

// A signalWatch flushes on a signal that ends programs.
//
// A program that listens for the signal gets it at the same moment. One that
// does not would be made deaf by our listening, so it is sent the signal again
// with no one of ours listening. That would kill one that is shutting down.
type signalWatch struct {
	caught   chan os.Signal
	released chan struct{}
	once     sync.Once
}

// catchSignals starts to listen. It stays a function, so that othersMayListen finds exactly one call of Notify here.
//
//go:noinline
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

func (s *Session) await(handled bool) {
	w := s.signal
	var sig os.Signal
	select {
	case sig = <-w.caught:
	case <-w.released:
		return
	}
	// A second signal need not wait.
	signal.Stop(w.caught)
	s.flush()
	if handled {
		return
	}
	if othersMayListen() {
		s.say("the signal is left to the program; if that does not end it, send it again")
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
