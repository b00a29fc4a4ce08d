package escape

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// droppedResult is a new value whose address is returned to callers that only look at it:
//
//	func parse(s string) *point { return &point{...} }
//	sum += parse(s).x
func (e escape) droppedResult() *avoidable {
	decl, ok := e.Func(e.node).(*ast.FuncDecl)
	isNew := e.moved() != nil || e.isAllocation()
	if !ok || !isNew || e.last.Why != "return" {
		return nil
	}
	fn := e.TypesInfo.Defs[decl.Name].(*types.Func)
	if results := fn.Signature().Results(); results.Len() == 0 || !e.isPointedToBy(results.At(0).Type()) {
		return nil
	}
	calls := 0
	for _, p := range e.code.Packages() {
		calls += len(p.Calls(fn))
		if slices.ContainsFunc(p.Calls(fn), func(call *ast.CallExpr) bool { return e.code.keeps(p, call) }) {
			return nil
		}
	}
	if calls == 0 {
		return nil
	}
	return e.underlining(e.node, "allocating a result that no caller keeps",
		"Return the value itself, not a pointer to it, or have the caller pass in the value to fill.", allocators)
}

// isPointedToBy reports whether the result is a pointer to what escapes, and not to something that holds it.
func (e escape) isPointedToBy(result types.Type) bool {
	expr, ok := e.node.(ast.Expr)
	pointer, isPointer := result.(*types.Pointer)
	if !ok || !isPointer {
		return false
	}
	t := e.TypeOf(expr)
	if e.moved() != nil {
		return types.Identical(t, pointer.Elem())
	}
	return types.Identical(t, pointer)
}

// keeps reports whether the pointer that n gives is more than read through, compared, or lent to functions that do not keep it.
func (code program) keeps(p *analysis.Package, n ast.Expr) bool {
	if id := boundTo(p, n); id != nil {
		return analysis.Cached(p, "keeps a result", p.Var(id), func() bool {
			return slices.ContainsFunc(p.Uses(p.Var(id)), func(use *ast.Ident) bool { return p.Func(use) != p.Func(n) || code.keeps(p, use) })
		})
	}
	switch parent := p.Parent(n).(type) {
	case *ast.BinaryExpr, *ast.ExprStmt:
		return false
	case *ast.AssignStmt:
		return !p.Assigned(n) && !analysis.Blank(parent.Lhs[0])
	case *ast.StarExpr:
		return analysis.IsAddress(p.Parent(parent))
	case *ast.SelectorExpr:
		if call := p.CallOf(parent.Sel); call != nil && staticCallee(p, call) != nil {
			return !code.staysOut(p.Fset, p.Callee(call).Signature().Recv())
		}
		return p.TypesInfo.Selections[parent].Kind() != types.FieldVal || analysis.IsAddress(p.Parent(parent))
	}
	call, i := argumentOf(p, n)
	if i < 0 || staticCallee(p, call) == nil {
		return true
	}
	params := p.Callee(call).Signature().Params()
	return i >= params.Len() || !code.staysOut(p.Fset, params.At(i))
}

// staysOut reports whether the compiler has found that a parameter does not escape.
func (code program) staysOut(fset *token.FileSet, param *types.Var) bool {
	if _, isPointer := param.Type().(*types.Pointer); !isPointer {
		return !types.IsInterface(param.Type())
	}
	at := fset.Position(param.Pos())
	return slices.ContainsFunc(code.decided.At(compiler.NoEscape, at.Filename, at.Line), func(d compiler.Decision) bool { return d.About == param.Name() })
}
