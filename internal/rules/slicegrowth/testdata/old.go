// go 1.16
package main

import "fmt"

func squares(n int) []int {
	out := []int{}
	for i := 0; i < n; i++ {
		if i > 3 {
			break
		}
		out = append(out, i*i) // want review: might add
	}
	return out
}

func main() {
	fmt.Printf("%#v %#v %#v\n", squares(-1), squares(2), squares(1<<62))
}
