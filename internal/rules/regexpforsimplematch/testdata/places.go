package main

import (
	"fmt"
	"regexp"
)

var yes = regexp.MustCompile(`^yes$`)

func agrees(i int) bool {
	if yes.MatchString([]string{"no", "yes"}[i]) { // want safe
		return true
	}
	return false
}

func warm(s string) {
	yes.MatchString(s) // want advice: not used
}

func main() {
	warm("")
	fmt.Println(agrees(0), agrees(1))
}
