package main

import (
	"fmt"
	"sync"
)

type shard struct {
	mu sync.Mutex
	n  int
}

func total(shards []*shard) (sum int) {
	for _, s := range shards {
		s.mu.Lock()
		defer s.mu.Unlock() // want review: end of its round
		if s.n < 0 {
			continue
		}
		sum += s.n
	}
	return sum
}

func find(shards []*shard) int {
	for i, s := range shards {
		s.mu.Lock()
		defer s.mu.Unlock() // want review: panic
		if s.n < 0 {
			return i
		}
	}
	return -1
}

func recovers(shards []*shard) (sum int) {
	for _, s := range shards {
		defer func() { recover() }() // want advice: recover
		sum += 6 / (s.n + 2)
	}
	return sum
}

func wrapped(shards []*shard) {
	for _, s := range shards {
		func() {
			s.mu.Lock()
			defer s.mu.Unlock() // miss: each round has its own function
		}()
	}
}

func main() {
	shards := []*shard{{n: 1}, {n: -2}, {n: 3}}
	wrapped(shards)
	fmt.Println(total(shards), find(shards), recovers(shards))
}
