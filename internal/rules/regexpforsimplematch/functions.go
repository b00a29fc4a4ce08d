package regexpforsimplematch

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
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

// appendAll is findAll for a loop, whose slice can then stay on the stack.
const appendAll = `// NAME appends the matches of PATTERN in s to all.
func NAME(all []TEXT, s TEXT) []TEXT {
	for start, end := FIND(s); start >= 0; start, end = FIND(s) {
		all = @.append(all, s[start:endCAP])
		s = s[end:]
	}
	return all
}`

// fewMatches is how many of them have room on the stack.
const fewMatches = 8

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

// replaceClass is replace for a pattern that is one class, or a run of it.
const replaceClass = `// NAME replaces each match of PATTERN in s.
func NAME(s, with @.string) @.string {
	var out @strings.Builder
	done := 0
	for i := 0; i < @.len(s); {
		if OTHER {
			i++
			continue
		}
		if done == 0 {
			out.Grow(@.len(s))
		}
		out.WriteString(s[done:i])
		out.WriteString(with)
		STEP
		done = i
	}
	if done == 0 {
		return s
	}
	out.WriteString(s[done:])
	return out.String()
}`

const replaceFunc = `// NAME replaces each match of PATTERN in s by what with makes of it.
func NAME(s @.string, with func(@.string) @.string) @.string {
	var out @strings.Builder
	for start, end := FIND(s); start >= 0; start, end = FIND(s) {
		out.WriteString(s[:start])
		out.WriteString(with(s[start:end]))
		s = s[end:]
	}
	return out.String() + s
}`

const replaceBytes = `// NAME returns a copy of s, or nil, with each match of PATTERN replaced.
func NAME(s, with []@.byte) (out []@.byte) {
	for start, end := FIND(s); start >= 0; start, end = FIND(s) {
		out = @.append(@.append(out, s[:start]...), with...)
		s = s[end:]
	}
	return @.append(out, s...)
}`

const findAllIndex = `// NAME returns the bounds of the matches of PATTERN in s, or nil.
func NAME(s TEXT) (all [][]@.int) {
	done := 0
	for start, end := FIND(s); start >= 0; start, end = FIND(s[done:]) {
		all = @.append(all, []@.int{done + start, done + end})
		done += end
	}
	return all
}`

const findAllSubmatch = `// NAME returns each match of PATTERN in s with its groups, or nil.
func NAME(s TEXT) (all [][]TEXT) {
	for match, end := FIND(s); match != nil; match, end = FIND(s) {
		all = @.append(all, match)
		s = s[end:]
	}
	return all
}`

var drivers = map[string]driver{
	"FindAll":                 {"findAll", findAll, 1},
	"FindAllString":           {"findAll", findAll, 1},
	"FindAllIndex":            {"locateAll", findAllIndex, 1},
	"FindAllStringIndex":      {"locateAll", findAllIndex, 1},
	"FindAllSubmatch":         {"parseAll", findAllSubmatch, 1},
	"FindAllStringSubmatch":   {"parseAll", findAllSubmatch, 1},
	"ReplaceAll":              {"replace", replaceBytes, 2},
	"ReplaceAllLiteral":       {"replace", replaceBytes, 2},
	"ReplaceAllStringFunc":    {"replace", replaceFunc, 2},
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
	if s.isMatch() && !flat {
		if text := s.branches(d); text != "" {
			return text
		}
	}
	if !flat || !sh.onePass() {
		d.Refuse("the pattern needs more than one pass over ASCII classes and literals")
	}
	submatches := strings.HasSuffix(s.method, "Submatch")
	if submatches && sh.hidden {
		d.Refuse("a group is repeated or optional")
	}
	if d.Refused() {
		return ""
	}
	w := writer{site: s, shape: sh, marks: submatches}
	switch drive, drives := drivers[s.method]; {
	case s.isMatch():
		return s.declare(d, "matches", "reports whether s matches", "@.bool", w.body("true", "false")) + s.arguments(1)
	case s.method == "FindString":
		return s.declare(d, "find", "returns the first match in s of", "@.string", w.body("s[START:i]", `""`)) + s.arguments(1)
	case s.method == "Find":
		return s.declare(d, "find", "returns nil, or the first match in s of", "[]@.byte", w.body(w.cut("START", "i"), "nil")) + s.arguments(1)
	case s.method == "FindIndex" || s.method == "FindStringIndex":
		return s.declare(d, "locate", "returns nil, or the bounds of the first match in s of", "[]@.int", w.body(rule.Code("[]@.int{START, i}"), "nil")) + s.arguments(1)
	case s.method == "FindSubmatch" || s.method == "FindStringSubmatch":
		return s.declare(d, "parse", "returns nil, or the first match in s and the groups of", "[]"+s.textType(), w.body(w.submatches(), "nil")) + s.arguments(1)
	case drive.source == replace && sh.isOneClass():
		return s.replaceInOneLoop(d, sh.pieces[0]) + s.arguments(drive.args)
	case drives && !sh.begin:
		var finder string
		if submatches {
			finder = s.declare(d, "parse", "returns nil, or the groups and the end of the first match in s of", "([]"+s.textType()+", @.int)", w.body(w.submatches()+", i", "nil, 0"))
		} else {
			finder = s.declare(d, "index", "returns -1, or the bounds of the first match in s of", "(@.int, @.int)", w.body("START, i", "-1, -1"))
		}
		capacity := ""
		if s.onBytes() {
			capacity = ":end"
		}
		if drive.source == findAll && s.isRanged() && s.FitsFrame(s.call, fewMatches*s.SizeOf(s.TypeOf(s.args[0]))) {
			name := s.declareFrom(d, "appendEach", appendAll, "FIND", finder, "TEXT", s.textType(), "CAP", capacity)
			return d.Expand(s.call, fmt.Sprintf("%s(%s([]%s, 0, %d), ", name, rule.Code("@.make"), s.textType(), fewMatches)) + s.Text(s.args[0]) + ")"
		}
		return s.declareFrom(d, drive.verb, drive.source, "FIND", finder, "TEXT", s.textType(), "CAP", capacity) + s.arguments(drive.args)
	}
	d.Refuse("there is no plain form of %s for this pattern", s.method)
	return ""
}

// isRanged reports whether a loop ranges over the result, and so nothing else can get the slice.
func (s *site) isRanged() bool { return analysis.Is[*ast.RangeStmt](s.Parent(s.call)) }

func (s *site) replaceInOneLoop(d *rule.Draft, p piece) string {
	w := writer{site: s}
	if p.max == unbounded {
		w.run(piece{class: p.class, max: unbounded})
	} else {
		w.step(p.class)
	}
	return s.declareFrom(d, "replace", replaceClass, "OTHER", test(p.class, false), "STEP", strings.Join(w.lines, "\n"))
}

// branches declares a test for each branch of the pattern, and returns a call that tries them all, or "".
func (s *site) branches(d *rule.Draft) string {
	trees := branchesOf(s.tree)
	var shapes []shape
	for _, tree := range trees {
		sh, flat := shapeOf(tree)
		if !flat || !sh.onePass() || len(trees) > mostBranches {
			return ""
		}
		shapes = append(shapes, sh)
	}
	var tests, calls []string
	for i, sh := range shapes {
		w := writer{site: s, shape: sh}
		name := fmt.Sprint("branch", i+1)
		tests = append(tests, name+" := func() "+rule.Code("@.bool")+" {\n"+w.body("true", "false")+"\n}\n")
		calls = append(calls, name+"()")
	}
	return s.declare(d, "matches", "reports whether s matches", "@.bool", strings.Join(tests, "")+"return "+strings.Join(calls, " || ")) + s.arguments(1)
}

func (s *site) textType() string {
	if s.onBytes() {
		return rule.Code("[]@.byte")
	}
	return rule.Code("@.string")
}

// declare adds a function of s, and returns its name.
func (s *site) declare(d *rule.Draft, verb, doc, results, body string) string {
	name := s.GlobalName(verb + s.stem())
	d.Declare(s.call, fmt.Sprintf("// %s %s %s.\nfunc %[1]s(s %[4]s) %s {\n%s\n}", name, doc, quote(s.pattern), s.textType(), rule.Code(results), body))
	return name
}

func (s *site) arguments(n int) string {
	return "(" + s.TextRange(s.args[0].Pos(), s.args[n-1].End()) + ")"
}

// declareFrom is declare for a template. pairs are its placeholders, besides NAME and PATTERN, and what they stand for.
func (s *site) declareFrom(d *rule.Draft, verb, template string, pairs ...string) string {
	name := s.GlobalName(verb + s.stem())
	d.Declare(s.call, strings.NewReplacer(append(pairs, "NAME", name, "PATTERN", quote(s.pattern))...).Replace(rule.Code(template)))
	return name
}
