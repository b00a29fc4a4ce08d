// go 1.17
package main

import (
	"fmt"
	"io"
	"strings"
)

func padded(r io.Reader) string {
	buf := make([]byte, 64) // want safe
	r.Read(buf)
	return string(buf)
}

func main() {
	fmt.Printf("%q %q\n", padded(strings.NewReader("long text")), padded(strings.NewReader("a")))
}
