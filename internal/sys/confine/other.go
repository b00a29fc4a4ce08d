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
