package main

import (
	"fmt"
	"sync"
)

// The length of a shared map may only be read under its lock.
func snapshot(mu *sync.Mutex, shared map[string]int) map[string]int {
	out := map[string]int{}
	mu.Lock()
	defer mu.Unlock()
	for k, v := range shared {
		out[k] = v // want safe
	}
	return out
}

func merged(mu *sync.Mutex, names []string, shared map[string]int) map[string]int {
	out := map[string]int{}
	for _, name := range names {
		out[name] = 0 // want review: keys repeat
	}
	mu.Lock()
	defer mu.Unlock()
	for k, v := range shared {
		out[k] = v
	}
	return out
}

func main() {
	var mu sync.Mutex
	fmt.Println(snapshot(&mu, map[string]int{"a": 1}), merged(&mu, []string{"b"}, map[string]int{"a": 1}))
}
