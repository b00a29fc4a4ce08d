package main

import "fmt"

type kind int

const key = "named"

// units gives seconds.
var units = map[string]int{
	"s": 1, // the base
	// Longer ones:
	"m":   60,
	"min": 60,
	key:   -1,
}

var (
	other = 3
	// reserved may not be names.
	reserved = map[string]struct{}{"if": {}, "for": {}, "": {}}
	names    = map[kind]string{1: "one", -2: "two"}
)

var escapes = map[rune]string{'<': "&lt;", 'é': "&eacute;"}

func seconds(name string) (int, bool) {
	n, ok := units[name] // want safe
	return n, ok
}

func orZero(name string) int {
	n := units[name] // want safe
	return n
}

func isReserved(name string) bool {
	if _, ok := reserved[name]; ok { // want safe
		return true
	}
	return false
}

func (k kind) name() string { return names[k] } // want safe

func escape(r rune) string { return escapes[r] } // want safe

var (
	changed  = map[string]int{"a": 1, "b": 2}
	counted  = map[string]int{"a": 1, "b": 2}
	computed = map[string]int{"a": other, "b": 2}
	floats   = map[float64]int{1: 1, 2: 2}
	boxed    = map[any]int{1: 1, "b": 2}
	mixed    = map[string]int{"a": 1, "b": 2}
	byBytes  = map[string]int{"a": 1, "b": 2}
	late     = map[string]int{"a": 1, "b": 2}
	flagged  = map[string]int{"a": 1, "b": 2}
)

type flag bool

func misses(s string) {
	changed[s]++
	fmt.Println(changed["a"])               // miss: it is changed
	fmt.Println(counted[s], len(counted))   // miss: it is more than looked in
	fmt.Println(computed[s])                // miss: a value is not a constant
	fmt.Println(floats[1], boxed[s])        // miss: other keys
	_, ok := mixed[s]                       // want advice: stands in an expression
	fmt.Println(ok, mixed[s])               // want advice: stands in an expression
	fmt.Println(byBytes[string([]byte(s))]) // want advice: without a copy
	var there flag
	_, there = flagged[s] // want advice: another type
	next := func() int { s = "b"; return 0 }
	fmt.Println(there, late[s], next()) // want advice: may change the key
}

var (
	risky   = map[string]int{"a": 1, "b": 2}
	rows    = map[string]int{"a": 1, "b": 2}
	columns = map[string]int{"a": 1, "b": 2}
)

var calls int

func count() int { calls++; return 0 }

func unordered(names []string) int {
	defer func() { recover() }()
	return risky[names[0]] + count() // want advice: may panic
}

func lengths(grid [][4]int, name string) (n int) {
	const width = len(grid[columns[name]]) // want advice: length of an array
	for range grid[rows[name]] {           // want advice: length of an array
		n += width
	}
	return n
}

func main() {
	fmt.Println(unordered(nil), lengths(nil, "a"))
	fmt.Println(calls)
	for _, s := range []string{"", "s", "m", "min", "named", "if", "a", "\xff"} {
		n, ok := seconds(s)
		fmt.Println(n, ok, orZero(s), isReserved(s))
		misses(s)
	}
	for _, r := range []rune{-2, 0, 1, '<', 'é'} {
		fmt.Println(kind(r).name(), escape(r))
	}
}
