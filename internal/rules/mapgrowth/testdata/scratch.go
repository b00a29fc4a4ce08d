package main

import "fmt"

func distinct(rows [][]string) (total int) {
	for _, row := range rows {
		seen := map[string]bool{}
		for _, w := range row {
			seen[w] = true // want review safe safe: every round, and stays
		}
		total += len(seen)
	}
	return total
}

func hasTwins(numbers []int) bool {
	seen := make(map[int]struct{}, len(numbers)) // want safe
	for _, n := range numbers {
		if _, ok := seen[n]; ok {
			return true
		}
		seen[n] = struct{}{}
	}
	return false
}

type visit struct{ page, user string }

// lastVisits may have a few pages for a million visits, and its map stays.
func lastVisits(visits []visit) map[string]visit {
	last := map[string]visit{}
	for _, v := range visits {
		last[v.page] = v // want review: every round, and stays
	}
	return last
}

func tallies(rows [][]string) (all []map[string]int) {
	for _, row := range rows {
		tally := make(map[string]int, len(row)) // miss: each round's map is kept
		for _, w := range row {
			tally[w]++
		}
		all = append(all, tally)
	}
	return all
}

func main() {
	rows := [][]string{{"a", "b", "a"}, nil, {"b"}}
	for n := range 4 {
		fmt.Println(distinct(rows[:n]), hasTwins([]int{1, 2, 1}[:n]), lastVisits([]visit{{"a", "x"}, {"b", "y"}, {"a", "z"}}[:n]), tallies(rows[:n]))
	}
}
