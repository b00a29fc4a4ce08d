package main

import (
	"fmt"
	"strings"
	"unicode"
)

func snake(s string) string {
	out := make([]rune, 0, len(s))
	for _, r := range s {
		if unicode.IsUpper(r) && len(out) > 0 {
			out = append(out, '_', unicode.ToLower(r))
			continue
		}
		out = append(out, r)
	}
	out = append(out, -1, 0xd800, 'é')
	return string(out) // want safe
}

func words(s string) (all []string) {
	var word []rune
	for _, r := range s {
		if r != ' ' {
			word = append(word, r)
		} else if len(word) != 0 {
			all = append(all, string(word)) // want safe
			word = nil
		}
	}
	return all
}

func firstTwo(s string) string {
	var out []rune
	for _, r := range s {
		if len(out) < 2 {
			out = append(out, r)
		}
	}
	return string(out) // miss: the runes are counted
}

func erased(s string) string {
	var out []rune
	for _, r := range s {
		out = append(out, r)
	}
	if len(out) > 0 {
		out = out[:len(out)-1]
	}
	return string(out) // miss: a rune is taken back
}

func reversed(s string) string {
	r := []rune(s) // want safe
	for i, j := 0, len(r)-1; i < j; i, j = i+1, j-1 {
		r[i], r[j] = r[j], r[i]
	}
	return string(r)
}

func main() {
	for _, s := range []string{"", "aÉb \xff c ", strings.Repeat("é", 32), strings.Repeat("aB ", 40)} {
		fmt.Printf("%q %q %q %q %q\n", snake(s), words(s), firstTwo(s), erased(s), reversed(s))
	}
}
