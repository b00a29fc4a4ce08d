package regexpforsimplematch

import (
	"fmt"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

// A driver is a function that goes through all the matches that FIND reports.
type driver struct {
	verb, source string
	args         int
}

const findAll = `// NAME returns the matches of PATTERN in s, or nil.
func NAME(s TEXT) (all []TEXT) {
	for start, end := FIND(s); start >= 0; start, end = FIND(s) {
		if all == nil {
			all = @.make([]TEXT, 0, 8)
		}
		all = @.append(all, s[start:endCAP])
		s = s[end:]
	}
	return all
}`

const split = `// NAME returns the parts of s between the matches of PATTERN.
func NAME(s @.string) []@.string {
	parts := @.make([]@.string, 0, 8)
	for start, end := FIND(s); start >= 0; start, end = FIND(s) {
		parts = @.append(parts, s[:start])
		s = s[end:]
	}
	return @.append(parts, s)
}`

const replace = `// NAME replaces each match of PATTERN in s.
func NAME(s, with @.string) @.string {
	start, end := FIND(s)
	if start < 0 {
		return s
	}
	var out @strings.Builder
	out.Grow(@.len(s))
	for ; start >= 0; start, end = FIND(s) {
		out.WriteString(s[:start])
		out.WriteString(with)
		s = s[end:]
	}
	out.WriteString(s)
	return out.String()
}`

var drivers = map[string]driver{
	"FindAll":                 {"findAll", findAll, 1},
	"FindAllString":           {"findAll", findAll, 1},
	"Split":                   {"split", split, 1},
	"ReplaceAllString":        {"replace", replace, 2},
	"ReplaceAllLiteralString": {"replace", replace, 2},
}

// function declares a function that does what the call does, and returns a call of it.
func (s *site) function(d *rule.Draft, sh shape, flat bool) string {
	if words, begin, end, ok := anchoredWords(s.tree); ok && s.isMatch() && (!flat || !sh.onePass()) {
		var tests []string
		for _, word := range words {
			tests = append(tests, s.wordTest("s", word, begin, end))
		}
		return s.declare(d, "matches", "reports whether s matches", "@.bool", "return "+strings.Join(tests, " ||\n")) + s.arguments(1)
	}
	if !flat || !sh.onePass() {
		d.Refuse("the pattern needs more than one pass over ASCII classes and literals")
	}
	if d.Refused() {
		return ""
	}
	w := writer{site: s, shape: sh}
	switch drive, drives := drivers[s.method]; {
	case s.isMatch():
		return s.declare(d, "matches", "reports whether s matches", "@.bool", w.body("true", "false")) + s.arguments(1)
	case s.method == "FindString":
		return s.declare(d, "find", "returns the first match in s of", "@.string", w.body("s[START:i]", `""`)) + s.arguments(1)
	case s.method == "FindStringSubmatch":
		w.marks = true
		return s.declare(d, "parse", "returns nil, or the first match in s and the groups of", "[]@.string", w.body(w.submatches(), "nil")) + s.arguments(1)
	case drives && !sh.begin:
		finder := s.declare(d, "index", "returns -1, or the bounds of the first match in s of", "(@.int, @.int)", w.body("START, i", "-1, -1"))
		name, capacity := s.GlobalName(drive.verb+s.stem()), ""
		if s.onBytes() {
			capacity = ":end"
		}
		fill := strings.NewReplacer("NAME", name, "PATTERN", quote(s.pattern), "FIND", finder, "TEXT", s.textType(), "CAP", capacity)
		s.Declare(d, s.call, fill.Replace(rewrite.Code(drive.source)))
		return name + s.arguments(drive.args)
	}
	d.Refuse("there is no plain form of %s for this pattern", s.method)
	return ""
}

func (s *site) textType() string {
	if s.onBytes() {
		return rewrite.Code("[]@.byte")
	}
	return rewrite.Code("@.string")
}

// declare adds a function of s, and returns its name.
func (s *site) declare(d *rule.Draft, verb, doc, results, body string) string {
	name := s.GlobalName(verb + s.stem())
	s.Declare(d, s.call, fmt.Sprintf("// %s %s %s.\nfunc %[1]s(s %[4]s) %s {\n%s\n}", name, doc, quote(s.pattern), s.textType(), rewrite.Code(results), body))
	return name
}

func (s *site) arguments(n int) string {
	return "(" + s.TextRange(s.args[0].Pos(), s.args[n-1].End()) + ")"
}
