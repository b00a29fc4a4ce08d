package main

import (
	"fmt"
	"os"
	"regexp"
)

var (
	list = regexp.MustCompile(`^(\d+)(,\d+)*$`)
	List = regexp.MustCompile(`^([a-z]+)(,[a-z]+)*$`)
	pair = regexp.MustCompile(`(a|ab)+?=`)

	early, optional *regexp.Regexp
)

// The two would give their functions the same name.
func numbers(s string) []string { return list.FindStringSubmatch(s) } // want safe

func words(s string) []string { return List.FindStringSubmatch(s) } // want safe

func count(s string) int {
	strings := pair.FindAllString(s, -1) // miss: it would hide the package that the test needs
	return len(strings)
}

var atStartUp = isEarly("a")

func init() {
	early = regexp.MustCompile(`^x`)
	if len(os.Args) > 0 {
		return
	}
	optional = regexp.MustCompile(`^x`)
}

func isEarly(s string) (ok bool) {
	defer func() { ok = ok || recover() != nil }()
	return early.MatchString(s) // miss: it is nil at start-up
}

func isOptional(s string) (ok bool) {
	defer func() { ok = ok || recover() != nil }()
	return optional.MatchString(s) // miss: it may stay nil
}

func main() {
	for _, s := range []string{"1,2", "a,b", "ab="} {
		fmt.Println(numbers(s), words(s), count(s), atStartUp, isOptional(s))
	}
}
