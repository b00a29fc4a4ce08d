// Command counting exits with 10 and the number of signals after the first.
package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/pitstop/pitstop/profile"
)

func main() {
	got := make(chan os.Signal, 2)
	signal.Notify(got, os.Interrupt)
	profile.Start()
	fmt.Fprintln(os.Stderr, "ready")
	<-got
	io.ReadAll(os.Stdin)
	os.Exit(10 + len(got))
}
