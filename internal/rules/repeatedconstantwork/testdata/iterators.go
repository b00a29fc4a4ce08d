package main

import (
	"fmt"
	"iter"
	"strings"
)

func dashes(n int) int {
	for range strings.SplitSeq(strings.Repeat("-,", 9), ",") { // want safe
		n++
	}
	return n
}

func rows() iter.Seq[string] {
	return strings.Lines(strings.Repeat("row\n", 3)) // want safe
}

func count(n int) int {
	for range rows() { // want advice: has state
		n++
	}
	return n
}

func main() {
	for i := range 2 {
		fmt.Println(dashes(i), count(i))
	}
}
