// go 1.25
package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

func words(text string) <-chan string {
	out := make(chan string, 4)
	go func() {
		defer close(out)
		for _, w := range strings.Fields(text) {
			out <- w // want review: it reaches the caller
		}
	}()
	return out
}

func firstLong(text string) string {
	for w := range words(text) {
		if len(w) > 2 {
			return w
		}
	}
	return ""
}

func sumOfSquares(n int) (sum int) {
	numbers := make(chan int)
	go func() {
		for i := range n {
			numbers <- i // want review: it reaches the caller
		}
		close(numbers)
	}()
	for v := range numbers {
		sum += v * v
	}
	return sum
}

func lengths(texts []string) []int {
	out := make([]int, len(texts))
	workers := 3
	jobs := make(chan int)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for i := range jobs {
				if texts[i] == "a" {
					continue
				}
				out[i] = len(texts[i])
			}
		})
	}
	for i := range texts {
		jobs <- i // want review: it reaches the caller
	}
	close(jobs)
	wg.Wait()
	return out
}

func shouted(texts []string) (all []string) {
	jobs := make(chan string)
	results := make(chan string)
	var wg sync.WaitGroup
	go func() {
		defer close(jobs)
		for _, text := range texts {
			jobs <- text // want review: it reaches the caller
		}
	}()
	for w := 0; w < 4; w++ {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for job := range jobs {
				results <- strings.ToUpper(job)
			}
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

func total(texts []string, workers int) (sum int) {
	jobs := make(chan string, len(texts))
	for _, text := range texts {
		jobs <- text // want review: it reaches the caller
	}
	close(jobs)
	parts := make([]int, workers)
	var wg sync.WaitGroup
	wg.Add(workers)
	for w := range workers {
		go func(w int) {
			defer wg.Done()
			count := 0
			for text := range jobs {
				count += len(text)
			}
			parts[w] = count
		}(w)
	}
	wg.Wait()
	for _, part := range parts {
		sum += part
	}
	return sum
}

func counted(texts []string, workers int) (sum int) {
	jobs := make(chan string, len(texts))
	parts := make(chan int)
	for range workers {
		go func() {
			count := 0
			for text := range jobs {
				count += len(text)
			}
			parts <- count
		}()
	}
	for _, text := range texts {
		jobs <- text // miss: the function takes one result from each worker
	}
	close(jobs)
	for range workers {
		sum += <-parts
	}
	return sum
}

func ticks(n int) (count int) {
	ch := make(chan int)
	go func() {
		defer close(ch)
		for i := range n {
			time.Sleep(time.Microsecond)
			ch <- i // miss: the goroutine waits
		}
	}()
	for range ch {
		count++
	}
	return count
}

func pairs(n int) (sum int) {
	ch := make(chan int)
	go func() {
		defer close(ch)
		for i := range n {
			ch <- i // miss: the loop takes more values by itself
		}
	}()
	for v := range ch {
		sum += v * <-ch
	}
	return sum
}

func main() {
	for _, text := range []string{"", "a bc", "a bc def ghij"} {
		texts := strings.Fields(text)
		fmt.Println(firstLong(text), sumOfSquares(len(text)), lengths(texts), shouted(texts), total(texts, 2), counted(texts, 3), ticks(2), pairs(len(text)))
	}
}
