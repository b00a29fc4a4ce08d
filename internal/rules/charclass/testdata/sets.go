package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	digits  = "0123456789"
	letters = "abcxyz"
	accents = "aéßÿ\uFFFD"
)

var (
	quotes     = []byte(`"'` + "`")
	operators  = []rune{'+', '-', '*'}
	changeable = "ab"
	blanks     = map[rune]bool{' ': true, '\t': true}
	brackets   = map[byte]struct{}{'(': {}, ')': {}}
	closers    = map[byte]byte{'(': ')', '[': ']'}
)

func ofByte(c byte) []any {
	const local = "#%"
	_, isBracket := brackets[c] // want safe
	return []any{
		strings.IndexByte(digits, c) >= 0,      // want safe
		strings.IndexByte(accents, c) == -1,    // want safe
		strings.ContainsRune(letters, rune(c)), // want safe
		strings.ContainsRune(accents, rune(c)), // want safe
		strings.Contains(local, string(c)),     // want safe
		strings.ContainsAny(string(c), "<>"),   // want safe
		bytes.IndexByte(quotes, c) != -1,       // want safe
		bytes.Contains(quotes, []byte{c}),      // want safe
		strings.IndexByte(digits+"a0", c),      // want safe
		strings.IndexByte(changeable, c) < 0,   // miss: the variable is set elsewhere
		isBracket,
		closers[c], // want safe
	}
}

func ofRune(r rune) []any {
	return []any{
		strings.ContainsRune(digits, r),      // want safe
		strings.IndexRune(letters, r),        // want safe
		strings.IndexRune(accents, r) > -1,   // want safe
		strings.IndexRune(accents, r),        // want advice: ASCII
		strings.Contains(accents, string(r)), // want advice: ASCII
		slices.Contains(operators, r),        // want safe
		blanks[r],                            // want safe
		isVowel(r),
	}
}

func isVowel(r rune) bool {
	for _, v := range "aeiou" { // want safe
		if v == r {
			return true
		}
	}
	return false
}

func countSigns(s string) (n int) {
	const signs = "+-"
	for _, c := range []byte(s) {
		for j := 0; j < len(signs); j++ { // want safe
			if c == signs[j] {
				n++
				break
			}
		}
	}
	return n
}

type cursor struct {
	src string
	at  int
}

func (c *cursor) accept(set string) bool {
	if c.at < len(c.src) && strings.ContainsRune(set, rune(c.src[c.at])) { // want safe
		c.at++
		return true
	}
	return false
}

func (c *cursor) run(set string) int {
	for c.accept(set) {
	}
	return c.at
}

func check(s, allowed string) error {
	for _, r := range s {
		if !strings.ContainsRune(allowed, r) { // want safe
			return fmt.Errorf("%q is not one of %q", r, allowed)
		}
	}
	return nil
}

func spanOf(s, set string) (n int) {
	for n < len(s) && strings.IndexByte(set, s[n]) >= 0 { // want safe
		n++
	}
	return n
}

func whole(s string) []any {
	return []any{
		strings.Trim(s, digits),                                      // want safe
		strings.TrimLeft(s, letters),                                 // want safe
		strings.TrimRight(s, letters),                                // want safe
		strings.IndexAny(s, digits),                                  // want safe
		strings.ContainsAny(s, letters),                              // want safe
		s != "" && strings.Contains(accents, s[len(s)/2:len(s)/2+1]), // want prove
		strings.IndexByte(s, '1'),                                    // miss: this searches the input, not a set
		strings.Trim(s, " "),                                         // miss: the library has a quick way for one character
	}
}

func main() {
	changeable = "c"
	for c := range 256 {
		fmt.Println(ofByte(byte(c)), ofRune(rune(c)))
	}
	for _, r := range []rune{-1, 256 + '0', 0xD800, 0xFFFD, 0x110000} {
		fmt.Println(ofRune(r))
	}
	for _, s := range []string{"", "12ab-+", "aé\xff1", "x1y", "\xc3"} {
		c := cursor{src: s}
		fmt.Println(countSigns(s), c.run(digits), c.run("ab"), check(s, accents), check(s, digits), spanOf(s, s[len(s)/2:]), whole(s))
	}
}

var marks = [4]byte{'*', 0xff}

func inArray(c byte) bool {
	for _, mark := range marks { // want safe
		if c == mark {
			return true
		}
	}
	return false
}

func inLocalMap(s string) (n int) {
	operators := map[byte]bool{'+': true, '-': true}
	for i := range len(s) {
		if operators[s[i]] { // want safe
			n++
		}
	}
	return n
}

func init() {
	for c := range 256 {
		fmt.Print(inArray(byte(c)), inLocalMap(string([]byte{byte(c), '+'})))
	}
}
