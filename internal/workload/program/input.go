package program

import (
	"io"
	"os"
	"time"

	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// maxInput is the most of pitstop's own standard input that is kept for replay.
const maxInput = 1 << 30

// An input is a program's standard input, the same for every run.
type input struct {
	path string // empty for none
	// whole is closed once the file holds all there is. A pipe that nobody closes never gets there.
	whole chan struct{}
}

func newInput(tmp *scratch.Dir, spec Spec) (*input, error) {
	in := &input{path: spec.StdinFile, whole: make(chan struct{})}
	if in.path != "" || spec.Stdin == nil {
		close(in.whole)
		return in, nil
	}
	in.path = tmp.Path("stdin")
	spool, err := os.Create(in.path)
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(in.whole)
		defer spool.Close()
		io.Copy(spool, io.LimitReader(spec.Stdin, maxInput))
	}()
	return in, nil
}

// open returns the input from its start, or nil for none. The caller closes it.
func (in *input) open() (*os.File, error) {
	if in.path == "" {
		return nil, nil
	}
	file, err := os.Open(in.path)
	if err != nil || in.isWhole(100*time.Millisecond) {
		return file, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		file.Close()
		return nil, err
	}
	go in.follow(w, file)
	return r, nil
}

func (in *input) isWhole(wait time.Duration) bool {
	select {
	case <-in.whole:
		return true
	case <-time.After(wait):
		return false
	}
}

// follow passes the file on as it grows.
func (in *input) follow(w, file *os.File) {
	defer w.Close()
	defer file.Close()
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		whole := in.isWhole(pause)
		n, err := io.Copy(w, file)
		if whole || err != nil {
			return
		}
		if n > 0 {
			pause = time.Millisecond
		}
	}
}
