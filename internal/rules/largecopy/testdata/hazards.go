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
