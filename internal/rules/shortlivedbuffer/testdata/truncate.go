package main

import (
	"bytes"
	"fmt"
)

func joined(words []string) string {
	buf := &bytes.Buffer{}
	buf.WriteString("[,") // want prove safe
	for _, word := range words {
		buf.WriteString(word)
		buf.WriteByte(',')
	}
	buf.Truncate(buf.Len() - 1)
	return buf.String()
}

// A slice would let n reach into its spare room.
func cut(word string, n int) (text string) {
	defer func() { text += fmt.Sprint(recover()) }()
	var buf bytes.Buffer
	buf.WriteString(word) // want safe
	buf.Truncate(n)
	return buf.String()
}

func main() { fmt.Println(joined(nil), joined([]string{"a", "b"}), cut("abc", 2), cut("abc", 5)) }
