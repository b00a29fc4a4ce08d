package main

import (
	"os"
	"strconv"
)

func work(x, rounds int) int {
	for range rounds {
		x = x*x + 1
	}
	return x
}

func alone(out []int, rounds int) {
	for i := range out {
		out[i] = work(i, rounds)
	}
}

func each(out []int, rounds int) {
	results := make(chan int)
	for i := range out {
		go func() { results <- work(i, rounds) }()
	}
	for i := range out {
		out[i] = <-results
	}
}

func pool(out []int, rounds int) {
	jobs, done := make(chan int), make(chan bool)
	for range 4 {
		go func() {
			for i := range jobs {
				out[i] = work(i, rounds)
			}
			done <- true
		}()
	}
	for i := range out {
		jobs <- i
	}
	close(jobs)
	for range 4 {
		<-done
	}
}

func main() {
	defer record()()
	items, _ := strconv.Atoi(os.Args[2])
	rounds, _ := strconv.Atoi(os.Args[3])
	map[string]func([]int, int){"alone": alone, "each": each, "pool": pool}[os.Args[1]](make([]int, items), rounds)
}
