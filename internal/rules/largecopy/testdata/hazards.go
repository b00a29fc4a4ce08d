package main

import "fmt"

type (
	block struct{ words [32]int }
	file  struct{ *block }
)

func (b block) kind() int { return 1 } // want prove: on the way

func received(groups [][]block, next chan int) (sum int) {
	for _, b := range groups[<-next] { // want advice
		sum += b.words[0]
	}
	return sum
}

func main() {
	next := make(chan int, 1)
	next <- 0
	f := file{&block{}}
	fmt.Println(received([][]block{{{}, {}}}, next), f.kind())
}

type entry[K comparable] struct {
	key  K
	hits int
	pad  [64]int
}

func reset[K comparable](rows []entry[K], i int) { rows[i].hits = 0 }

func drain(rows []entry[string]) (sum int) {
	for i, e := range rows { // want review
		reset(rows, i)
		sum += e.hits
	}
	return sum
}

func init() { fmt.Println(drain([]entry[string]{{}})) }
