//go:build !linux || !(amd64 || arm64)

package confine

import (
	"context"
	"fmt"
	"runtime"

	"github.com/pitstop/pitstop/internal/sys/proc"
)

// Check says why this system cannot confine a process.
func Check(context.Context) error {
	return fmt.Errorf("pitstop cannot confine a process on %s/%s", runtime.GOOS, runtime.GOARCH)
}

// Command fails as Check does.
func Command(ctx context.Context, _ proc.Cmd, _ Access) (proc.Cmd, error) {
	return proc.Cmd{}, Check(ctx)
}

// Covering returns cmd as it is: only Linux lets a process have mounts of its own.
func Covering(_ context.Context, cmd proc.Cmd, covered, substitute string) proc.Cmd { return cmd }
