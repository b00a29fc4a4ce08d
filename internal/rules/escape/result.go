package escape

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// droppedResult is a new value whose address is returned to callers that only look at it:
//
//	func parse(s string) *point { return &point{...} }
//	sum += parse(s).x
func (e escape) droppedResult() *avoidable {
	decl, ok := e.function().Node().(*ast.FuncDecl)
	if !ok || e.last.Why != "return" || e.moved() == nil && !e.isAllocation() {
		return nil
	}
	fn := e.pkg.TypesInfo.Defs[decl.Name].(*types.Func)
	results, calls := fn.Signature().Results(), e.code.calls[fn.FullName()]
	if results.Len() == 0 || len(calls) == 0 || !e.isPointedToBy(results.At(0).Type()) {
		return nil
	}
	if slices.ContainsFunc(calls, func(call node) bool { return !e.code.isDropped(call, map[ast.Node]bool{}) }) {
		return nil
	}
	return e.underlining(e.Node(), "allocating a result that no caller keeps",
		"Return the value itself, not a pointer to it, or have the caller pass in the value to fill.", allocators)
}

// isPointedToBy reports whether the result is a pointer to what escapes, and not to something that holds it.
func (e escape) isPointedToBy(result types.Type) bool {
	expr, ok := e.Node().(ast.Expr)
	pointer, isPointer := result.(*types.Pointer)
	if !ok || !isPointer {
		return false
	}
	t := e.pkg.TypesInfo.TypeOf(expr)
	if e.moved() != nil {
		return types.Identical(t, pointer.Elem())
	}
	return types.Identical(t, pointer)
}

// isDropped reports whether the pointer that n gives is only read through, compared, or lent to functions that do not keep it.
func (p *program) isDropped(n node, seen map[ast.Node]bool) bool {
	if seen[n.Node()] {
		return true
	}
	seen[n.Node()] = true
	if id := n.boundTo(); id != nil {
		return !slices.ContainsFunc(n.uses(id), func(use node) bool { return use.function() != n.function() || !p.isDropped(use, seen) })
	}
	switch parent := n.up().Node().(type) {
	case *ast.BinaryExpr, *ast.ExprStmt:
		return true
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, n.Node().(ast.Expr))
	case *ast.StarExpr:
		return !isAddressed(n.up())
	case *ast.SelectorExpr:
		if method := n.up().up().callee(); method != nil && n.up().up().Node().(*ast.CallExpr).Fun == parent {
			return p.staysOut(n.pkg.Fset, method.Signature().Recv())
		}
		return n.pkg.TypesInfo.Selections[parent].Kind() == types.FieldVal && !isAddressed(n.up())
	}
	call, i := n.argumentOf()
	if i < 0 || call.callee() == nil || i >= call.callee().Signature().Params().Len() {
		return false
	}
	return p.staysOut(n.pkg.Fset, call.callee().Signature().Params().At(i))
}

func isAddressed(n node) bool {
	unary, ok := n.up().Node().(*ast.UnaryExpr)
	return ok && unary.Op == token.AND
}

// staysOut reports whether the compiler has found that a parameter does not escape.
func (p *program) staysOut(fset *token.FileSet, param *types.Var) bool {
	if _, isPointer := param.Type().(*types.Pointer); !isPointer {
		return !types.IsInterface(param.Type())
	}
	at := fset.Position(param.Pos())
	return slices.ContainsFunc(p.decided.At(compiler.NoEscape, at.Filename, at.Line), func(d compiler.Decision) bool { return d.About == param.Name() })
}
