package main

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	pair  = regexp.MustCompile(`a.`)
	upper = strings.NewReplacer("a", "A")
)

func text() string { return strings.Repeat("ab", 3) } // want safe

func matches(least int) bool {
	r := strings.NewReader(text()) // want safe
	return least >= 0 && pair.MatchReader(r) && r.Len() > least
}

func heading() *strings.Builder {
	b := new(strings.Builder) // want advice: returned
	for range 3 {
		b.WriteByte('#')
	}
	return b
}

func title(s string) string {
	b := heading() // miss: the Replacer writes to it
	upper.WriteString(b, s)
	return b.String()
}

func main() {
	for i := range 3 {
		fmt.Println(matches(i), title(fmt.Sprint("a", i)))
	}
}
