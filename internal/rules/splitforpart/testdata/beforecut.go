// go 1.16
package main

import (
	"fmt"
	"strings"
)

type entry struct{ line string }

func guardedByElse(e *entry) bool {
	if e == nil {
		return false
	} else if strings.Split(e.line, ",")[0] == "a" { // want safe
		return true
	}
	return false
}

func main() {
	fmt.Println(guardedByElse(nil))
	for _, s := range []string{"", "a", ",", "a,,b,", "a b,c,d,e"} {
		first := strings.SplitN(s, ",", 2)[0] // want safe
		fmt.Println(first, guardedByElse(&entry{s}))
		if kv := strings.SplitN(s, ",", 2); len(kv) == 2 { // want safe
			fmt.Println(kv[0], kv[1])
		}
		for _, part := range strings.Split(s, ",") { // want safe
			fmt.Println(part)
		}
		tags := strings.Split(s, ",") // want safe
		for _, tag := range tags[1:] {
			fmt.Println(tag)
		}
	}
}
