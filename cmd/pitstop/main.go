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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// After the first Ctrl-C pitstop saves what it has; a second one ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
