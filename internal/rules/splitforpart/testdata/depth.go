package main

import (
	"log"
	"os"
	"strings"
)

// print logs each line of a message under the position of its caller.
func print(l *log.Logger, message string) {
	for _, line := range strings.Split(message, "\n") { // want safe
		l.Output(2, line)
	}
}

//line caller.go:1
func main() { print(log.New(os.Stdout, "", log.Lshortfile), "a\nb") }
