//go:build (linux || darwin) && (amd64 || arm64)

package profile

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The programs are built apart, because a test binary has calls of signal.Notify of its own.
func TestASignalFlushesAndHasItsUsualEffect(t *testing.T) {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, "./testdata/deaf", "./testdata/draining", "./testdata/counting").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// A child inherits an ignored interrupt, but not one that is listened for.
	reset := make(chan os.Signal, 1)
	signal.Notify(reset, os.Interrupt)
	t.Cleanup(func() { signal.Stop(reset) })
	for _, c := range []struct {
		command string
		signal  syscall.Signal
		want    string
	}{
		{"deaf", syscall.SIGINT, "signal: interrupt"},
		{"deaf", syscall.SIGTERM, "signal: terminated"},
		{"deaf stopped", syscall.SIGINT, "signal: interrupt"},
		{"draining", syscall.SIGTERM, "exit status 10"},
		{"counting", syscall.SIGINT, "exit status 10"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			dir, words := t.TempDir(), strings.Fields(c.command)
			cmd := exec.CommandContext(t.Context(), filepath.Join(bin, words[0]), words[1:]...)
			cmd.Env = append(os.Environ(), EnvDir+"="+dir, EnvKinds+"=cpu,heap,trace")
			input, _ := cmd.StdinPipe()
			log, _ := cmd.StderrPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			converse(log, func() { cmd.Process.Signal(c.signal) }, input)
			if got := fmt.Sprint(cmd.Wait()); got != c.want || len(wholeFiles(t, dir)) != 3 {
				t.Errorf("on %v: %s, want %s and three files", c.signal, got, c.want)
			}
		})
	}
}

// converse signals the program once it is ready, and lets it end once the package has left it alone.
func converse(log io.Reader, send func(), input io.Closer) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if lines.Text() == "ready" {
			send()
		}
		if strings.Contains(lines.Text(), "left to the program") {
			input.Close()
		}
	}
}
