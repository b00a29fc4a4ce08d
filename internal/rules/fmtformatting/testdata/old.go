// go 1.17
package main

import (
	"bytes"
	"fmt"
	"os"
)

// appendPadded is taken, and is not what the rule would have written.
func appendPadded() {}

func main() {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%d %x %4s\n", len(os.Args), "hi", "é") // want safe

	fmt.Fprintf(&b, "%d\n", // want advice: comment
		3)
	os.Stdout.Write(b.Bytes())
	appendPadded()
}
