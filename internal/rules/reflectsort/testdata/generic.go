package main

import (
	"cmp"
	"fmt"
	"sort"
)

func ordered[T cmp.Ordered](xs []T) {
	sort.SliceStable(xs, func(i, j int) bool { return xs[i] < xs[j] }) // want prove: NaN
}

func main() {
	xs := []float64{2, 3, 1}
	ordered(xs)
	fmt.Println(xs)
}
