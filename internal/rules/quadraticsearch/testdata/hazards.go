package main

import "fmt"

type step struct{ from, to int }

var steps = []step{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {9, 0}, {8, 0}, {7, 0}, {6, 0}, {5, 0}}

func advance(state int) int {
	for _, s := range steps { // want advice: what is looked for
		if s.from == state {
			state = s.to
		}
	}
	return state
}

func target(all []step, from int) any {
	for _, s := range all {
		if s.from == from {
			return s.to
		}
	}
	return 0
}

func targets(all []step, froms []int) (found []any) {
	for _, from := range froms {
		found = append(found, target(all, from)) // want safe
	}
	return found
}

func main() {
	for i := range 3 {
		fmt.Println(advance(i))
	}
	fmt.Println(targets([]step{{1, 2}}, []int{1, 5}))
}
