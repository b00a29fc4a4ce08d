package workload

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Decl is a top-level benchmark function.
type Decl struct {
	Name string
	File string // absolute
	Line int
}

// Declared lists a package's benchmark functions without building it.
func Declared(v variant.Variant, pkg *gotool.Package) ([]Decl, error) {
	var decls []Decl
	fset := token.NewFileSet()
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		path := filepath.Join(pkg.Dir, name)
		src, err := v.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(fset, v.Project.Rel(path), src, parser.SkipObjectResolution)
		if err != nil {
			return nil, &BuildError{Pkg: pkg.ImportPath, Output: err.Error()}
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && IsBenchmarkName(fn.Name.Name) {
				decls = append(decls, Decl{fn.Name.Name, path, fset.Position(fn.Pos()).Line})
			}
		}
	}
	return decls, nil
}

// IsBenchmarkName reports whether go test takes a function of this name for a benchmark.
func IsBenchmarkName(name string) bool {
	rest, ok := strings.CutPrefix(name, "Benchmark")
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && token.IsIdentifier(name) && !unicode.IsLower(first)
}

// A Filter is a -bench pattern: alternatives, each with a regexp for every level of a name.
type Filter struct {
	text         string
	alternatives []alternative
}

type alternative struct {
	top   *regexp.Regexp
	below []string
}

// ParseFilter reads a pattern as go test does. An empty one matches everything.
func ParseFilter(pattern string) (Filter, error) {
	f := Filter{text: pattern}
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

// Within returns the pattern that selects what f does inside one top-level function; empty if nothing.
func (f Filter) Within(function string) string {
	var patterns []string
	for _, a := range f.alternatives {
		if a.top.MatchString(function) {
			patterns = append(patterns, strings.Join(append([]string{"^" + function + "$"}, a.below...), "/"))
		}
	}
	return strings.Join(patterns, "|")
}

// NoMatch is the error for a filter that selects none of the declared benchmarks.
func (f Filter) NoMatch(v variant.Variant, command string, declared []Decl) error {
	var list strings.Builder
	for _, d := range declared {
		fmt.Fprintf(&list, "%s:%d   %s\n", v.Project.Rel(d.File), d.Line, d.Name)
	}
	where := strings.Join(v.Project.Patterns, " ")
	return problem.New("no benchmark matches -bench %s in %s", problem.Quote(f.text), where).Showing(list.String()).
		Advise("Nothing was measured, and your files are unchanged.").
		Try("pitstop %s %s -bench %s", command, where, strings.TrimPrefix(f.nearest(declared), "Benchmark"))
}

// nearest picks the name that shares the most pairs of letters with the pattern.
func (f Filter) nearest(declared []Decl) string {
	wanted := strings.ToLower(strings.ReplaceAll(f.text, "Benchmark", ""))
	score := func(d Decl) int {
		name, shared := strings.ToLower(strings.TrimPrefix(d.Name, "Benchmark")), 0
		for i := 0; i+2 <= len(wanted); i++ {
			if strings.Contains(name, wanted[i:i+2]) {
				shared++
			}
		}
		return shared
	}
	return slices.MaxFunc(declared, func(a, b Decl) int { return score(a) - score(b) }).Name
}
