//go:build unix

package proc

import (
	"strings"
	"testing"
	"time"
)

func shell(t *testing.T, script string, timeout time.Duration) Result {
	t.Helper()
	res, err := Run(t.Context(), Cmd{Path: "/bin/sh", Args: []string{"-c", script}, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestAHangIsStopped(t *testing.T) {
	if res := shell(t, "sleep 600", 50*time.Millisecond); !res.TimedOut || res.OK() {
		t.Errorf("got %+v", res)
	}
}

func TestChildrenLeftBehindAreNoticed(t *testing.T) {
	if res := shell(t, "sleep 600 & exit 3", time.Minute); !res.LeftChildren || res.ExitCode != 3 || res.TimedOut {
		t.Errorf("got %+v", res)
	}
}

func TestAFloodKeepsItsHeadAndTail(t *testing.T) {
	res := shell(t, "echo first; head -c 50000000 /dev/zero; echo last", time.Minute)
	if out := res.Output(); !res.Flooded || len(out) > 40e6 || !strings.HasPrefix(out, "first\n") || !strings.HasSuffix(out, "last\n") {
		t.Errorf("flooded is %v, with %d bytes kept", res.Flooded, len(out))
	}
}

func TestEveryChildNeedsADeadline(t *testing.T) {
	if _, err := Run(t.Context(), Cmd{Path: "/bin/sh"}); err == nil {
		t.Error("it ran without one")
	}
}
