package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
)

const most = 500

type token struct {
	text string
	n    int
}

func (t *token) count() { t.n++ }

func constant(words []string) []token {
	list := make([]token, 0, most) // want safe safe
	for _, w := range words {
		list = append(list, token{text: w})
	}
	return list
}

func perByte(s string) []string {
	parts := make([]string, 0, len(s)) // want safe safe
	for w := range strings.FieldsSeq(s) {
		parts = append(parts, w)
	}
	return parts
}

func limited(words []string, limit int) []string {
	out := make([]string, 0, limit) // want safe safe
	for _, w := range words {
		if len(out) < limit {
			out = append(out, w)
		}
	}
	return out
}

func filter(words []string) []string {
	long := make([]string, 0, len(words)) // want safe safe
	for _, w := range words {
		if len(w) > 3 {
			long = append(long, w)
		}
	}
	return long
}

func counts(words []string) int {
	seen := make(map[string]int, 1024) // want safe safe
	for _, w := range words {
		seen[w]++
	}
	return len(seen)
}

func built(words []string) string {
	var b strings.Builder
	b.Grow(64 << 10) // want safe safe
	for _, w := range words {
		b.WriteString(w)
	}
	return b.String()
}

func scratch(s string) []byte {
	buf := make([]byte, 4096) // want safe
	n := copy(buf, s)
	return buf[:n]
}

func lines(s string) (n int) {
	sc := bufio.NewScanner(strings.NewReader(s))
	sc.Buffer(make([]byte, 1<<20), 1<<20) // want review
	for sc.Scan() {
		n++
	}
	return n
}

func firstLine(s string) string {
	line, _ := bufio.NewReaderSize(strings.NewReader(s), 1<<20).ReadString('\n') // want review
	return line
}

type stack struct{ items []int }

func newStack() *stack { return &stack{items: make([]int, 0, most)} } // want review review

func usesCap(words []string) int {
	list := make([]string, 0, most) // want advice: capacity
	list = append(list, words...)
	return cap(list) - len(list)
}

func pointsInto(words []string) int {
	list := make([]token, 0, most) // want advice: address
	list = append(list, token{})
	first := &list[0]
	for _, w := range words {
		list = append(list, token{text: w})
		first.count()
	}
	return list[0].n
}

func extends(n int) []int {
	list := make([]int, 0, most) // want advice: past the length
	return list[:n]
}

func exact(words []string) []int {
	sizes := make([]int, 0, len(words)) // miss: every round adds one
	for _, w := range words {
		sizes = append(sizes, len(w))
	}
	return sizes
}

func full() []int {
	squares := make([]int, 0, most) // miss: the loop fills it
	for i := range most {
		squares = append(squares, i*i)
	}
	return squares
}

func small() []int { return make([]int, 0, 16) } // miss: it is small already

func main() {
	for _, s := range []string{"", "a bcde", strings.Repeat("word\nx ", 40)} {
		words := strings.Fields(s)
		fmt.Println(changedLater(s))
		fmt.Println(grown(words))
		fmt.Println(constant(words), constant(words) == nil, perByte(s), limited(words, 3), filter(words), counts(words), built(words))
		fmt.Println(scratch(s), scratch(s) == nil, lines(s), firstLine(s), newStack(), usesCap(words), pointsInto(words), extends(20), exact(words), len(full()), small())
	}
}

func blank(b []byte) bool {
	clear(b)
	return true
}

func changedLater(s string) ([]byte, bool) {
	buf := make([]byte, 4096) // want advice
	n := copy(buf, s)
	return buf[:n], blank(buf[:n])
}

func grown(words []string) (out []string) {
	out = slices.Grow(out, 2048) // want review review
	return append(out, words...)
}
