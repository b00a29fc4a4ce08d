// Command pitstop makes Go programs faster and proves it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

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
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
