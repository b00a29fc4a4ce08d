package main

import (
	"fmt"
	"regexp"
)

var (
	regexpUnsafe = regexp.MustCompile(`[^a-z0-9_-]`)
	reDashes     = regexp.MustCompile(`-+`)
	joiners      = regexp.MustCompile(`[ &_]`)
	others       = regexp.MustCompile(`[^a-z]+`)
	words        = regexp.MustCompile(`\b\w+\b`)
	letters      = regexp.MustCompile(`\b[a-z]+\b`)
)

func main() {
	for _, s := range []string{"", "-", "ab", "--a b--", "é\xff\xe4\xb8-x_1 &", "a1 b"} {
		fmt.Printf("%q\n", regexpUnsafe.ReplaceAllString(s, "?")) // want safe
		fmt.Printf("%q\n", reDashes.ReplaceAllString(s, "-"))     // want safe
		fmt.Printf("%q\n", joiners.ReplaceAllString(s, ""))       // want safe
		fmt.Printf("%q\n", others.ReplaceAllString(s, "<>"))      // want safe
		fmt.Printf("%q\n", words.FindAllString(s, -1))            // want safe
		fmt.Printf("%q\n", letters.FindAllString(s, -1))          // want advice: one pass
	}
}
