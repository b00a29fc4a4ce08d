// go 1.16
package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func version(major, minor int64, labels []string) string {
	b := make([]byte, 0, 5)
	b = strconv.AppendInt(b, major, 10) // want safe
	b = append(b, '.')
	b = strconv.AppendInt(b, minor, 10)
	return string(b)
}

func room(major int64) string {
	b := make([]byte, 0, 5)
	b = strconv.AppendInt(b, major, 10) // want advice: turns out too small
	b = append(b, '.')
	return fmt.Sprint(cap(b))
}

func spaced(s string) string {
	b := &strings.Builder{}
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		b.WriteRune(r) // want safe
		b.WriteByte(' ')
	}
	b.WriteRune(-1)
	return b.String()
}

func words(s string) (all [3]string) {
	var word strings.Builder
	for i, r := range s {
		if r != ' ' {
			word.WriteRune(r) // want safe
			continue
		}
		all[i%3] = word.String()
		word.Reset()
	}
	return all
}

func label(name, unit string) string {
	var b strings.Builder
	b.WriteString(name) // want safe
	if unit != "" {
		b.WriteString(unit)
	}
	return b.String()
}

func prefixes(s string) (last string) {
	var b strings.Builder
	for s != "" {
		b.WriteByte(s[0]) // want advice: does not say how often
		s = s[1:]
		last = b.String() // a copy in each round would be quadratic
	}
	return last
}

func folded(s string) string {
	var b strings.Builder
	b.Grow(len(s) + 2)
	for i := 0; i < len(s); i++ {
		b.WriteByte(s[i] | ' ') // want safe
	}
	return b.String()
}

func doubled(s string) string {
	var b strings.Builder
	b.Grow(2 * len(s))
	b.WriteString(s) // miss: a second copy would cost as much as the first
	b.WriteString(s)
	return b.String()
}

func lent(name string) string {
	var b strings.Builder
	b.WriteString(name) // miss: other code needs a Builder
	b.WriteString(name)
	fmt.Fprint(&b, 1)
	return b.String()
}

func main() {
	for _, s := range []string{"", "a é \xff b ", strings.Repeat("long ", 40)} {
		fmt.Println(version(1<<62, -1, nil), room(1), spaced(s), words(s), label(s, s), prefixes(s), folded(s), doubled(s), lent(s))
	}
}
