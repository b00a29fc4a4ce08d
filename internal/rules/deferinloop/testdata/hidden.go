package main

import (
	"fmt"
	"sync"
)

func first(locks []*sync.Mutex) int {
	for i, l := range locks {
		l.Lock()
		defer l.Unlock() // want advice
		if i == 1 {
			return i
		}
		l := i + 1
		fmt.Println(l)
	}
	return -1
}

func main() { fmt.Println(first([]*sync.Mutex{{}, {}})) }
