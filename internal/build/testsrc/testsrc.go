// Package testsrc joins the old and the new source of one package's tests, so
// that both sides of a change can run the same ones. It works on text and on
// the compiler's messages, and builds nothing itself.
package testsrc

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Files holds the source of some of a package's files, by name within its folder.
type Files map[string][]byte

// A file is one of them, cut at its declarations.
type file struct {
	name string
	// head runs to the end of the package clause, so it has the build constraints.
	head    string
	imports []string // as written: "os", or rand "math/rand/v2"
	decls   []*decl
}

// A decl is a top-level declaration other than an import.
type decl struct {
	file *file
	// line is that of its keyword, and firstLine that on which its text starts.
	line, firstLine int
	// key finds it on the other side: "p_test.T.String".
	key string
	// names has one name for a function or a method, and any number for a group.
	names    []string
	receiver string      // the type of a method
	kind     token.Token // FUNC, VAR, CONST or TYPE
	// text starts where the declaration before it ends, so it has the comments.
	text string
	// code is its tokens, without comments and layout.
	code []string
}

// parse returns the files in the order of their names.
func parse(files Files) ([]*file, error) {
	var parsed []*file
	for _, name := range slices.Sorted(maps.Keys(files)) {
		src, fset := string(files[name]), token.NewFileSet()
		syntax, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		lines := fset.File(syntax.Package)
		done := lines.Offset(syntax.Name.End())
		f := &file{name: name, head: src[:done]}
		for _, spec := range syntax.Imports {
			f.imports = append(f.imports, src[lines.Offset(spec.Pos()):lines.Offset(spec.Path.End())])
		}
		for _, node := range syntax.Decls {
			d, end := describe(node), lines.Offset(node.End())
			d.firstLine = 1 + strings.Count(src[:done], "\n")
			d.text, done = strings.TrimLeft(src[done:end], "; \t"), end
			if d.kind == token.IMPORT {
				continue
			}
			d.file, d.line, d.code = f, lines.PositionFor(node.Pos(), false).Line, tokens(d.text)
			d.key = syntax.Name.Name + "." + d.name()
			f.decls = append(f.decls, d)
		}
		parsed = append(parsed, f)
	}
	return parsed, nil
}

func describe(node ast.Decl) *decl {
	if fn, ok := node.(*ast.FuncDecl); ok {
		return &decl{kind: token.FUNC, names: []string{fn.Name.Name}, receiver: receiverOf(fn)}
	}
	group := node.(*ast.GenDecl)
	d := &decl{kind: group.Tok}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			d.names = append(d.names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				d.names = append(d.names, name.Name)
			}
		}
	}
	return d
}

func receiverOf(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	for node := range ast.Preorder(fn.Recv.List[0].Type) {
		if id, ok := node.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}

// name is "F", "T.M", or the first name of a group.
func (d *decl) name() string {
	switch {
	case len(d.names) == 0:
		return "_"
	case d.receiver != "":
		return d.receiver + "." + d.names[0]
	}
	return d.names[0]
}

// declaresAny reports whether one of the words is a name that d declares.
func (d *decl) declaresAny(words []string) bool {
	return slices.ContainsFunc(d.names, func(name string) bool { return name != "_" && slices.Contains(words, name) })
}

var (
	testName      = regexp.MustCompile(`^(Test|Fuzz|Example)($|\P{Ll})`)
	benchmarkName = regexp.MustCompile(`^Benchmark($|\P{Ll})`)
)

// isTest reports whether d is a test, a fuzz target or an example.
func (d *decl) isTest() bool { return d.isFunc(testName) && d.name() != "TestMain" }

func (d *decl) isBenchmark() bool { return d.isFunc(benchmarkName) }

func (d *decl) isFunc(name *regexp.Regexp) bool {
	return d.kind == token.FUNC && d.receiver == "" && name.MatchString(d.name())
}

func allDecls(files []*file) []*decl {
	var all []*decl
	for _, f := range files {
		all = append(all, f.decls...)
	}
	return all
}

// match pairs each new declaration with the old one of its name, if there is one.
func match(old, new []*file) map[*decl]*decl {
	unmatched := map[string][]*decl{}
	for _, d := range allDecls(old) {
		unmatched[d.key] = append(unmatched[d.key], d)
	}
	olds := map[*decl]*decl{}
	// Several may be called init or _, so equal ones are paired first, and then those of one file.
	for _, fits := range []func(old, new *decl) bool{
		func(old, new *decl) bool { return slices.Equal(old.code, new.code) },
		func(old, new *decl) bool { return old.file.name == new.file.name },
		func(old, new *decl) bool { return new.name() != "init" && new.name() != "_" },
	} {
		for _, d := range allDecls(new) {
			i := slices.IndexFunc(unmatched[d.key], func(old *decl) bool { return fits(old, d) })
			if olds[d] == nil && i >= 0 {
				olds[d] = unmatched[d.key][i]
				unmatched[d.key] = slices.Delete(unmatched[d.key], i, i+1)
			}
		}
	}
	return olds
}

// scan calls f with each token of some code and its offset, leaving out comments and semicolons.
func scan(code string, f func(offset int, text string)) {
	var s scanner.Scanner
	lines := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(lines, []byte(code), nil, 0)
	for {
		pos, tok, text := s.Scan()
		switch {
		case tok == token.EOF:
			return
		case tok == token.SEMICOLON:
		case text == "":
			f(lines.Offset(pos), tok.String())
		default:
			f(lines.Offset(pos), text)
		}
	}
}

func tokens(code string) []string {
	var list []string
	scan(code, func(_ int, text string) { list = append(list, text) })
	return list
}

// A Complaint is one message of the compiler.
type Complaint struct {
	File    string // without its folder
	Line    int
	Message string
}

var complaintLine = regexp.MustCompile(`(?m)([^/\\\s]+\.go):(\d+)(?::\d+)?: (.*)`)

// Complaints reads the compiler's output.
func Complaints(output string) []Complaint {
	var list []Complaint
	for _, found := range complaintLine.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(found[2])
		list = append(list, Complaint{found[1], line, found[3]})
	}
	return list
}

// A draft is a file that is being put together, and where each line came from.
type draft[T any] struct {
	lines []string
	// origins and imports are by line number.
	origins map[int]T
	imports map[int]string
}

// newDraft starts a file like f, with each import on a line of its own, so that a complaint names one.
func newDraft[T any](f *file, imports []string) *draft[T] {
	d := &draft[T]{lines: strings.Split(f.head, "\n"), origins: map[int]T{}, imports: map[int]string{}}
	for _, spec := range imports {
		d.lines = append(d.lines, "import "+spec)
		d.imports[len(d.lines)] = spec
	}
	return d
}

func (d *draft[T]) add(origin T, lines ...string) {
	for _, line := range lines {
		d.lines = append(d.lines, line)
		d.origins[len(d.lines)] = origin
	}
}

func (d *draft[T]) bytes() []byte { return fmt.Appendln(nil, strings.Join(d.lines, "\n")) }

// ValuesOnlyForTests names the constants and variables outside the test files
// whose value the change edits, and that only the tests mention.
func ValuesOnlyForTests(oldCode, newCode, tests Files) []string {
	old, _ := parse(oldCode) // the build reports a syntax error
	next, _ := parse(newCode)
	mentions := map[string]int{}
	for _, d := range allDecls(next) {
		for _, word := range d.code {
			mentions[word]++
		}
	}
	var inTests []string
	for _, src := range tests {
		inTests = append(inTests, tokens(string(src))...)
	}
	var names []string
	for d, before := range match(old, next) {
		if d.kind != token.VAR && d.kind != token.CONST {
			continue
		}
		for _, name := range d.names {
			was := valueOf(before, name)
			edited := was != "" && was != valueOf(d, name)
			if edited && mentions[name] == 1 && slices.Contains(inTests, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// valueOf returns the code that a declaration of constants or variables gives for a name; "" if it has none.
func valueOf(d *decl, name string) string {
	const clause = "package p\n"
	syntax, err := parser.ParseFile(token.NewFileSet(), "", clause+d.text, parser.SkipObjectResolution)
	if err != nil || name == "_" {
		return ""
	}
	for node := range ast.Preorder(syntax) {
		spec, ok := node.(*ast.ValueSpec)
		if ok && slices.ContainsFunc(spec.Names, func(id *ast.Ident) bool { return id.Name == name }) {
			return strings.Join(tokens((clause + d.text)[spec.Pos()-syntax.FileStart:spec.End()-syntax.FileStart]), " ")
		}
	}
	return ""
}
