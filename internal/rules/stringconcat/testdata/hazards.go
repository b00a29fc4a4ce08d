package main

import (
	"fmt"
	"sync"
)

type path string

func hidesType(parts []path) (lengths []int) {
	var whole path
	for _, path := range parts {
		whole += path // want advice: cannot be named
		lengths = append(lengths, len(fmt.Sprint(whole)))
	}
	return lengths
}

func guarded(groups [][]string) int {
	var mu sync.Mutex
	var wg sync.WaitGroup
	text := ""
	for _, words := range groups {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for _, w := range words {
				mu.Lock()
				text += w // want safe
				mu.Unlock()
			}
		}()
	}
	wg.Wait()
	return len(text)
}

var serial int

func next() string {
	serial++
	return "n"
}

func label(names []string) string {
	s := names[1]
	s += next() // want safe
	s += "."
	return s
}

func main() {
	fmt.Println(hidesType([]path{"a", "bc"}), guarded([][]string{{"a", "b"}, {"c"}}))
	defer func() { fmt.Println(recover(), serial) }()
	label(nil)
}
