package main

import (
	"fmt"
	"math"
	"strings"
)

type (
	set   map[string]struct{}
	index struct {
		words []string
		place map[string]int
	}
)

func positions(words []string) map[string]int {
	pos := make(map[string]int)
	for i, w := range words {
		pos[w] = i // want review
	}
	return pos
}

func fields(text string) set {
	seen := set{}
	words := strings.Fields(text)
	for _, w := range words {
		seen[w] = struct{}{} // want review: keys repeat
	}
	return seen
}

func counts(lines [][]string) map[string]int {
	count := map[string]int{}
	for _, line := range lines {
		for _, w := range line {
			count[w]++ // want review: keys repeat
		}
	}
	return count
}

func newIndex(words []string) *index {
	x := &index{words: words, place: map[string]int{}}
	for i, w := range words {
		x.place[w] = i // want review
	}
	return x
}

// The length of x.words must not be read before the check for nil.
func (x *index) inverse() map[int]string {
	m := map[int]string{}
	if x == nil {
		return m
	}
	for i, w := range x.words {
		m[i] = w // want advice: not known yet
	}
	return m
}

func (x *index) add(w string) {
	x.place[w] = len(x.place) // want advice: elsewhere
}

func stopsEarly(n int) map[int]bool {
	m := map[int]bool{}
	for i := range n {
		if i > 2 {
			break
		}
		m[i] = true // want review: might add
	}
	return m
}

func drained(c chan int) map[int]bool {
	m := map[int]bool{}
	for n := range c {
		m[n] = true // want advice: header
	}
	return m
}

func sized(words []string) map[string]bool {
	m := make(map[string]bool, len(words))
	for _, w := range words {
		m[w] = true // miss: it has its size
	}
	return m
}

func main() {
	for _, words := range [][]string{nil, {"a", "b", "a"}} {
		x := newIndex(words)
		x.add("z")
		fmt.Printf("%#v %v %v %v %v\n", positions(words), fields(strings.Join(words, " ")), counts([][]string{words, nil}), x.inverse(), sized(words))
	}
	c := make(chan int)
	close(c)
	fmt.Println((*index)(nil).inverse(), stopsEarly(-1), stopsEarly(math.MaxInt64), drained(c))
}
