// go 1.17
package main

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	variable = regexp.MustCompile(`(\\)?\$\{?([A-Z]+?)\}`)
	markup   = regexp.MustCompile(`(\w*?)[<>]+\pL`)
	folded   = regexp.MustCompile(`(?i)\pL*?k(a|bc)`) // K and the Kelvin sign match too
	optional = regexp.MustCompile(`\pL+?(ab)?(c|de){0,2}`)
	anchored = regexp.MustCompile(`^\pL*?:`) // it fails early by itself
	late     *regexp.Regexp
	twice    *regexp.Regexp
)

func init() {
	late = regexp.MustCompile("^" + "X-")
	twice = regexp.MustCompile(`^a`)
	twice = regexp.MustCompile(`^b`)
}

func expand(s string) string {
	return variable.ReplaceAllStringFunc(s, func(name string) string { return strings.ToLower(name) }) // want safe
}

func names(s string) string {
	out := variable.ReplaceAllString(s, "$2") // want safe
	return out
}

func length(s string) int {
	s = markup.ReplaceAllString(s, "$1") // want safe
	return len(s)
}

func groups(s string) []string {
	m := markup.FindStringSubmatch(s) // want safe
	return m
}

func again(texts []string) (all []string) {
	first := "stale"
	for _, s := range texts {
		first = markup.FindString(s) // want safe
		all = append(all, first)
	}
	return all
}

func isPlain(s string) bool { return !variable.MatchString(s) } // want safe

// It has its test already.
func guarded(s string) bool {
	return strings.Contains(s, "$") && variable.FindString(s) != "" // want advice
}

var calls int

func with() string { calls++; return "$1" }

// The argument must still run.
func effect(s string) string {
	return markup.ReplaceAllString(s, with()) // want advice
}

var (
	version = regexp.MustCompile(`^v?(\d+)(\.\d+)?(\.\d+)?(?:@(NAME|[a-z]+(\.[a-z]+)*))?$`)
	setting = regexp.MustCompile(`^(?i)(k|[^=]+)=.*s$`)
)

func parts(s string) []string { return version.FindStringSubmatch(s) } // want safe

func isSetting(s string) bool { return setting.MatchString(s) } // want safe

func misses(s string) []bool {
	return []bool{
		folded.MatchString(s),   // want advice
		optional.MatchString(s), // miss: no text is in every match
		anchored.MatchString(s), // want advice
		late.MatchString(s),     // want safe
		twice.MatchString(s),    // miss: it is set twice
	}
}

func main() {
	texts := []string{"", "a<b", "plain", "${AB} \\$C}", "\u212aa", "X-a", "b>\xff", "v1.2", "1.2.3@a.b", "1@NAME", "1.", "k=s", "é=\u017f"}
	for _, s := range texts {
		fmt.Printf("%q %q %d %#v %v %v %q %v\n", expand(s), names(s), length(s), groups(s), isPlain(s), guarded(s), effect(s), misses(s))
		fmt.Printf("%#v %v\n", parts(s), isSetting(s))
	}
	fmt.Println(again(texts), calls)
}
