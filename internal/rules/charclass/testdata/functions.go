package main

import (
	"fmt"
	"os"
	"slices"
	"unicode"
)

// isConnector reports whether r joins words.
func isConnector(r rune) bool { // want safe
	return r == '-' || r == '_' || unicode.IsSpace(r)
}

type class uint8

func classOf(c byte) (k class) { // want safe
	switch {
	case c >= '0' && c <= '9':
		return 1
	case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z':
		return 2
	}
	return
}

var wide = [][2]rune{{'#', '%'}, {0x1100, 0x115f}}

func width(r rune) int { // want prove
	for low, high := 0, len(wide); low < high; {
		switch middle := (low + high) / 2; {
		case r < wide[middle][0]:
			high = middle
		case r > wide[middle][1]:
			low = middle + 1
		default:
			return 2
		}
	}
	return 1
}

func hexValue(c byte) byte { // want advice: panics
	switch {
	case c >= '0' && c <= '9':
		return c - '0'
	case c >= 'a' && c <= 'f', c == 'A':
		return c | 32 - 'a' + 10
	}
	panic("not a digit")
}

func depth(r rune) int { // want advice: calls itself
	if unicode.Is(unicode.Upper, r) && r < 128 {
		return 1 + depth(r+32)
	}
	return 0
}

var script = unicode.Latin

func inScript(r rune) bool { return unicode.Is(script, r) } // miss: the variable changes

var calls int

func counted(r rune) bool { // miss: it has an effect
	calls++
	return unicode.Is(unicode.Han, r)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' } // miss: it is as quick as a table

var (
	separators = []string{"-", "_", "."}
	operators  = []string{"-", "<="}
)

func separates(r rune) bool {
	return slices.Contains(separators, string(r)) // want safe
}

func operates(s string) bool {
	return slices.Contains(operators, string(s[0])) // miss: one of them is longer
}

var marks = "ab" // the linker may make it shorter

func isMark(c byte) bool { // want review: another build
	return c == '1' || c == '2' || c == '3' || c == '4' || c == marks[1]
}

var scale = len(os.Getenv("SCALE")) + 1

func weight(c byte) int { // want review: environment
	if c == '1' || c == '2' || c == '3' || c == '4' || c == '5' {
		return 1
	}
	return 100 / scale
}

func main() {
	fmt.Println(isMark('b'), weight('b'))
	for r := rune(-2); r < 300; r++ {
		if r == 100 {
			script = unicode.Greek
		}
		fmt.Println(isConnector(r), classOf(byte(r)), width(r), depth(r), inScript(r), counted(r), isDigit(r), separates(r), operates(string(r)))
	}
	fmt.Println(hexValue('a'), width(0x1100), isConnector(0x2028), calls)
}
