// Package proc starts every child process of pitstop. Each has a deadline, its
// output is bounded, and it dies with pitstop, along with its own children.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// pipeGrace is how long a child's own children may hold its output open after it has exited.
const pipeGrace = 500 * time.Millisecond

// A Cmd describes a child process.
type Cmd struct {
	Path string
	Args []string
	Dir  string
	// Env is added to pitstop's own environment; later entries win.
	Env []string
	// Unset names variables of pitstop's own that the child must not have.
	Unset []string
	Stdin io.Reader
	// Stdout and Stderr take the output. Where nil, the Result has its head and tail.
	Stdout, Stderr io.Writer
	// Tee also gets standard output, whole and as it comes.
	Tee io.Writer
	// Merge sends standard error to standard output, keeping their order.
	Merge   bool
	Timeout time.Duration // required
	// Files become its descriptors 3 and up.
	Files []*os.File
	// Core, if set, is the one of Cores that it runs on.
	Core *int
	// Adjust, if set, may change how the system starts it.
	Adjust func(*syscall.SysProcAttr)
}

// A Result is how a child ended. A failing exit status is a result, not an error.
type Result struct {
	Stdout, Stderr []byte
	ExitCode       int // -1 if a signal ended it
	TimedOut       bool
	Flooded        bool // the middle of its output was dropped
	LeftChildren   bool // processes that it started outlived it, and were killed
	Wall, CPU      time.Duration
}

// OK reports whether the child exited with status 0.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.TimedOut }

// Output returns standard output followed by standard error.
func (r Result) Output() string { return string(r.Stdout) + string(r.Stderr) }

// A Process is a running child.
type Process struct {
	cmd    *exec.Cmd
	cancel context.CancelFunc
	done   chan struct{}
	result Result
	err    error
}

// Run starts c and waits for it. It fails only if c cannot start or ctx ends.
func Run(ctx context.Context, c Cmd) (Result, error) {
	p, err := Start(ctx, c)
	if err != nil {
		return Result{}, err
	}
	return p.Wait()
}

// Start starts c in a process group of its own. The caller must call Wait.
func Start(ctx context.Context, c Cmd) (*Process, error) {
	if c.Timeout <= 0 {
		return nil, fmt.Errorf("%s was given no deadline", c.Path)
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	cmd := exec.CommandContext(limited, c.Path, c.Args...)
	cmd.Dir, cmd.ExtraFiles = c.Dir, c.Files
	inherited := slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(c.Unset, name)
	})
	cmd.Env = append(inherited, c.Env...)
	var stdout, stderr clipped
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, orElse(c.Stdout, &stdout), orElse(c.Stderr, &stderr)
	if c.Tee != nil {
		cmd.Stdout = io.MultiWriter(cmd.Stdout, c.Tee)
	}
	if c.Merge {
		cmd.Stderr = cmd.Stdout
	}
	cmd.WaitDelay = pipeGrace
	cmd.SysProcAttr = ownGroup()
	if c.Adjust != nil {
		c.Adjust(cmd.SysProcAttr)
	}
	cmd.Cancel = func() error { killGroup(cmd.Process); return nil }

	started := time.Now()
	start := cmd.Start
	if c.Core != nil {
		start = func() error { return startPinned(cmd, *c.Core) }
	}
	if err := start(); err != nil {
		cancel()
		return nil, err
	}
	release := guard(cmd.Process)
	p := &Process{cmd: cmd, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer cancel()
		err := cmd.Wait()
		wall := time.Since(started)
		survivors := killGroup(cmd.Process)
		release()
		state := cmd.ProcessState
		if state == nil {
			p.err = err
			return
		}
		p.err = ctx.Err()
		p.result = Result{
			Stdout: stdout.bytes(), Stderr: stderr.bytes(),
			ExitCode:     state.ExitCode(),
			TimedOut:     !state.Success() && errors.Is(limited.Err(), context.DeadlineExceeded),
			Flooded:      stdout.dropped+stderr.dropped > 0,
			LeftChildren: survivors && limited.Err() == nil,
			Wall:         wall,
			CPU:          state.UserTime() + state.SystemTime(),
		}
	}()
	return p, nil
}

func orElse(w, fallback io.Writer) io.Writer {
	if w == nil {
		return fallback
	}
	return w
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the process to end.
func (p *Process) Wait() (Result, error) {
	<-p.done
	return p.result, p.err
}

// Stop interrupts the process as Ctrl-C would, and kills it if it is still running after grace.
func (p *Process) Stop(grace time.Duration) (Result, error) {
	if p.cmd.Process.Signal(os.Interrupt) == nil {
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
	p.cancel()
	return p.Wait()
}
