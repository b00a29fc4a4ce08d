package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

type kind int

const (
	openBrace kind = iota
	endOfFile
)

var kinds = [...]string{"OpenBrace", "EndOfFile"}

var errEarlyEnd = fmt.Errorf("unexpected %v", endOfFile)

func (k kind) String() string {
	return strings.ToLower(regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(kinds[k], "$1 $2")) // want safe
}

type code string

var errBase error = code("no  room")

var errWrapped = fmt.Errorf("disk: %w", errBase)

func (c code) Error() string {
	return regexp.MustCompile(` +`).ReplaceAllString(string(c), " ") // want safe
}

func main() { fmt.Println(errEarlyEnd, errWrapped, errors.Is(errWrapped, errBase)) }
