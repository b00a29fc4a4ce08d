package profile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
)

// blockRate has the block profile take every wait of 10µs, and shorter ones in proportion.
const blockRate = 10_000

// A profiler records one kind. Its start returns the function that ends it.
type profiler struct {
	kind       Kind
	name, file string
	start      func(io.Writer) (end func() error, err error)
}

// profilers is in the order of ending: those that watch the program stop before others' files are written.
var profilers = []profiler{
	{CPU, "cpu", "cpu.pprof", func(w io.Writer) (func() error, error) {
		return func() error { pprof.StopCPUProfile(); return nil }, pprof.StartCPUProfile(w)
	}},
	{Trace, "trace", "trace.out", func(w io.Writer) (func() error, error) {
		return func() error { trace.Stop(); return nil }, trace.Start(w)
	}},
	{Block, "block", "block.pprof", func(w io.Writer) (func() error, error) {
		runtime.SetBlockProfileRate(blockRate)
		return snapshot("block", w, func() { runtime.SetBlockProfileRate(0) }), nil
	}},
	{Mutex, "mutex", "mutex.pprof", func(w io.Writer) (func() error, error) {
		before := runtime.SetMutexProfileFraction(1)
		return snapshot("mutex", w, func() { runtime.SetMutexProfileFraction(before) }), nil
	}},
	{Goroutine, "goroutine", "goroutine.pprof", func(w io.Writer) (func() error, error) {
		return snapshot("goroutine", w, func() {}), nil
	}},
	// The runtime's memory profile is as of the last collection.
	{Heap, "heap", "heap.pprof", func(w io.Writer) (func() error, error) { return snapshot("heap", w, runtime.GC), nil }},
	{Allocs, "allocs", "allocs.pprof", func(w io.Writer) (func() error, error) { return snapshot("allocs", w, runtime.GC), nil }},
}

// snapshot returns a function that calls first, then writes one of the runtime's profiles.
func snapshot(name string, w io.Writer, first func()) func() error {
	return func() error {
		first()
		return pprof.Lookup(name).WriteTo(w, 0)
	}
}

// start opens the file at once, so that a folder that cannot be written to is
// known before the run, and a later change of working directory does no harm.
func (s *Session) start(p profiler) {
	f, err := os.Create(filepath.Join(s.dir, p.file))
	if err != nil {
		s.fail(fmt.Errorf("%s is not recorded: %w", p.name, err))
		return
	}
	// The runtime drops write errors; a bufio.Writer remembers the first.
	w := bufio.NewWriter(f)
	end, err := p.start(w)
	if err != nil {
		s.fail(errors.Join(fmt.Errorf("%s is not recorded: %w", p.name, err), f.Close(), os.Remove(f.Name())))
		return
	}
	s.ends = append(s.ends, func() error {
		if err := errors.Join(end(), w.Flush(), f.Close()); err != nil {
			return fmt.Errorf("%s is incomplete: %w", f.Name(), err)
		}
		return nil
	})
}
