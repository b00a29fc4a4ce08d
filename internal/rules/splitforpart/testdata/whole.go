package main

import (
	"fmt"
	"strings"
)

func padded(s string) string {
	parts := strings.SplitN(s, ".", 3) // want safe
	for i, part := range parts {
		parts[i] = strings.TrimLeft(part, "0")
	}
	for len(parts) < 3 {
		parts = append(parts, "0")
	}
	return strings.Join(parts, ".")
}

func later(s string) (n int) {
	var labels []string
	if i := strings.IndexByte(s, '+'); i >= 0 {
		labels = strings.Split(s[i+1:], ".") // want safe
	}
	for _, label := range labels {
		n += len(label) + 1
	}
	return n
}

func returned(s string) []string {
	parts := strings.Split(s, ".") // miss: it leaves the function
	parts[0] = "x"
	return parts
}

func forked(s string) string {
	parts := strings.Split(s, ".") // miss: with spare room, the two would share their ends
	a := append(parts, "a")
	b := append(parts, "b")
	return strings.Join(a, "") + strings.Join(b, "")
}

func grownInLoop(s string) (text string) {
	parts := strings.Split(s, ".") // miss: the loop would see the change only if the array stayed
	for _, part := range parts {
		parts = append(parts, "")
		parts[1] = "changed"
		text += part
	}
	return text
}

func pastLength(s string) (text string) {
	defer func() { text += fmt.Sprint(recover() != nil) }()
	parts := strings.Split(s, ".") // miss: the cut would no longer panic
	parts[0] = "x"
	return strings.Join(parts[:3], "")
}

func stale(s string) (text string) {
	defer func() { text += fmt.Sprint(recover() != nil) }()
	parts := strings.Split(s, ".") // miss: n is no longer the length
	n := len(parts)
	parts = parts[1:]
	return strings.Join(parts[:n], "")
}

func pointed(s string) string {
	parts := strings.Split(s, ".") // miss: the pointer would follow only if the array stayed
	first := &parts[0]
	parts = append(parts, "")
	parts[0] = "changed"
	return *first
}

func spliced(s string) string {
	parts := strings.Split(s, ".") // miss: with spare room, the first append would overwrite the last part
	parts = append(append(parts[:len(parts)-1], "x", "y"), parts[len(parts)-1])
	return strings.Join(parts, "")
}

func raised(s string, n *int) (text string) {
	defer func() { text += fmt.Sprint(recover() != nil) }()
	parts := strings.Split(s, ".") // miss: the bound grows after its test
	parts[0] = "x"
	if len(parts) >= *n {
		*n++
		return strings.Join(parts[:*n], "")
	}
	return ""
}

func staleInHeader(s string) (text string) {
	defer func() { text += fmt.Sprint(recover() != nil) }()
	parts := strings.Split(s, ".") // miss: n is no longer the length
	n := len(parts)
	if parts = parts[1:]; len(parts[:n]) > 0 {
		return strings.Join(parts, "")
	}
	return ""
}

func main() {
	fmt.Println(spliced("a.b"), raised("a.b", new(int)), staleInHeader("a.b"))
	for _, s := range []string{"", "01", "1.02", "1.2.3.4+a.b", "+.........x"} {
		fmt.Println(padded(s), later(s), returned(s), forked(s), grownInLoop(s), pastLength(s), stale(s), pointed(s))
	}
}
