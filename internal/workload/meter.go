package workload

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

//go:embed meter/main.go
var meterSource []byte

// A Meter measures a process's peak memory. Linux starts that figure at the
// parent's, so the process is started by a tiny launcher and not by pitstop.
// A nil Meter runs the process directly, and reports no memory.
type Meter struct{ path string }

// NewMeter builds the launcher. It returns nil on Windows.
func NewMeter(ctx context.Context, tool *gotool.Tool) (*Meter, error) {
	if runtime.GOOS == "windows" {
		return nil, nil
	}
	dir, err := tool.Scratch.Mkdir("meter")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.go"), meterSource, 0o666); err != nil {
		return nil, err
	}
	m := &Meter{path: filepath.Join(dir, "meter")}
	res, err := tool.Run(ctx, gotool.Call{
		Args: []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", m.path, "main.go"},
		Dir:  dir, Env: []string{"GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=off"},
	})
	if err == nil && !res.OK() {
		err = fmt.Errorf("cannot build the launcher that measures memory: %s", res.Output())
	}
	return m, err
}

// Run is proc.Run that also returns the peak resident memory in bytes.
func (m *Meter) Run(ctx context.Context, cmd proc.Cmd) (res proc.Result, peak int64, err error) {
	if m == nil {
		res, err = proc.Run(ctx, cmd)
		return res, 0, err
	}
	usage := m.path + ".usage"
	cmd.Path, cmd.Args = m.path, append([]string{usage, cmd.Path}, cmd.Args...)
	if res, err = proc.Run(ctx, cmd); err != nil || !res.OK() {
		return res, 0, err
	}
	line, err := os.ReadFile(usage)
	if err == nil {
		_, err = fmt.Sscan(string(line), &res.ExitCode, &res.Wall, &res.CPU, &peak)
	}
	return res, peak, err
}
