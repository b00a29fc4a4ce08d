package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

type node struct {
	name     string
	children []*node
}

// String gives the tree in brackets.
func (n *node) String() string {
	if n == nil {
		return "nil"
	}
	var b strings.Builder
	for _, child := range n.children {
		if b.Len() > 0 {
			b.WriteByte(' ') // want safe safe
		}
		b.WriteString("(" + child.String() + ")")
	}
	fmt.Fprintf(&b, "%q", n.name)
	return b.String()
}

type sum struct {
	left, right *sum
	value       int
}

func format(s *sum) string {
	if s.left == nil {
		return strconv.Itoa(s.value) // want safe
	}
	return "(" + format(s.left) + "+" + format(s.right) + ")"
}

func cell(text string) []byte {
	buf := new(bytes.Buffer)
	quote(buf, text) // want safe
	buf.WriteByte(';')
	return buf.Bytes()
}

func quote(to *bytes.Buffer, text string) { fmt.Fprintf(to, "%q", text) }

func row(texts []string) string {
	var out bytes.Buffer
	for _, text := range texts {
		out.Write(cell(text)) // want safe
	}
	return out.String()
}

func givesUp(n int) string {
	var b strings.Builder
	b.WriteString("half")
	if n == 1 {
		return "" // miss: what it wrote could not be taken back
	}
	return b.String()
}

func measured(n int) string {
	var b strings.Builder
	b.WriteString(strconv.Itoa(n))       // want safe
	b.WriteString(strconv.Itoa(b.Len())) // no twin: the length would count the caller's text
	return b.String()
}

func misses(n int) string {
	var b strings.Builder
	b.WriteString("before") // want safe
	b.WriteString(givesUp(n))
	b.WriteString(measured(n))
	return b.String()
}

func main() {
	var tree *node
	s := &sum{}
	for n := range 4 {
		fmt.Println(tree, format(s), row([]string{"a", "", "\xff"}[:n]), misses(n))
		tree, s = &node{strconv.Itoa(n), []*node{tree, nil, {name: "leaf"}}}, &sum{s, &sum{value: n}, 0}
	}
}
