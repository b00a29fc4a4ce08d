package main

import (
	"fmt"
	"slices"
	"strings"
)

func medians(rows [][]int) (total int) {
	for _, row := range rows {
		var positive []int
		for _, n := range row {
			if n > 0 {
				positive = append(positive, n) // want review safe safe: might add, and stays
			}
		}
		slices.Sort(positive)
		if len(positive) > 0 {
			total += positive[len(positive)/2]
		}
	}
	return total
}

func balanced(text string) bool {
	var open []rune
	for _, c := range text {
		if c == '(' {
			open = append(open, c) // want safe
		} else if len(open) == 0 {
			return false
		} else {
			open = open[:len(open)-1]
		}
	}
	return len(open) == 0
}

func long(words []string) string {
	var chosen []string
	for _, w := range words {
		if len(w) > 1 {
			chosen = append(chosen, w) // want review safe safe: might add, and stays
		}
	}
	return strings.Join(chosen, ",")
}

func groups(rows [][]int) (all [][]int) {
	for i := 0; i < len(rows); i += 1 + i {
		var odd []int // each round's slice is kept, so it cannot be used again
		for _, n := range rows[i] {
			if n%2 != 0 {
				odd = append(odd, n) // want review: might add, and stays
			}
		}
		all = append(all, odd) // want safe
	}
	return all
}

func main() {
	rows := [][]int{{3, -1, 2, 9}, {5}, nil, {1, 7}}
	for n := range 5 {
		fmt.Println(medians(rows[:n]), balanced("(())"[:n]), long([]string{"ab", "c", "de", ""}[:n]), groups(rows[:n]))
	}
}
