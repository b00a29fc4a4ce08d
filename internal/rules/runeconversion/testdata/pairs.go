package main

import (
	"fmt"
	"slices"
	"unicode"
)

func humps(s string) (n int) {
	r := []rune(s) // want safe
	for i := 1; i < len(r); i++ {
		if unicode.IsUpper(r[i]) && unicode.IsLower(r[i-1]) {
			n++
		}
	}
	return n
}

func doubles(s string) (at []int) {
	runes := []rune(s) // want safe
	for i := 1; i < len(runes); i++ {
		if runes[i] != runes[i-1] {
			continue
		}
		at = append(at, i)
	}
	return at
}

func starts(s string) (out []rune) {
	runes := []rune(s) // want safe
	for i, r := range runes {
		if r == ' ' {
			continue
		}
		if i == 0 || runes[i-1] == ' ' {
			out = append(out, r)
		}
	}
	return out
}

// These two keep their slices.
func unguarded(s string) (n int) {
	defer func() { recover() }()
	runes := []rune(s) // want safe
	for i := range runes {
		n++
		n += int(runes[i-1])
	}
	return n
}

func twoBack(s string) (n int) {
	runes := []rune(s) // want safe
	for i := 1; i < len(runes); i++ {
		if i > 1 {
			n += int(runes[i-2])
		}
	}
	return n
}

func hasDigit(s string) bool { return slices.ContainsFunc([]rune(s), unicode.IsDigit) } // want safe

func has(s string, r rune) bool { return slices.Contains([]rune(s), r) } // want safe

func digitAt(s string) int { return slices.IndexFunc([]rune(s), unicode.IsDigit) } // want advice: by their positions

func main() {
	for _, s := range []string{"", "a", "éÉé 1 aab", "\xff\xfe\ufffd aB", "\xed\xa0\x80"} {
		fmt.Println(humps(s), doubles(s), starts(s), unguarded(s), twoBack(s), hasDigit(s), digitAt(s))
		fmt.Println(has(s, 'é'), has(s, 0xfffd), has(s, -1), has(s, 0xd800))
	}
}
