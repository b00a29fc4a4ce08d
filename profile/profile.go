// Package profile profiles a program with one deferred line:
//
//	func main() {
//		defer profile.Start(profile.CPU, profile.Heap).Stop()
//		...
//	}
//
// With no kind named, nothing is recorded unless the environment asks, so the
// line can stay in a program that ships:
//
//	PITSTOP_PROFILE=cpu,trace PITSTOP_PROFILE_DIR=prof ./server
//
// The files go into one folder, which pitstop diagnose reads. go tool pprof and
// go tool trace open them too. They are also written on an interrupt or SIGTERM.
// A program that uses os/signal gets the signal once, and takes as long as it
// likes. Any other is ended by the signal a second and a half later.
package profile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// A Session is a set of running profilers.
type Session struct {
	dir    string
	log    io.Writer
	ends   []func() error // each finishes one file
	once   sync.Once
	err    error
	signal *signalWatch
}

// active is set while a session runs. The runtime has only one of each profiler.
var active atomic.Bool

// Start starts the profilers that the options, or else the environment, choose.
// It never ends the program: what it cannot start it reports on standard error,
// and leaves out.
func Start(options ...Option) *Session {
	c, err := configure(options, os.Getenv)
	s := &Session{log: c.log}
	s.fail(err)
	if c.kinds == 0 {
		return s
	}
	if !active.CompareAndSwap(false, true) {
		s.fail(errors.New("profiling has already started, so this Start does nothing"))
		return s
	}
	dir, err := makeFolder(c.dir)
	if err != nil {
		s.fail(fmt.Errorf("nothing is recorded: %w", err))
		active.Store(false)
		return s
	}
	s.dir = dir
	if !c.noSignals {
		s.signal = catchSignals()
	}
	for _, p := range profilers {
		if c.kinds&p.kind != 0 {
			s.start(p)
		}
	}
	s.say("recording %v in %s", c.kinds, s.dir)
	if s.signal != nil {
		go s.await(c.ownSignals)
	}
	return s
}

func makeFolder(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "profile-")
	}
	return dir, os.MkdirAll(dir, 0o777)
}

// Stop ends the profilers and writes their files. Deferred calls do not run on
// os.Exit or log.Fatal, so call it before those. It may be called again, from
// any goroutine, and returns only when the files are whole. The error joins all
// that went wrong since Start, which has also been reported.
func (s *Session) Stop() error {
	s.flush()
	if s.signal != nil {
		s.signal.release()
	}
	return s.err
}

// Dir returns the folder of the files. It is empty if nothing is recorded.
func (s *Session) Dir() string { return s.dir }

func (s *Session) flush() {
	s.once.Do(func() {
		if s.dir == "" {
			return
		}
		for _, end := range s.ends {
			s.fail(end())
		}
		active.Store(false)
		if len(s.ends) > 0 {
			s.say("done; read them with: pitstop diagnose %s", quote(s.dir))
		}
	})
}

func (s *Session) fail(err error) {
	if err != nil {
		s.err = errors.Join(s.err, err)
		s.say("%v", err)
	}
}

func (s *Session) say(format string, args ...any) {
	fmt.Fprintf(s.log, "profile: %s\n", fmt.Sprintf(format, args...))
}
