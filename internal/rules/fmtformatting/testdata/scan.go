package main

import (
	"fmt"
	"math/rand"
)

type level uint8

func parseVersion(s string) []any {
	major, minor := -1, int8(-1)
	n, err := fmt.Sscanf(s, "v%d.%d", &major, &minor) // want safe
	return []any{n, err, major, minor}
}

func parseColor(s string) []any {
	var c [2]level
	n, err := fmt.Sscanf(s, "%02x%2x ", &c[0], &c[1]) // want safe
	return []any{n, err, c}
}

func parseReading(s string) []any {
	var r struct {
		name  string
		value float32
		hour  int64
	}
	n, err := fmt.Sscanf(s, "%s %f %2d", &r.name, &r.value, &r.hour) // want safe
	return []any{n, err, r}
}

func twice(s string) []any {
	var last int
	n, err := fmt.Sscanf(s, "%d %d", &last, &last) // want advice: of its own
	return []any{n, err, last}
}

func anyBase(s string) []any {
	var v int
	n, err := fmt.Sscanf(s, "%v", &v) // want advice: only fmt
	return []any{n, err, v}
}

func main() {
	pieces := []string{"v", "1", "1", "0", "27", "300", "9999999999", ".", ".", " ", " ", " ", "-", "+", "e", "F", "x", "_", "\t", "\n", "\xff", "é"}
	random := rand.New(rand.NewSource(1))
	for i := range 9000 {
		s := []string{"v1", "a 1", "1"}[i%3]
		for range random.Intn(6) {
			s += pieces[random.Intn(len(pieces))]
		}
		fmt.Println([]func(string) []any{parseVersion, parseReading, parseColor}[i%3](s)) // want advice
	}
	fmt.Println(twice("1 2"), anyBase("0x1f")) // want advice
}
