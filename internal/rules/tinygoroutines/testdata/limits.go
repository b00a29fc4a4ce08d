package main

import (
	"fmt"
	"runtime"
	"sync"
)

func before(values []int) []int {
	out := make([]int, len(values))
	workers := runtime.NumCPU()
	sem := make(chan struct{}, workers)
	var wg sync.WaitGroup
	for i, v := range values {
		wg.Add(1)
		sem <- struct{}{}
		go func() { // want safe review: it reaches the caller
			defer wg.Done()
			defer func() { <-sem }()
			out[i] = v * v
		}()
	}
	wg.Wait()
	return out
}

func inside(values []int, limit int) []int {
	out := make([]int, len(values))
	slots := make(chan bool, limit)
	var wg sync.WaitGroup
	for i := range values {
		wg.Add(1)
		go func(i int) { // want safe review: it reaches the caller
			slots <- true
			defer func() {
				<-slots
				wg.Done()
			}()
			out[i] = -values[i]
		}(i)
	}
	wg.Wait()
	return out
}

func results(values []int) (sum int) {
	sem := make(chan struct{}, 2)
	squares := make(chan int, len(values))
	for _, v := range values {
		go func() { // want review: it reaches the caller
			sem <- struct{}{}
			squares <- v * v
			<-sem
		}()
	}
	for range values {
		sum += <-squares
	}
	return sum
}

var shared = make(chan struct{}, 2)

func sharedLimit(out []int) []int {
	var wg sync.WaitGroup
	for i := range out {
		wg.Add(1)
		go func() { // want advice: more than compute
			defer wg.Done()
			shared <- struct{}{}
			out[i]++
			<-shared
		}()
	}
	wg.Wait()
	return out
}

func main() {
	for _, n := range []int{0, 1, 100} {
		values := make([]int, n)
		for i := range values {
			values[i] = i
		}
		fmt.Println(before(values), inside(values, 3), results(values), sharedLimit(values))
	}
}
