package main

import (
	"bytes"
	"fmt"
	"strings"
)

var comma = []byte(",")

func lookup(settings, name string) (string, bool) {
	rest := []byte(settings) // want review: was a copy
	for len(rest) > 0 {
		key := rest
		if i := bytes.IndexAny(key, "&;"); i >= 0 {
			key, rest = key[:i], key[i+1:]
		} else {
			rest = rest[:0]
		}
		var value []byte
		if i := bytes.IndexByte(key, '='); i >= 0 {
			key, value = key[:i], key[i+1:]
		}
		if string(key) == name {
			return string(value), true
		}
	}
	return "", false
}

func table(text string) string {
	var out strings.Builder
	for _, line := range bytes.Split([]byte(text), []byte{'\n'}) { // want safe
		line = bytes.TrimSpace(line)
		key, value, found := bytes.Cut(line, []byte("="))
		if !found || !bytes.Equal(key, value) && bytes.HasPrefix(value, key) {
			continue
		}
		cells := bytes.Split(value, comma)
		out.Write(bytes.ToUpper(cells[len(cells)-1]))
		for i, b := range key {
			out.WriteByte(b + byte(i))
		}
	}
	return out.String()
}

func head(text string) string {
	b := []byte(text) // want review: past the length
	b = bytes.TrimSpace(b)
	if len(b) < 2 {
		return ""
	}
	return string(b[:2])
}

// The position was found in a longer text, and the cut reaches into what was trimmed.
func stale(text string) int {
	b := []byte(text + "..:") // want prove: past the length
	i := bytes.IndexByte(b, ':')
	b = b[:len(b)-1]
	if i > len(b) {
		return 0
	}
	return len(b[:i])
}

func changed(text string) int {
	b := []byte(text + "x") // want advice
	part := b[:len(b)]
	part[0] = 'y'
	return bytes.Count(b, comma)
}

func missing(text string) bool {
	b := []byte(text) // want advice
	var value []byte
	if i := bytes.IndexByte(b, '='); i >= 0 {
		value = b[i+1:]
	}
	return value == nil
}

func mixed(text string, other []byte) int {
	b := []byte(text) // want advice
	if len(b) == 0 {
		b = other
	}
	return len(b)
}

func appended(text string) int {
	first := bytes.Fields([]byte("a " + text)) // want advice
	return len(append(first[0], '!'))
}

func sum(text string) (n int) {
	for _, b := range []byte(text + "é")[:0] { // want safe
		n += int(b)
	}
	for _, b := range bytes.Fields([]byte("é " + text))[0] { // want safe
		n += int(b)
	}
	return n
}

func main() {
	for _, text := range []string{"", "=", "a=1&b;c=\xff=2&", " é=x,y\xff \nk=k\nk=kk\n\n世=,ǆ"} {
		for _, name := range []string{"", "a", "b", "c"} {
			fmt.Println(lookup(text, name))
		}
		fmt.Printf("%q %q\n", table(text), head(text))
		fmt.Println(stale(text), changed(text), missing(text), mixed(text, comma), appended(text), sum(text))
	}
}
