package main

import (
	"bytes"
	"fmt"
	"strings"
)

type flag bool

func hasValue(s string) flag {
	parts := strings.Split(s, "=") // want safe
	return len(parts) > 1
}

func code(line []byte) string {
	parts := bytes.Split(line, []byte(" ")) // want safe
	first := parts[0]
	return string(first[:3])
}

func main() {
	fmt.Println(hasValue("a=b"), code([]byte("200 OK")))
	defer func() { fmt.Println(recover()) }()
	fmt.Println(code([]byte("2 OK")))
}
