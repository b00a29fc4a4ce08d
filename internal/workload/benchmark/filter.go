package benchmark

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A filter is a -bench pattern: alternatives, each with a regexp for every level of a name.
type filter struct {
	text         string
	alternatives []alternative
}

type alternative struct {
	top   *regexp.Regexp
	below []string
}

// parseFilter reads a pattern as go test does. An empty one matches everything.
func parseFilter(pattern string) (filter, error) {
	f := filter{text: pattern}
	for _, text := range splitOutsideBrackets(pattern, '|') {
		levels := splitOutsideBrackets(text, '/')
		for _, level := range levels {
			if _, err := regexp.Compile(level); err != nil {
				return f, problem.New("-bench %s is not a regular expression: %v", problem.Quote(pattern), err).
					Advise("Give a pattern as for go test -bench, such as Parse or '^BenchmarkParse$'.")
			}
		}
		f.alternatives = append(f.alternatives, alternative{regexp.MustCompile(levels[0]), levels[1:]})
	}
	return f, nil
}

func splitOutsideBrackets(s string, sep byte) []string {
	var parts []string
	square, round, start := 0, 0, 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '[':
			square++
		case c == ']':
			square = max(square-1, 0)
		case square > 0:
		case c == '(':
			round++
		case c == ')':
			round--
		case c == sep && round == 0:
			parts, start = append(parts, s[start:i]), i+1
		}
	}
	return append(parts, s[start:])
}

// within returns the pattern that selects what f does inside one top-level function; empty if nothing.
func (f filter) within(function string) string {
	var patterns []string
	for _, a := range f.alternatives {
		if a.top.MatchString(function) {
			patterns = append(patterns, strings.Join(append([]string{"^" + function + "$"}, a.below...), "/"))
		}
	}
	return strings.Join(patterns, "|")
}

// covers reports whether f, as a pattern of -skip, takes all of a top-level function.
func (f filter) covers(function string) bool {
	return f.text != "" && slices.ContainsFunc(f.alternatives, func(a alternative) bool {
		return len(a.below) == 0 && a.top.MatchString(function)
	})
}

// noMatch is the error for a filter that selects none of the declared benchmarks.
func (f filter) noMatch(v variant.Variant, command string, declared []function) error {
	var list strings.Builder
	for _, d := range declared {
		fmt.Fprintf(&list, "%s:%d   %s\n", v.Project.Rel(d.file), d.line, d.name)
	}
	where := strings.Join(v.Project.Patterns, " ")
	return problem.New("no benchmark matches -bench %s in %s", problem.Quote(f.text), where).Showing(list.String()).
		Advise("Nothing was measured, and your files are unchanged.").
		Try("pitstop %s %s -bench %s", command, where, strings.TrimPrefix(f.nearest(declared), "Benchmark"))
}

// nearest picks the name that shares the most pairs of letters with the pattern.
func (f filter) nearest(declared []function) string {
	wanted := strings.ToLower(strings.ReplaceAll(f.text, "Benchmark", ""))
	score := func(d function) int {
		name, shared := strings.ToLower(strings.TrimPrefix(d.name, "Benchmark")), 0
		for i := 0; i+2 <= len(wanted); i++ {
			if strings.Contains(name, wanted[i:i+2]) {
				shared++
			}
		}
		return shared
	}
	return slices.MaxFunc(declared, func(a, b function) int { return score(a) - score(b) }).name
}
