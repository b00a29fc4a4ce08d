// go 1.17
package main

import (
	"fmt"
	"regexp"
)

type checker interface{ check(string) bool }

type digits struct{}

// The compiler does not see that this needs what check uses.
var early = checker(digits{}).check("12")

func (digits) check(s string) bool {
	return regexp.MustCompile(`^\d+$`).MatchString(s) // want safe
}

func large(s string) bool {
	return regexp.MustCompile(`^\pL{1,3}$`).MatchString(s) // want safe
}

var seen []string

var noted = note("a")

func note(s string) bool {
	seen = append(seen, s)
	return regexp.MustCompile(`a`).MatchString(s) // want review: initialiser
}

func main() {
	fmt.Println(early, noted, seen, large("é"), large("1"), note("b"))
}
