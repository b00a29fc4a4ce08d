package main

import "fmt"

// An array on the stack would be huge if the elements were large.
func likeFirst[T comparable](xs []T) (n int) {
	copied := make([]T, len(xs)) // want advice
	copy(copied, xs)
	for i := range copied {
		if copied[i] == xs[0] {
			n++
		}
	}
	return n
}

func main() { fmt.Println(likeFirst([]int{1, 2, 1}), likeFirst([]string{"a"})) }
