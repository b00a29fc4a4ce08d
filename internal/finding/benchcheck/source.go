package benchcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// A source is one type-checked package with its test files.
type source struct {
	fset  *token.FileSet
	info  *types.Info
	root  inspector.Cursor
	funcs map[types.Object]*ast.FuncDecl
}

// A function is a declaration or a literal.
type function struct {
	typ  *ast.FuncType
	body *ast.BlockStmt
}

func newSource(pkg *packages.Package) *source {
	s := &source{fset: pkg.Fset, info: pkg.TypesInfo, root: inspector.New(pkg.Syntax).Root(), funcs: map[types.Object]*ast.FuncDecl{}}
	for c := range s.root.Preorder((*ast.FuncDecl)(nil)) {
		if decl := c.Node().(*ast.FuncDecl); decl.Body != nil {
			s.funcs[s.info.Defs[decl.Name]] = decl
		}
	}
	return s
}

func (s *source) cursor(n ast.Node) inspector.Cursor {
	c, _ := s.root.FindNode(n)
	return c
}

// A span is a range of lines of one file, inclusive.
type span struct {
	file     string
	from, to int
}

func (s *source) span(n ast.Node) span {
	start := s.fset.Position(n.Pos())
	return span{start.Filename, start.Line, s.fset.Position(n.End()).Line}
}

func (s span) holds(file string, line int) bool {
	return file == s.file && s.from <= line && line <= s.to
}

func (s *source) inTestFile(n ast.Node) bool {
	return strings.HasSuffix(s.fset.Position(n.Pos()).Filename, "_test.go")
}

// variable returns the variable that e names, or nil.
func (s *source) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if id == nil || id.Name == "_" {
		return nil
	}
	v, _ := s.info.ObjectOf(id).(*types.Var)
	return v
}

func (s *source) isN(sel *ast.SelectorExpr) bool {
	return sel.Sel.Name == "N" && isTestingType(s.info.TypeOf(sel.X))
}

// isTestingType reports whether t is *testing.B, *testing.PB or testing.TB.
func isTestingType(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "testing" && strings.HasSuffix(named.Obj().Name(), "B")
}

// testingMethod returns the name of the method of b or pb that is called, or "".
func (s *source) testingMethod(call *ast.CallExpr) string {
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok && isTestingType(s.info.TypeOf(sel.X)) {
		return sel.Sel.Name
	}
	return ""
}

// testingCallIn returns the first method of b or pb that e calls, or "".
func (s *source) testingCallIn(e ast.Expr) string {
	for _, call := range callsIn(e) {
		if method := s.testingMethod(call); method != "" {
			return method
		}
	}
	return ""
}

// callsIn returns the calls in n, outermost first, leaving out function literals.
func callsIn(n ast.Node) []*ast.CallExpr {
	var calls []*ast.CallExpr
	if n != nil {
		ast.Inspect(n, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				calls = append(calls, call)
			}
			_, isLiteral := n.(*ast.FuncLit)
			return !isLiteral
		})
	}
	return calls
}

// isWork reports whether a call may take time: it is no conversion, cheap builtin or method of b.
func (s *source) isWork(call *ast.CallExpr) bool {
	if b, ok := typeutil.Callee(s.info, call).(*types.Builtin); ok {
		return b.Name() == "make" || b.Name() == "copy"
	}
	return !s.info.Types[call.Fun].IsType() && s.testingMethod(call) == ""
}

// work returns the calls in n that may take time, outermost first.
func (s *source) work(n ast.Node) []*ast.CallExpr {
	var calls []*ast.CallExpr
	for _, call := range callsIn(n) {
		if s.isWork(call) {
			calls = append(calls, call)
		}
	}
	return calls
}

func (s *source) doesWork(n ast.Node) bool { return len(s.work(n)) > 0 }

// isCapacity reports whether the last argument of a make only reserves room.
func isCapacity(info *types.Info, call *ast.CallExpr) bool {
	_, isSlice := info.TypeOf(call).Underlying().(*types.Slice)
	return len(call.Args) == 3 || len(call.Args) == 2 && !isSlice
}

func isCollection(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Slice, *types.Map:
		return true
	case *types.Basic:
		return t.Info()&types.IsString != 0
	}
	return false
}

// brief writes a node for a sentence.
func brief(n ast.Node) string {
	const most = 50
	e, ok := n.(ast.Expr)
	if !ok {
		return "this loop"
	}
	text := types.ExprString(e)
	if call, ok := e.(*ast.CallExpr); ok && len(text) > most {
		text = types.ExprString(call.Fun) + "(...)"
	}
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}

// sides returns what a simple statement sets, and what it evaluates.
func sides(stmt ast.Stmt) (lhs, rhs []ast.Expr) {
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		return s.Lhs, s.Rhs
	case *ast.ExprStmt:
		return nil, []ast.Expr{s.X}
	case *ast.IncDecStmt:
		return []ast.Expr{s.X}, nil
	case *ast.DeclStmt:
		if decl := s.Decl.(*ast.GenDecl); decl.Tok == token.VAR {
			for _, spec := range decl.Specs {
				if spec := spec.(*ast.ValueSpec); len(spec.Values) > 0 {
					for _, name := range spec.Names {
						lhs = append(lhs, name)
					}
					rhs = append(rhs, spec.Values...)
				}
			}
		}
	}
	return lhs, rhs
}
