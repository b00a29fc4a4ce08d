package main

import (
	"bytes"
	"fmt"
)

func substitute(s string, with map[rune]string) string {
	var buf bytes.Buffer
	for _, c := range s {
		if text, ok := with[c]; ok {
			buf.WriteString(text) // want safe safe
		} else {
			buf.WriteRune(c)
		}
	}
	return buf.String()
}

func growing(n int) (early, late string) {
	buf := new(bytes.Buffer)
	fmt.Fprint(buf, n) // want safe safe
	early = buf.String()
	buf.WriteByte('!')
	return early, buf.String()
}

func trimmed(n int) string {
	var buf bytes.Buffer
	fmt.Fprintln(&buf, n) // want safe
	buf.Truncate(buf.Len() - 1)
	return buf.String()
}

func converted(s string) string {
	var buf bytes.Buffer
	buf.Grow(len(s) + 1) // want review safe: room
	buf.WriteString(s)
	return string(buf.Bytes())
}

func roomy(s string) string {
	buf := bytes.NewBuffer(make([]byte, 0, 128)) // want safe safe
	buf.WriteString(s)
	return buf.String()
}

func padded(n int) (text string) {
	defer func() { text += fmt.Sprint(recover()) }()
	var buf bytes.Buffer
	buf.Grow(n) // want safe
	return buf.String()
}

func main() {
	for _, s := range []string{"", "a\xffb&"} {
		fmt.Printf("%q %q\n", substitute(s, map[rune]string{'&': "and"}), trimmed(len(s)))
		fmt.Println(growing(len(s)))
		fmt.Printf("%q %q %q\n", converted(s), roomy(s), padded(len(s)-1))
	}
}
