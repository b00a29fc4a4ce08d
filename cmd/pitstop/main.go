// Command pitstop makes Go programs faster and proves it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pitstop/pitstop/internal/cli"
	"github.com/pitstop/pitstop/internal/command/vet"
)

func main() {
	if vet.AsTool(os.Args[1:]) {
		return
	}
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ending = append(ending, syscall.SIGHUP)
	}
	// A run must be stored even if nobody reads its output any more. These are
	// caught and dropped, because children would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	// After the first Ctrl-C pitstop saves what it has; a second one ends it at once.
	// The timeout command sends its signal twice, to the process and to its group, and that counts as one.
	context.AfterFunc(ctx, func() { time.AfterFunc(200*time.Millisecond, stop) })
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
