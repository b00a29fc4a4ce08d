package main

import "fmt"

// Room for more elements would cost much if they were large.
func pair[T any](x, y T) int {
	both := make([]T, 0, 1)
	both = append(both, x) // want advice
	both = append(both, y)
	return len(both)
}

func main() { fmt.Println(pair(1, 2), pair("a", "b")) }
