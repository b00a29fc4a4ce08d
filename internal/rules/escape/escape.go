// Package escape is the cause escape: a function's own scratch variable that
// the compiler moves to the heap. Only the compiler can find it, so it has no analyzer.
package escape

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "escape",
	Area:   "Allocation",
	Title:  "a local variable that moves to the heap",
	Why:    "The compiler cannot show that the variable's address is dropped when the function returns, so each call allocates it and the collector must free it.",
	Remedy: "Keep its address away from interfaces, closures and calls that the compiler cannot see into, or declare it once in a struct that outlives the calls.",
	Before: `func next(r io.Reader) (byte, error) {
	var one [1]byte
	_, err := io.ReadFull(r, one[:])
	return one[0], err
}`,
	After: `func next(r io.ByteReader) (byte, error) {
	return r.ReadByte()
}`,
	HoldsBack: []string{
		"There is never an edit: the remedy changes a signature or where the variable lives.",
		"Data that is returned, stored, sent or given to a goroutine has to be on the heap, and is no finding.",
	},
}

// allocators are the runtime's entries for a variable, a literal and a make.
var allocators = []string{"runtime.newobject", "runtime.makeslice"}

// Matches returns the escapes in pkgs that could have been avoided. One that
// another rule has matched on the same line is left to that rule, which has a fix.
func Matches(pkgs []*packages.Package, decided *compiler.Output, others []rule.Match) []rule.Match {
	files := map[string]source{}
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			files[pkg.Fset.File(file.Pos()).Name()] = source{pkg, file}
		}
	}
	var matches []rule.Match
	for _, d := range decided.Decisions {
		src, ok := files[d.File]
		onLine := func(m rule.Match) bool { return m.File == d.File && m.Line == d.Line }
		if !ok || d.Kind != compiler.Escape || len(d.Chain) == 0 || slices.ContainsFunc(others, onLine) || slices.ContainsFunc(matches, onLine) {
			continue
		}
		variable := src.variable(d)
		remedy := src.remedy(d)
		if variable == nil || remedy == "" {
			continue
		}
		column := src.pkg.Fset.Position(variable.Pos()).Column
		matches = append(matches, rule.Match{
			Rule: Rule, Pkg: d.Pkg, Func: d.Func, File: d.File, Line: d.Line, Column: column, EndColumn: column + len(variable.Name),
			Title:    fmt.Sprintf("moving the variable %s to the heap", variable.Name),
			Why:      d.Detail,
			Remedy:   remedy,
			Costs:    []rule.Cost{{File: d.File, From: d.Line, To: d.Line, Under: allocators}},
			Withheld: "the remedy changes a signature or where the variable lives",
		})
	}
	return matches
}

type source struct {
	pkg  *packages.Package
	file *ast.File
}

// enclosing returns the nodes around a position, innermost first.
func (s source) enclosing(line, column int) []ast.Node {
	file := s.pkg.Fset.File(s.file.Pos())
	if line < 1 || line > file.LineCount() || column < 1 {
		return nil
	}
	at := file.LineStart(line) + token.Pos(column-1)
	path, _ := astutil.PathEnclosingInterval(s.file, at, at+1)
	return path
}

// variable returns the local variable that an escape is about: one that is moved, or
// one that is given a new value or buffer where it is declared. Boxing is neither.
func (s source) variable(d compiler.Decision) *ast.Ident {
	path := s.enclosing(d.Line, d.Column)
	if len(path) == 0 {
		return nil
	}
	if id, ok := path[0].(*ast.Ident); ok && id.Name == d.Subject && s.pkg.TypesInfo.Defs[id] != nil {
		return id
	}
	if !slices.ContainsFunc([]string{"&", "new(", "make([]", "[]"}, func(prefix string) bool { return strings.HasPrefix(d.Subject, prefix) }) {
		return nil
	}
	// The allocation must be the whole of the value, so the declaration is right above it.
	for _, n := range path[1:min(2, len(path))] {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if id, ok := n.Lhs[0].(*ast.Ident); ok && n.Tok == token.DEFINE {
				return id
			}
		case *ast.ValueSpec:
			return n.Names[0]
		}
	}
	return nil
}

// remedy returns the advice that fits, or "" where the data has to outlive the call.
func (s source) remedy(d compiler.Decision) string {
	last := d.Chain[len(d.Chain)-1]
	switch last.Why {
	case "too large for stack":
		return "Make it smaller, or keep one for all calls: in a struct that outlives them, or in a sync.Pool."
	case "call parameter":
		if last.File != d.File || s.outlivesCall(last) {
			return ""
		}
		return "Call a concrete function or method that does not let it escape, or pass it by value. Failing that, declare it once, outside the loop or in a struct that outlives the calls."
	}
	return ""
}

// keeping holds the first words of calls that are meant to keep their argument.
var keeping = []string{"add", "append", "enqueue", "insert", "new", "push", "put", "register", "set", "store", "withvalue", "panic", "swap", "compareandswap", "loadorstore"}

// outlivesCall reports whether the call at a step is made in order to keep what it is given.
func (s source) outlivesCall(step compiler.Step) bool {
	for _, n := range s.enclosing(step.Line, step.Column) {
		switch n := n.(type) {
		case *ast.GoStmt:
			return true
		case *ast.CallExpr:
			name := ""
			switch fun := ast.Unparen(n.Fun).(type) {
			case *ast.Ident:
				name = fun.Name
			case *ast.SelectorExpr:
				name = fun.Sel.Name
			}
			if slices.ContainsFunc(keeping, func(word string) bool { return strings.HasPrefix(strings.ToLower(name), word) }) {
				return true
			}
		case ast.Stmt:
			return false
		}
	}
	return false
}
