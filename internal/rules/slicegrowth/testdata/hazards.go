package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

type (
	detail struct{ tags []string }
	node   struct{ *detail }
)

func promoted(nodes []*node) int {
	tags := []string{}
	for _, n := range nodes {
		if n.detail != nil {
			tags = append(tags, n.tags...) // want review safe safe: might add
		}
	}
	return len(tags)
}

func thenEndless(seeds []int) int {
	blocks := [][1 << 20]byte{}
	for range seeds {
		blocks = append(blocks, [1 << 20]byte{}) // want review safe
	}
	for i := 0; i < math.MaxInt; i++ {
		if i == 2 {
			break
		}
		blocks = append(blocks, [1 << 20]byte{})
	}
	return len(blocks)
}

func floatBound() int {
	steps := []int{}
	for i := 0; i < 1e3; i += 3 {
		steps = append(steps, i) // want safe safe
	}
	return len(steps)
}

func hidesMax(n int) int {
	var peaks []int
	for i := 0; i < n; i++ {
		if max := i * i; max > 3 {
			peaks = append(peaks, max) // want review safe safe: might add
		}
	}
	return len(peaks)
}

func with[T any](s []T, v T) []T { return append(s, v) }

func generic(in []int8) {
	var base []int8
	for _, v := range in {
		if v > 0 {
			base = append(base, v) // want review: without replacing
		}
	}
	fmt.Println(with(base, 1))
}

func copied(in []int16) {
	var base []int16
	for _, v := range in {
		base = append(base, v) // want review: a copy
	}
	longer := base
	longer = append(longer, 1)
	fmt.Println(base, longer)
}

func inserted(in []int32) {
	var base []int32
	for _, v := range in {
		base = append(base, v) // want review: without replacing
	}
	fmt.Println(slices.Insert(base, len(base), 1))
}

func key(prefix []byte, c byte) []byte { return append(prefix, c) }

func keyed(text string) {
	var prefix []byte
	for i := range len(text) {
		prefix = append(prefix, text[i]) // want review: without replacing
	}
	fmt.Println(key(prefix, 'a'))
}

func build(in []int64) (out []int64) {
	for _, v := range in {
		out = append(out, v) // want review: pointer to an element
	}
	return out
}

func pointed() {
	all := build([]int64{1, 2})
	first := &all[0]
	all = append(all, 3)
	fmt.Println(*first, all)
}

func growsInClosure(in []uint16) {
	var all []uint16
	more := func() { all = append(all, 1) } // want advice
	for _, v := range in {
		all = append(all, v) // want review: still grows
	}
	first := &all[0]
	more()
	fmt.Println(*first)
}

func positive(in []float32) (out []float32) {
	for _, v := range in {
		if v > 0 {
			out = append(out, v) // want review: past the length
		}
	}
	return out
}

func sumOfTwo(values []float64) float64 { return values[:2][0] + values[:2][1] }

func handed(in []float64) float64 {
	var kept []float64
	for _, v := range in {
		if v > 0 {
			kept = append(kept, v) // want review: past the length
		}
	}
	return sumOfTwo(kept)
}

func copiedBuilder(words []string) string {
	var b strings.Builder
	for _, w := range words {
		b.WriteString(w) // want advice: copied
	}
	c := b
	c.WriteString("!")
	return c.String()
}

func guarded(words []string) int {
	var mu sync.Mutex
	var b strings.Builder
	done := make(chan bool)
	go func() {
		mu.Lock()
		b.WriteString("!")
		mu.Unlock()
		done <- true
	}()
	for _, w := range words {
		mu.Lock()
		b.WriteString(w) // want advice: lock
		mu.Unlock()
	}
	<-done
	return b.Len()
}

func main() {
	fmt.Println(promoted([]*node{{}, {&detail{[]string{"a"}}}}), thenEndless([]int{1}), floatBound(), hidesMax(5))
	generic([]int8{1, -1})
	copied([]int16{1})
	inserted([]int32{1})
	keyed("ab")
	pointed()
	fmt.Println(positive([]float32{1, 2, -1})[:2], handed([]float64{1, -1, 2}))
	growsInClosure([]uint16{1})
	fmt.Println(copiedBuilder(nil), guarded([]string{"a"}))
}
