// Command deaf does not use os/signal. With an argument, it stops the session before the signal.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/pitstop/pitstop/profile"
)

func main() {
	s := profile.Start()
	if len(os.Args) > 1 {
		s.Stop()
	}
	fmt.Fprintln(os.Stderr, "ready")
	io.ReadAll(os.Stdin)
}
