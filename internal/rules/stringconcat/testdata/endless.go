package main

import "fmt"

func untilLong(s string, next func() string) string {
	for {
		s += next() // want safe
		if len(s) > 4 {
			return s
		}
	}
}

func inFront(s string, n int) int {
	for {
		s = "x" + s // want advice: in front
		if n--; n < 0 {
			return n
		}
	}
}

func main() {
	fmt.Println(untilLong("a", func() string { return "bc" }), inFront("", 2))
}
