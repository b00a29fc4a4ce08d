package main

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
)

type book struct {
	author, title string
	id            int
	series        *string
}

func byClosure(books []book) {
	sort.Slice(books, func(i, j int) bool {
		return strings.ToLower(books[i].author) < strings.ToLower(books[j].author) // want safe
	})
}

func byValues(books []book) {
	slices.SortStableFunc(books, func(a, b book) int {
		x, y := a.title, b.title
		return cmp.Or(cmp.Compare(len(strings.Fields(x)), len(strings.Fields(y))), a.id%2-b.id%2) // want safe
	})
}

func byMap(books []book, rank map[string]int) {
	less := func(i, j int) bool { return rank[books[i].author] > rank[books[j].author] } // want safe
	sort.SliceStable(books, less)
}

type shelf []book

func (s shelf) Len() int      { return len(s) }
func (s shelf) Swap(i, j int) { s[i], s[j] = s[j], s[i] }

func (s shelf) Less(i, j int) bool {
	if a, b := strings.ToUpper(s[i].author), strings.ToUpper(s[j].author); a != b { // want review: held for every element
		return a < b
	}
	// Then by title.
	return strings.TrimSpace(s[i].title) < strings.TrimSpace(s[j].title)
}

type sorter struct {
	books  []book
	cutset string
}

func (s *sorter) Len() int      { return len(s.books) }
func (s *sorter) Swap(i, j int) { s.books[i], s.books[j] = s.books[j], s.books[i] }
func (s *sorter) Less(i, j int) bool {
	return strings.Trim(s.books[i].title, s.cutset) < strings.Trim(s.books[j].title, s.cutset) // want prove
}

func byInterfaces(books []book) {
	sort.Sort(shelf(books))
	fmt.Println(ids(books))
	s := &sorter{books, " 1"}
	sort.Stable(sort.Reverse(s))
}

func compareNumbers(a, b book) int {
	x, errA := strconv.Atoi(a.title) // want safe
	y, errB := strconv.Atoi(b.title)
	if errA != nil || errB != nil {
		return 0
	}
	return x - y
}

func byName(books []book) { slices.SortFunc(books, compareNumbers) }

func compareFolded(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b) // want review: held for every element
	return strings.Compare(a, b)
}

func byHelper(books []book) {
	sort.Slice(books, func(i, j int) bool {
		if c := compareFolded(books[i].author, books[j].author); c != 0 {
			return c < 0
		}
		return compareFolded(books[j].title, books[i].title) < 0
	})
}

// Before keeps its signature, since it is exported.
func (b book) Before(other book) bool {
	return slices.Compare(strings.Fields(b.title), strings.Fields(other.title)) < 0 // want safe
}

func byMethod(books []book) {
	sort.Slice(books, func(i, j int) bool { return books[i].Before(books[j]) })
}

func byFetching(books []book) {
	key := func(i int) string { return strings.ToLower(books[i].title) }
	sort.Slice(books, func(i, j int) bool { return key(i) < key(j) }) // want prove
}

func initial(s string) byte { return strings.ToLower(s + "?")[0] }

func onTies(books []book) {
	slices.SortFunc(books, func(a, b book) int {
		if a.author != b.author {
			return strings.Compare(a.author, b.author)
		}
		return cmp.Compare(initial(a.title), initial(b.title)) // want review: cannot panic
	})
}

func guarded(books []book) {
	slices.SortFunc(books, func(a, b book) int {
		if a.series == nil || b.series == nil {
			return 0
		}
		return strings.Compare(strings.ToLower(*a.series), strings.ToLower(*b.series)) // miss: the key would panic for a nil series
	})
}

func byPosition(books []book, weights []int) {
	sort.Slice(books, func(i, j int) bool {
		return len(strings.ToLower(books[i].title))*weights[i%2] < len(strings.ToLower(books[j].title)) // want advice: an index
	})
}

var keysMade int

func countedKey(s string) string {
	keysMade++
	return strings.ToLower(s) // want safe
}

func withEffect(books []book) {
	slices.SortFunc(books, func(a, b book) int { return strings.Compare(countedKey(a.title), countedKey(b.title)) }) // miss: the key counts its calls
}

func ofBoth(books []book) {
	slices.SortFunc(books, func(a, b book) int { return strings.Count(a.title, b.author) - 1 }) // miss: it depends on both elements
}

func ids(books []book) (ids []int) {
	for _, b := range books {
		ids = append(ids, b.id)
	}
	return ids
}

func main() {
	names := []string{"Ab", "aB", " 12", "7", "z y", "\xff", "İ", "", "31"}
	for _, sort := range []func([]book){
		byClosure, byValues, byInterfaces, byName, byHelper, byMethod, byFetching, onTies, guarded, withEffect, ofBoth,
		func(b []book) { byMap(b, map[string]int{"7": 1, "": -1}) }, func(b []book) { byPosition(b, []int{1, 2}) },
	} {
		for _, n := range []int{0, 1, 2, 13, 90} {
			var books []book
			for i := range n {
				books = append(books, book{author: names[i*7%9], title: names[i*i%9], id: i})
			}
			sort(books)
			fmt.Println(ids(books), keysMade)
		}
	}
}
