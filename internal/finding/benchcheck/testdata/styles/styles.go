// Package styles has sound and faulty benchmarks in many styles. A faulty line
// ends in a comment with its cause and the benchmarks that it makes invalid.
package styles

import "slices"

func Mix(x uint64) uint64 {
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}

func Sum(values []uint64) (total uint64) {
	for _, v := range values {
		total += v
	}
	return total
}

func Fib(n int) int {
	if n < 2 {
		return n
	}
	return Fib(n-1) + Fib(n-2)
}

func Values(n int) []uint64 {
	values := make([]uint64, n)
	for i := range values {
		values[i] = Mix(uint64(i))
	}
	return values
}

func Sorted(n int) []uint64 {
	values := Values(n)
	slices.Sort(values)
	return values
}

func Find(sorted []uint64, v uint64) int {
	i, _ := slices.BinarySearch(sorted, v)
	return i
}

type Counter struct{ n uint64 }

func (c *Counter) Add(by uint64) uint64 { c.n += by; return c.n * 3 }
