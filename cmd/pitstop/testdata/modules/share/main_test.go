package main

import (
	"sync"
	"testing"
	"time"
)

func TestQueue(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range 30 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			mu.Lock()
			defer mu.Unlock()
			time.Sleep(20 * time.Millisecond)
		}()
	}
	wg.Wait()
}
