// go 1.17
package main

import (
	"fmt"
	"sync"
)

func doubled(values []int) []int {
	out := make([]int, len(values))
	var wg sync.WaitGroup
	for i, v := range values {
		i, v := i, v
		wg.Add(1)
		go func() { // want safe review
			defer wg.Done()
			out[i] = 2 * v
		}()
	}
	wg.Wait()
	return out
}

// pointers keeps the address of each turn's copy.
func pointers(n int) (sum int) {
	out := make([]*int, n)
	var wg sync.WaitGroup
	for i := 0; i < n; i++ {
		wg.Add(1)
		go func(i int) { // want safe review
			defer wg.Done()
			out[i] = &i
		}(i)
	}
	wg.Wait()
	for _, p := range out {
		sum += *p
	}
	return sum
}

func main() {
	fmt.Println(doubled(nil), doubled([]int{1, 2, 3}), len(doubled(make([]int, 1000))), pointers(1000))
}
