package record

import (
	"context"
	"os"
	"time"

	"github.com/pitstop/pitstop/internal/sys/proc"
)

const (
	// saving is how long a process that is asked to stop may take to write its profiles.
	saving = 10 * time.Second
	// leaving is how long it may then take to exit.
	leaving = time.Second
)

// watch runs a process to its end. Once limit has passed or ctx has ended, it has the process save its profiles, and stops it.
func (s *session) watch(ctx context.Context, cmd proc.Cmd, limit time.Duration) (res proc.Result, stopped bool, err error) {
	if err := ctx.Err(); err != nil {
		return res, false, err
	}
	cmd.Timeout = limit + saving + 2*leaving
	child, err := proc.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return res, false, err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-child.Done():
		res, err = child.Wait()
		return res, false, err
	case <-limited.Done():
		s.askToSave(child)
		res, err = child.Stop(leaving)
		return res, true, err
	}
}

// askToSave speaks through files, since the program may ignore signals, and Windows has none to send.
func (s *session) askToSave(child *proc.Process) {
	if !s.hasAgent || os.WriteFile(s.path("stop"), nil, 0o666) != nil {
		return
	}
	for deadline := time.Now().Add(saving); time.Now().Before(deadline); {
		if info, err := os.Stat(s.path("stats")); err == nil && info.Size() > 0 {
			return
		}
		select {
		case <-child.Done():
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}
