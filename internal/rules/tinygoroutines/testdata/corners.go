// go 1.25
package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

func grid(size int) []int {
	cells := make([]int, size*size)
	var wg sync.WaitGroup
	for y := range size {
		for x := 0; x < size; x++ {
			wg.Add(1)
			go func() { // want safe review
				defer wg.Done()
				// Each cell has its own goroutine.
				cells[y*size+x] = x ^ y
			}()
		}
	}
	wg.Wait()
	return cells
}

type doc struct {
	words []string
	upper []string
}

func (d *doc) shout() {
	d.upper = make([]string, len(d.words))
	wg := new(sync.WaitGroup)
	wg.Add(len(d.words))
	for i, word := range d.words {
		go func(i int, word string) { // want review review: read later
			defer wg.Done()
			if word == "" {
				return
			}
			d.upper[i] = strings.ToUpper(word)
		}(i, word)
	}
	wg.Wait()
}

func square(wg *sync.WaitGroup, n *int) {
	defer wg.Done()
	*n *= *n
}

func squares(values []int) []int {
	var wg sync.WaitGroup
	for i := 1; i <= len(values)-1; i++ {
		wg.Add(1)
		go square(&wg, &values[i]) // want review review: cannot panic
	}
	wg.Wait()
	return values
}

func lengths[T ~string](words []T) []int {
	out := make([]int, len(words))
	var wg sync.WaitGroup
	for i, word := range words {
		if len(word) == 0 {
			continue
		}
		wg.Go(func() { out[i] = len(word) }) // want safe review
	}
	wg.Wait()
	return out
}

func mapped[T, U any](in []T, f func(T) U) []U {
	out := make([]U, len(in))
	var wg sync.WaitGroup
	for i := range in {
		wg.Go(func() { out[i] = f(in[i]) }) // want review review: out of sight
	}
	wg.Wait()
	return out
}

func total(values []int) (sum int) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for _, v := range values {
		wg.Go(func() { // want review review: mutex
			mu.Lock()
			defer mu.Unlock()
			sum += v
		})
	}
	wg.Wait()
	return sum
}

// numbered works out each argument from the one before, so its loop cannot be split.
func numbered(n int) []int {
	out := make([]int, n)
	var wg sync.WaitGroup
	seed := 1
	for i := range n {
		seed = seed * 31 % 1009
		wg.Add(1)
		go func(seed int) { // want review
			seed++
			out[i] = seed
			wg.Done()
		}(seed)
	}
	wg.Wait()
	return out
}

// shifted reads an element that another goroutine then sets.
func shifted(values []int) []int {
	var wg sync.WaitGroup
	for i := 1; i < len(values); i++ {
		wg.Add(1)
		go func(at, v int) { // want review
			defer wg.Done()
			values[at-1] = v
		}(i, values[i])
	}
	wg.Wait()
	return values
}

func counted(words []string) (sum int) {
	results := make(chan int)
	for _, word := range words {
		go func() { results <- len(word) }() // want review
	}
	for range words {
		sum += <-results
	}
	return sum
}

func gathered(words []string) (all []string) {
	var wg sync.WaitGroup
	results := make(chan string, len(words))
	for _, word := range words {
		wg.Add(1)
		go func() { // want review
			defer wg.Done()
			results <- word + "!"
		}()
	}
	go func() {
		wg.Wait()
		close(results)
	}()
	for result := range results {
		all = append(all, result)
	}
	slices.Sort(all)
	return all
}

// relay's goroutines each wait for the next, which a batch would never start.
func relay(n int) int {
	links := make([]chan int, n+1)
	for i := range links {
		links[i] = make(chan int, 1)
	}
	links[n] <- 0
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { links[i] <- 1 + <-links[i+1] }) // want advice: more than compute
	}
	wg.Wait()
	return <-links[0]
}

func napping(n int) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() { time.Sleep(time.Millisecond) }) // want advice: more than compute
	}
	wg.Wait()
}

func skipping(n int) []int {
	out := make([]int, n+1)
	var wg sync.WaitGroup
	for i := 0; i < n; i++ {
		wg.Go(func() { i++; out[i] = 1 }) // want advice: variable of the loop
	}
	wg.Wait()
	return out
}

func started(wg *sync.WaitGroup, out []int) {
	for i := range out {
		wg.Go(func() { out[i] = i }) // want advice: not seen to wait
	}
}

func workers(jobs chan int, out []int) {
	for range 4 {
		go func() { // miss: a pool of workers
			for i := range jobs {
				out[i] = i
			}
		}()
	}
}

func main() {
	for _, n := range []int{0, 1, 33, 257} {
		values := func() []int { return numbered(n) }
		d := doc{words: strings.Split(strings.Repeat("a,,bc,", n), ",")}
		d.shout()
		fmt.Println(total(grid(n)), d.upper, squares(values()), lengths(d.words), shifted(values()), counted(d.words), gathered(d.words), relay(n), mapped(d.words, strings.ToUpper))
	}
}
