// Relay hands many small jobs to one worker.
package main

import "time"

var total int

func work(jobs <-chan int, done chan<- bool) {
	for job := range jobs {
		total += job
	}
	done <- true
}

func main() {
	jobs, done := make(chan int), make(chan bool)
	go work(jobs, done)
	for job := range 20_000 {
		jobs <- job
	}
	time.Sleep(150 * time.Millisecond)
	close(jobs)
	<-done
}
