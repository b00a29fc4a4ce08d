package main

import (
	"fmt"
	re2 "regexp"
	"strings"
)

const word = `[a-z]+`

var secrets = []string{`key=\w+`, `token=\w+`}

type validator struct{ pattern string }

func (v validator) ok(s string) bool {
	return re2.MustCompile(v.pattern).MatchString(s) // want review
}

func redact(line string) string {
	for _, pattern := range secrets {
		line = re2.MustCompile(pattern).ReplaceAllString(line, "***") // want safe
	}
	return line
}

func matches(pattern, s string) bool {
	ok, err := re2.MatchString(pattern, s) // want safe
	return err == nil && ok
}

func kind(s string) string {
	if matches(`^\d+$`, s) {
		return "number"
	} else if matches(`^(`, s) {
		return "never"
	}
	return "other"
}

func grep(pattern string, lines []string) (n int, err error) {
	for _, line := range lines {
		re, err := re2.Compile(pattern) // want review: same few
		if err != nil {
			return n, err
		}
		if re.MatchString(line) {
			n++
		}
	}
	return n, nil
}

func count(pattern string, lines []string) (n int) {
	for _, line := range lines {
		if ok, _ := re2.MatchString("^"+pattern, line); ok { // want review: same few
			n++
		}
	}
	return n
}

func highlight(term string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, re2.MustCompile("(?i)"+re2.QuoteMeta(term)).ReplaceAllString(line, "<$0>")) // want review: same few
	}
	return all
}

func pair[T ~string](s T) []string {
	pattern := fmt.Sprintf(`(%s)=(%s)`, word, word)
	return re2.MustCompile(pattern).FindStringSubmatch(string(s)) // want safe
}

func anyOf(s string) bool {
	ok, _ := re2.MatchString(strings.Join(secrets, "|"), s) // want safe
	return ok
}

func wordPattern() *re2.Regexp { return re2.MustCompile(word) } // want review: leaves

func words(s string) []string { return wordPattern().FindAllString(s, -1) }

func reassigned(s string) (bool, error) {
	var re *re2.Regexp
	var err error
	if re, err = re2.Compile(`^a`); err != nil { // want safe
		return false, err
	}
	return re.MatchString(s), nil
}

func main() {
	for _, s := range []string{"", "12", "a=b key=1", "("} {
		fmt.Println(validator{"a"}.ok(s), redact(s), kind(s), count(s, []string{"12", "a"}), highlight(s, []string{"A=B KEY=1"}), pair(s), anyOf(s), words(s))
		fmt.Println(grep(s, []string{"12", "a"}))
		fmt.Println(grep(s, nil))
		fmt.Println(reassigned(s))
	}
}
