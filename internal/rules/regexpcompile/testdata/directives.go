package main

import (
	"fmt"
	"regexp"
)

//go:noinline

// valid has a directive that stands apart from it.
func valid(s string) bool {
	return regexp.MustCompile(`^a+$`).MatchString(s) // want safe
}

func main() {
	for _, s := range []string{"a", "b"} {
		fmt.Println(valid(s))
	}
}
