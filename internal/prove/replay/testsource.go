package replay

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

// A testFile is the source in which a call is written.
type testFile struct {
	fset   *token.FileSet
	syntax *ast.File
	src    []byte
	// line is that of the call.
	line int
}

// fileOf returns nil if the file cannot be read.
func (h *host) fileOf(call *player.Call) *testFile {
	name, line, _ := strings.Cut(call.Place, ":")
	f := &testFile{fset: token.NewFileSet()}
	f.line, _ = strconv.Atoi(line)
	var err error
	if f.src, err = h.Sides[oldSide].ReadFile(filepath.Join(h.pkg.Dir, name)); err != nil {
		return nil
	}
	if f.syntax, err = parser.ParseFile(f.fset, name, f.src, parser.SkipObjectResolution); err != nil {
		return nil
	}
	return f
}

// packageOf returns the name of the package, or of its external tests, that a call is written in.
func (h *host) packageOf(call *player.Call) string {
	if f := h.fileOf(call); f != nil {
		return f.syntax.Name.Name
	}
	return h.pkg.Name
}

// importNamed imports the package that a call's file knows by a name.
func (w *witness) importNamed(call *player.Call, name string) {
	f := w.fileOf(call)
	if f == nil {
		return
	}
	for _, spec := range f.syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		switch {
		case spec.Name != nil && spec.Name.Name == name:
			w.imports[importPath] = name
		case w.nameOfPackage(importPath) == name:
			w.imports[importPath] = ""
		case path.Base(importPath) == name:
			w.imports[importPath] = name
		}
	}
}

// quoteFromTest returns the test's own expression for argument n of a step, if it
// still has the test's value and means the same outside the test's function.
func (w *witness) quoteFromTest(s step, n int) (string, bool) {
	f := w.fileOf(s.call)
	if f == nil || f.syntax.Name.Name != w.packageName || s.Args[n].Rebuild {
		return "", false
	}
	for _, decl := range f.syntax.Decls {
		expr := f.argument(decl, s.call, n)
		if expr == nil || usesLocals(decl, expr) {
			continue
		}
		for node := range ast.Preorder(expr) {
			if name, ok := node.(*ast.Ident); ok {
				w.importNamed(s.call, name.Name)
			}
		}
		return string(f.src[f.fset.Position(expr.Pos()).Offset:f.fset.Position(expr.End()).Offset]), true
	}
	return "", false
}

// argument finds a call within a declaration, and returns its argument n, where a receiver is the first. It returns nil if it cannot.
func (f *testFile) argument(decl ast.Decl, call *player.Call, n int) ast.Expr {
	name := call.Callee[strings.LastIndex(call.Callee, ".")+1:]
	for node := range ast.Preorder(decl) {
		written, ok := node.(*ast.CallExpr)
		if !ok || f.fset.Position(written.Pos()).Line > f.line || f.fset.Position(written.End()).Line < f.line {
			continue
		}
		args, callee := written.Args, written.Fun
		if selector, ok := callee.(*ast.SelectorExpr); ok {
			callee = selector.Sel
			if call.Method {
				args = append([]ast.Expr{selector.X}, args...)
			}
		}
		isSpread := call.Variadic && n == len(call.Args)-1
		if isSpread || n >= len(args) {
			continue
		}
		if id, ok := callee.(*ast.Ident); ok && id.Name == name {
			return args[n]
		}
	}
	return nil
}

// usesLocals reports whether expr has a name that the rest of its declaration declares.
func usesLocals(decl ast.Decl, expr ast.Expr) bool {
	declared := map[string]bool{}
	add := func(exprs ...ast.Expr) {
		for _, e := range exprs {
			if name, ok := e.(*ast.Ident); ok {
				declared[name.Name] = true
			}
		}
	}
	ast.Inspect(decl, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			add(node.Lhs...)
		case *ast.RangeStmt:
			add(node.Key, node.Value)
		case *ast.TypeSpec:
			add(node.Name)
		case *ast.Field:
			for _, name := range node.Names {
				add(name)
			}
		case *ast.ValueSpec:
			for _, name := range node.Names {
				add(name)
			}
		}
		return node != expr
	})
	for node := range ast.Preorder(expr) {
		if name, ok := node.(*ast.Ident); ok && declared[name.Name] {
			return true
		}
	}
	return false
}
