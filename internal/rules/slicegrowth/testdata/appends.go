package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"sort"
	"strings"
)

type (
	group struct{ items []int16 }
	grid  struct {
		w, h  int
		cells []float32
	}
	node struct{ id int }
)

func whole(words []string) []string {
	var out []string
	for _, w := range words {
		out = append(out, w+"!") // want safe
	}
	return out
}

func filtered(words []string) (out []string) {
	for _, w := range words {
		if w != "" {
			out = append(out, w) // want review: might add
		}
	}
	return
}

func neverNil(m map[string]int) []string {
	keys := []string{}
	for k := range m {
		keys = append(keys, k) // want safe
	}
	sort.Strings(keys)
	return keys
}

func boundComesLater(text string) []int {
	sizes := make([]int, 0)
	for _, word := range strings.Fields(text) {
		sizes = append(sizes, len(word)) // want safe
	}
	return sizes
}

func stopsEarly(n int) []int {
	var out []int
	for i := 0; i < n; i++ {
		out = append(out, i) // want review: might add
		if i == 2 {
			break
		}
	}
	return out
}

func fails(words []string) (out []string, err error) {
	for _, w := range words {
		if w == "" {
			return out, fmt.Errorf("empty")
		}
		out = append(out, w) // want safe
	}
	return out, nil
}

func span(from, to int64) []int64 {
	var out []int64
	for i := from; i <= to && len(out) < 3; i++ {
		out = append(out, i) // want safe
	}
	for i := from; i < to; i += 2 {
		if out = append(out, i); len(out) > 5 {
			break
		}
	}
	return out
}

func steps(from, to int64) []int64 {
	var out []int64
	for i := from; i < to; i += 2 {
		if len(out) > 3 {
			break
		}
		out = append(out, i) // want review: might add
	}
	return out
}

func reversed[T any](in []T) []T {
	var out []T
	for i := len(in) - 1; i >= 0; i-- {
		out = append(out, in[i]) // want safe
	}
	return out
}

func flatten(groups []*group) []int16 {
	var out []int16
	for _, g := range groups {
		if g != nil {
			out = append(out, g.items...) // want review: might add
		}
	}
	return out
}

func (g *grid) fill() {
	for y := 0; y < g.h; y++ {
		for x := 0; x < g.w; x++ {
			g.cells = append(g.cells, float32(x*y)) // want safe
		}
	}
}

func both(a, b []string) []string {
	out := []string{"head"}
	for _, s := range a {
		out = append(out, s, s) // want safe
	}
	for _, s := range b {
		out = append(out, s)
	}
	return out
}

func capacityRead(n int) bool {
	var out []uint16
	for i := range n {
		out = append(out, uint16(i)) // want review: reads a capacity
	}
	return cap(out) >= len(out)
}

func pointers(n int) int {
	var nodes []node
	var last *node
	for i := range n {
		nodes = append(nodes, node{i}) // want review: shares the array
		last = &nodes[i]
	}
	return last.id
}

func prefix(in []uint32) []uint32 {
	var out []uint32
	for _, n := range in {
		out = append(out, n) // want review: share spare room
	}
	return out
}

func forked() []uint32 { return append(prefix([]uint32{1}), 2) }

func byKey(words []string) map[int][]string {
	m := map[int][]string{}
	for _, w := range words {
		m[len(w)] = append(m[len(w)], w) // want advice: no one loop
	}
	return m
}

func sized(words []string) []*string {
	out := make([]*string, 0, len(words)) // want prove: has nothing to add
	for _, w := range words {
		out = append(out, &w) // miss: it has its capacity
	}
	return out
}

func joined(words []string) string {
	var sb strings.Builder
	for _, w := range words {
		sb.WriteString(w) // want safe safe
		sb.WriteByte(',')
	}
	return sb.String()
}

func main() {
	for _, words := range [][]string{nil, {}, {""}, {"a", "", "bc"}} {
		some, err := fails(words)
		fmt.Printf("%#v %#v %#v %v %#v %#v\n", whole(words), filtered(words), some, err, reversed(words), both(words, words))
		fmt.Printf("%#v %v %d %q\n", boundComesLater(strings.Join(words, " ")), byKey(words), len(sized(words)), joined(words))
	}
	for _, n := range []int{math.MinInt64, -1, 0, 1, 5, math.MaxInt64} {
		fmt.Printf("%#v %#v %#v %#v\n", stopsEarly(n), span(0, int64(n)), steps(-9, int64(n)), steps(int64(n), -9))
	}
	fmt.Printf("%#v %#v\n", neverNil(nil), neverNil(map[string]int{"b": 1, "a": 2}))
	fmt.Printf("%#v %#v\n", flatten([]*group{nil, {}}), flatten([]*group{{[]int16{1}}, nil, {[]int16{2, 3}}}))
	for _, g := range []grid{{w: 0, h: 3}, {w: -2, h: -2}, {w: 2, h: 2}} {
		g.fill()
		fmt.Printf("%#v\n", g.cells)
	}
	fmt.Println(capacityRead(3), pointers(3), forked())
}

func kept[S ~[]E, E comparable](all S, drop E) S {
	var out S
	for _, e := range all {
		if e != drop {
			out = append(out, e) // want review: might add
		}
	}
	return out
}

func packed(values []uint16) []byte {
	var out []byte
	for _, v := range values {
		out = binary.BigEndian.AppendUint16(out, v) // want safe
	}
	return out
}

func init() {
	fmt.Printf("%#v\n", []any{kept(sort.IntSlice{1}, 1), kept(sort.IntSlice{1, 2}, 1), packed(nil), packed([]uint16{258})})
}

func guessed(text string) []rune {
	out := make([]rune, 0, 2)
	for _, r := range text {
		out = append(out, r) // want safe
	}
	return out
}

func queued(text string) (n uint) {
	var queue []uint
	for i := range text {
		queue = append(queue, uint(i)) // want safe
	}
	for len(queue) > 0 {
		n, queue = n+queue[0], queue[1:]
	}
	return n
}

func init() { fmt.Println(guessed("abc"), guessed(""), queued("abc")) }
