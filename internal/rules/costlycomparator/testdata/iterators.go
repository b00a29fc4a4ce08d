package main

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

func folded(names []string) []string {
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int {
		return strings.Compare(strings.ToLower(a), strings.ToLower(b)) // want safe
	})
}

func byUpper(a, b string) int {
	return strings.Compare(strings.ToUpper(a), strings.ToUpper(b)) // want safe
}

func walked(names []string) (text string) {
	for _, name := range slices.SortedFunc(slices.Values(names), byUpper) {
		text += name
	}
	return text
}

func sometimes(names []string) bool {
	return len(names) > 0 && slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return strings.Compare(strings.TrimSpace(a), strings.TrimSpace(b)) // want advice: iterator
	})[0] == "a"
}

func sortBy[T any, K cmp.Ordered](items []T, key func(T) K) []T {
	items = slices.Clone(items)
	sort.SliceStable(items, func(i, j int) bool {
		return key(items[i]) < key(items[j]) // want review: has an effect
	})
	return items
}

func declared(names []string) string {
	sorted := slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return strings.Compare(strings.ToLower(a), strings.ToLower(b)) // want safe
	})
	return strings.Join(sorted, "")
}

func none[T any](func(T) bool) {}

func inferred() []string {
	return slices.SortedFunc(none, func(a, b string) int {
		return strings.Compare(strings.ToLower(a), strings.ToLower(b)) // want advice: takes its type
	})
}

func main() {
	fmt.Println(declared([]string{"b", "A"}), inferred())
	fmt.Println(sortBy([]string{"b", "A", "a"}, strings.ToLower), sortBy([]int{1}, (func(int) int)(nil)))
	for _, names := range [][]string{nil, {"a"}, {"b", "A", "a", "B", "c"}} {
		fmt.Printf("%#v %q %v %q\n", folded(names), walked(names), sometimes(names), names)
	}
}
