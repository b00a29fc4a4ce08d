// Command draining stops listening at the first signal, and shuts down until its input ends.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/pitstop/pitstop/profile"
)

func main() {
	profile.Start()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	fmt.Fprintln(os.Stderr, "ready")
	<-ctx.Done()
	stop()
	io.ReadAll(os.Stdin)
	os.Exit(10)
}
