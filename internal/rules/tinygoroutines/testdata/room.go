package main

import (
	"fmt"
	"time"
)

func square(n int, results chan<- int) { results <- n * n }

func named(ns []int) (sum int) {
	results := make(chan int, len(ns))
	for _, n := range ns {
		go square(n, results) // want review
	}
	for range ns {
		sum += <-results
	}
	return sum
}

func futures(ns []int) (sum int) {
	futures := make([]chan int, len(ns))
	for i, n := range ns {
		futures[i] = make(chan int, 1)
		go func() { futures[i] <- n * n }() // want review
	}
	for _, future := range futures {
		sum += <-future
	}
	return sum
}

func appended(ns []int) (sum int) {
	var futures []chan int
	for _, n := range ns {
		future := make(chan int, 1)
		futures = append(futures, future)
		go square(n, future) // want review
	}
	for _, future := range futures {
		sum += <-future
	}
	return sum
}

func unbuffered(ns []int) (sum int) {
	results := make(chan int)
	for _, n := range ns {
		go square(n, results) // want advice
	}
	for range ns {
		sum += <-results
	}
	return sum
}

// One place is taken before the goroutines start.
func seeded(ns []int) (sum int) {
	results := make(chan int, len(ns))
	results <- 1
	for _, n := range ns {
		go square(n, results) // want advice
	}
	for range len(ns) + 1 {
		sum += <-results
	}
	return sum
}

func repeated(ns []int) (sum int) {
	results := make(chan int, len(ns))
	for range 2 {
		for _, n := range ns {
			go square(n, results) // want advice
		}
	}
	for range 2 * len(ns) {
		sum += <-results
	}
	return sum
}

func timed(ns []int) (sum int) {
	for _, n := range ns {
		result := make(chan int, 1)
		go square(n, result) // want advice
		select {
		case n := <-result:
			sum += n
		case <-time.After(time.Hour):
		}
	}
	return sum
}

func main() {
	fmt.Println(timed([]int{1, 2}))
	for _, ns := range [][]int{{2}, {1, 2, 3}} {
		fmt.Println(named(ns), futures(ns), appended(ns), unbuffered(ns), seeded(ns), repeated(ns))
	}
}
