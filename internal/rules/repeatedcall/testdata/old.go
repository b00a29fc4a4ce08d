// go 1.17
package main

import (
	"fmt"
	"strings"
)

func firstWord(s string) string { return strings.Split(s, " ")[0] }

func count(lines []string, query string) (n int) {
	for _, line := range lines {
		if line == firstWord(query) { // want review: cannot panic
			n++
		}
	}
	return n
}

func main() { fmt.Println(count([]string{"a", "b"}, "a b"), count(nil, "")) }
