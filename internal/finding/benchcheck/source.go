package benchcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A source is one type-checked package with its test files.
type source struct{ *analysis.Package }

// A function is a declaration or a literal.
type function struct {
	typ  *ast.FuncType
	body *ast.BlockStmt
}

// A span is a range of lines of one file, inclusive.
type span struct {
	file     string
	from, to int
}

func (s *source) span(n ast.Node) span {
	start := s.Fset.Position(n.Pos())
	return span{start.Filename, start.Line, s.Fset.Position(n.End()).Line}
}

func (s span) holds(file string, line int) bool {
	return file == s.file && s.from <= line && line <= s.to
}

// variable returns the variable that e names, or nil.
func (s *source) variable(e ast.Expr) *types.Var {
	if analysis.Blank(e) || !analysis.Is[*ast.Ident](ast.Unparen(e)) {
		return nil
	}
	return s.Var(e)
}

func (s *source) isN(sel *ast.SelectorExpr) bool {
	return sel.Sel.Name == "N" && isTestingType(s.TypeOf(sel.X))
}

// isTestingType reports whether t is *testing.B, *testing.PB or testing.TB.
func isTestingType(t types.Type) bool {
	return slices.Contains([]string{"testing.B", "testing.PB", "testing.TB"}, analysis.TypeName(t))
}

// testingMethod returns the name of the method of b or pb that is called, or "".
func (s *source) testingMethod(call *ast.CallExpr) string {
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok && isTestingType(s.TypeOf(sel.X)) {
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
	if name := s.Builtin(call); name != "" {
		return name == "make" || name == "copy"
	}
	return !s.TypesInfo.Types[call.Fun].IsType() && s.testingMethod(call) == ""
}

// work returns the calls in n that may take time, outermost first.
func (s *source) work(n ast.Node) []*ast.CallExpr {
	return slices.DeleteFunc(callsIn(n), func(call *ast.CallExpr) bool { return !s.isWork(call) })
}

func (s *source) doesWork(n ast.Node) bool { return len(s.work(n)) > 0 }

func (s *source) isCollection(e ast.Expr) bool {
	return analysis.Is[*types.Slice](s.Under(e)) || analysis.Is[*types.Map](s.Under(e)) || s.IsBasic(e, types.IsString)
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
		decl := s.Decl.(*ast.GenDecl)
		for _, spec := range decl.Specs {
			if names, values := analysis.Sides(spec); decl.Tok == token.VAR && len(values) > 0 {
				lhs, rhs = append(lhs, names...), append(rhs, values...)
			}
		}
	}
	return lhs, rhs
}
