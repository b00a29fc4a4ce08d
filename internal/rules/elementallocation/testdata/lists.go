package main

import (
	"fmt"
	"strings"
	"sync"
)

type pair struct {
	key string
	n   int
}

func indexed(keys []string) []*pair {
	pairs := make([]*pair, len(keys))
	for i, key := range keys {
		pairs[i] = &pair{key, i} // want review
	}
	return pairs
}

func named(keys []string) (pairs []*pair) {
	for _, key := range keys {
		p := &pair{key: key} // want review
		if key == "" {
			continue
		}
		pairs = append(pairs, p)
		p.n = len(pairs)
	}
	return pairs
}

// More are made than there is room for, and the first is changed afterwards.
func outgrown(keys []string) (pairs []*pair) {
	for i := 0; i < len(keys); i++ {
		pairs = append(pairs, &pair{keys[i], i}) // want review
		pairs[0].n++
		if len(keys) < 9 {
			keys = append(keys[:len(keys):len(keys)], "more")
		}
	}
	return pairs
}

type guarded struct{ mu sync.Mutex }

func misses(keys []string, text string) (n int) {
	var locks []*guarded
	var empties []*struct{}
	var pairs []*pair
	for _, key := range keys {
		locks = append(locks, &guarded{})      // miss: it holds a lock
		empties = append(empties, &struct{}{}) // miss: it takes no memory
		p := &pair{key, 1}                     // miss: it is not kept
		n += p.n
	}
	for text != "" {
		pairs = append(pairs, &pair{text, 0}) // miss: the header does not say how often
		_, text, _ = strings.Cut(text, ",")
	}
	return n + len(locks) + len(empties) + len(pairs)
}

func main() {
	for _, keys := range [][]string{nil, {"a"}, {"a", "", "c"}} {
		for _, pairs := range [][]*pair{indexed(keys), named(keys), outgrown(keys)} {
			for _, p := range pairs {
				fmt.Print(*p)
			}
			fmt.Println(pairs == nil)
		}
		fmt.Println(misses(keys, "a,b"))
	}
}
