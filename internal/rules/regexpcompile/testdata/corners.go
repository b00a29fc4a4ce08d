package main

import (
	"fmt"
	re "regexp"
	"strings"
	"sync"
)

const word = `[a-z]+`

var (
	atStart = re.MustCompile(`a`) // miss: compiled once
	lazy    = sync.OnceValue(func() *re.Regexp {
		return re.MustCompile(`b`) // miss: compiled once
	})
	colours  = []string{"red", "green"}
	changing = "a"
)

func valid(handle string) bool {
	ok, _ := re.MatchString(`^`+word+`$`, handle) // want safe
	return ok
}

func checked(s string) (string, error) {
	const digits = `\d+`

	r, err := re.Compile(digits) // want safe
	if err != nil {
		return "", err
	}
	return r.FindString(s), nil
}

func errorKept(b []byte) (bool, error) {
	ok, err := re.Match(`x`, b) // want safe
	return !ok, err
}

func forwarded(s string) (bool, error) {
	return re.MatchString(`y$`, s) // want safe
}

func sharedLocal(s string) string {
	pattern := `a|ab`
	first := re.MustCompile(pattern).FindString(s)            // want safe
	return first + re.MustCompilePOSIX(pattern).FindString(s) // want safe
}

func large(s string) bool {
	return re.MustCompile(`^\pL{1,3}$`).MatchString(s) // want safe
}

func joined(s string) string {
	return re.MustCompile(strings.Join(colours, "|")).FindString(s) // want safe
}

func generic[T ~string](s T) bool {
	return use(re.MustCompile(`z`), string(s)) // want safe
}

func use(r *re.Regexp, s string) bool { return r.MatchString(s) }

func invalid(s string) (result any) {
	defer func() { result = recover() }()
	return re.MustCompile(`(`).MatchString(s) // want advice: invalid
}

func longest(s string, long bool) string {
	r := re.MustCompile(`a|ab`) // want advice: changed
	if long {
		widen(r)
	}
	return r.FindString(s)
}

func widen(r *re.Regexp) { r.Longest() }

func returned() *re.Regexp {
	return re.MustCompile(`q`) // want review: Longest
}

func count(pattern string, lines []string) (n int) {
	for _, line := range lines {
		r := re.MustCompile(pattern) // want safe
		if r.MatchString(line) {
			n++
		}
	}
	return n
}

func variable(s string) bool {
	return re.MustCompile(changing).MatchString(s) // want review: run time
}

func each(patterns []string, s string) (out []any) {
	for _, pattern := range patterns {
		ok, err := re.MatchString(pattern, s) // want review: run time
		out = append(out, ok, err)
	}
	return out
}

func main() {
	for _, s := range []string{"", "ab", "ab\n", "x12y", "é", "\xff", "a green z"} {
		fmt.Println(valid(s), sharedLocal(s), large(s), joined(s), generic(s), invalid(s), variable(s))
		fmt.Println(checked(s))
		fmt.Println(errorKept([]byte(s)))
		fmt.Println(forwarded(s))
		fmt.Println(longest(s, true), longest(s, false), returned().MatchString(s), each([]string{"a", "(", "a"}, s))
		changing += "b"
	}
	fmt.Println(count("(", nil), count("a", []string{"a", "b", "ca"}), atStart, lazy())
}
