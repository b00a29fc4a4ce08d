package html_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/cli"
)

// pitstop runs a command in dir, and returns the folder of its run.
func pitstop(t testing.TB, dir, command string, args ...string) string {
	t.Helper()
	run := t.TempDir()
	var output bytes.Buffer
	args = append([]string{command, "-C", dir, "-o", run}, args...)
	if status := cli.Main(t.Context(), args, strings.NewReader(""), &output, &output); status != 0 {
		t.Fatalf("pitstop %s exited with %d:\n%s", strings.Join(args, " "), status, &output)
	}
	return run
}
