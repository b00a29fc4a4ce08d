// go 1.20
package main

import (
	"fmt"
	"strings"
)

func main() {
	for _, s := range []string{"", "a", "a,,b,", "a b,c,d,e"} {
		for i, part := range strings.Split(s, ",") { // want safe
			if part == "" {
				continue
			}
			fmt.Println(i, part)
		}
		var shared []*string
		for _, part := range strings.Split(s, ",") { // want advice: needs Go 1.24
			shared = append(shared, &part)
		}
		fmt.Println(*shared[0])
		for _, word := range strings.Fields(s) { // want advice: needs Go 1.24
			fmt.Println(word)
		}
		f := strings.SplitN(s, ",", 3) // want safe
		if len(f) == 3 {
			fmt.Println(f[2])
		}
	}
}
