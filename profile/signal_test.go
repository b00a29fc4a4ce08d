//go:build unix

package profile

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

// programs are run as children. Each starts a session, and calls ready when it wants its signal.
var programs = map[string]func(start func(...Option) *Session, ready func()){
	"deaf": func(start func(...Option) *Session, ready func()) {
		start()
		ready()
		time.Sleep(time.Minute)
	},
	"slow to shut down": func(start func(...Option) *Session, ready func()) {
		s := start(OwnSignals())
		got := make(chan os.Signal, 2)
		signal.Notify(got, os.Interrupt)
		ready()
		<-got
		time.Sleep(grace + grace/2)
		s.Stop()
		os.Exit(10 + len(got))
	},
	"cancels": func(start func(...Option) *Session, ready func()) {
		s := start()
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		ready()
		<-ctx.Done()
		stop()
		s.Stop()
		time.Sleep(grace + grace/2)
		os.Exit(10)
	},
	"stopped": func(start func(...Option) *Session, ready func()) {
		start().Stop()
		ready()
		time.Sleep(time.Minute)
	},
}

func TestMain(m *testing.M) {
	if program := programs[os.Getenv("PROFILE_TEST_PROGRAM")]; program != nil {
		start := func(more ...Option) *Session { return Start(append(more, CPU, Heap, Trace, Log(io.Discard))...) }
		program(start, func() { fmt.Println("ready") })
		os.Exit(3)
	}
	os.Exit(m.Run())
}

func TestASignalFlushesAndHasItsUsualEffect(t *testing.T) {
	// A child inherits an ignored interrupt, but not one that is listened for.
	reset := make(chan os.Signal, 1)
	signal.Notify(reset, os.Interrupt)
	t.Cleanup(func() { signal.Stop(reset) })
	for _, c := range []struct {
		program string
		signal  syscall.Signal
		want    string
	}{
		{"deaf", syscall.SIGINT, "signal: interrupt"},
		{"deaf", syscall.SIGTERM, "signal: terminated"},
		{"slow to shut down", syscall.SIGINT, "exit status 10"},
		{"cancels", syscall.SIGTERM, "exit status 10"},
		{"stopped", syscall.SIGINT, "signal: interrupt"},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			cmd := exec.CommandContext(t.Context(), os.Args[0])
			cmd.Env = append(os.Environ(), "PROFILE_TEST_PROGRAM="+c.program, EnvDir+"="+dir, EnvKinds+"=")
			out, err := cmd.StdoutPipe()
			if err != nil || cmd.Start() != nil {
				t.Fatal("cannot start the child", err)
			}
			bufio.NewReader(out).ReadString('\n')
			cmd.Process.Signal(c.signal)
			if got := fmt.Sprint(cmd.Wait()); got != c.want || len(wholeFiles(t, dir)) != 3 {
				t.Errorf("%s on %v: %s, want %s and three files", c.program, c.signal, got, c.want)
			}
		})
	}
}
