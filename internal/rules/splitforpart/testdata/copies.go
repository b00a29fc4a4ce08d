package main

import (
	"fmt"
	"strings"
	"unsafe"
)

func value(line string) string {
	parts := strings.Split(line, "=") // want safe
	if len(parts) < 2 {
		return ""
	}
	return strings.Join(parts[1:], "=")
}

func folder(path string) string {
	parts := strings.Split(path, "/") // want safe
	return strings.Join(parts[:len(parts)-1], "/")
}

// Join makes a copy, which outlasts a change to the bytes.
func main() {
	b := []byte("a=b/c=d/e")
	text := unsafe.String(&b[0], len(b))
	v, f := value(text), folder(text)
	clear(b)
	fmt.Println(v, f)
}
