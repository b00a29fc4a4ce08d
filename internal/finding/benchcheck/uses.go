package benchcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/analysis"
)

// isUsed reports whether what is assigned to e may be read: by anything but "_ = e" or its own next value.
func (s *source) isUsed(e ast.Expr) bool {
	v := s.variable(e)
	if v == nil {
		return types.ExprString(e) != "_"
	}
	if v.Kind() != types.LocalVar {
		return true
	}
	return slices.ContainsFunc(s.Uses(v), func(id *ast.Ident) bool {
		left, _ := analysis.Sides(s.Parent(id))
		thrownAway := left != nil && allBlank(left)
		return !s.Assigned(id) && !thrownAway && !analysis.Within(id, s.Parent(e))
	})
}

// invariant reports whether n reads no variable that the loop declares or assigns to.
func (s *source) invariant(n ast.Node, loop ast.Stmt) bool {
	var repeated ast.Node = loop
	if !analysis.Within(n, loop) { // the loop is a helper's, and calls the function that holds n
		repeated = analysis.Body(s.Func(n))
	}
	varies := func(id *ast.Ident) bool {
		v := s.Var(id)
		if v == nil {
			return false
		}
		return analysis.DeclaredIn(v, repeated) && !analysis.DeclaredIn(v, n) ||
			slices.ContainsFunc(s.UsesIn(v, repeated), func(use *ast.Ident) bool { return s.Assigned(use) })
	}
	if stmt, ok := n.(ast.Stmt); ok {
		_, read := sides(stmt)
		return !slices.ContainsFunc(read, func(e ast.Expr) bool { return analysis.Any(e, varies) })
	}
	return !analysis.Any(n, varies)
}

// hasFixedNumbers reports whether call is of a plain function with a result,
// whose arguments are numbers or strings that the loop does not change.
func (s *source) hasFixedNumbers(call *ast.CallExpr, loop ast.Stmt) bool {
	fn := typeutil.StaticCallee(s.TypesInfo, call)
	if fn == nil || fn.Signature().Recv() != nil {
		return false
	}
	if fn.Signature().Results().Len() == 0 || len(call.Args) == 0 {
		return false
	}
	return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		fixed := s.IsConstant(arg) || analysis.Within(call, loop) && s.invariant(arg, loop)
		return !fixed || !analysis.Is[*types.Basic](s.Under(arg))
	})
}

// mayWrite reports whether e is a call that is handed a pointer, and so may be made for its effect.
func (s *source) mayWrite(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	isPointer := func(t types.Type) bool { _, ok := t.Underlying().(*types.Pointer); return ok }
	if fn := typeutil.StaticCallee(s.TypesInfo, call); fn != nil && fn.Signature().Recv() != nil && isPointer(fn.Signature().Recv().Type()) {
		return true
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isPointer(s.TypeOf(arg)) })
}

// callsLibrary reports whether n is a call to a builtin or into the standard library, from outside it.
func (s *source) callsLibrary(n ast.Node) bool {
	call, name := s.Call(n)
	return name != "" && (s.Callee(call) == nil || s.IsStandard(s.Callee(call).Pkg()))
}

// readsOuterN reports whether fn reads the N of a benchmark around it, which is always 1.
func (s *source) readsOuterN(fn *function) bool {
	return analysis.Any(fn.body, func(sel *ast.SelectorExpr) bool {
		v := s.variable(sel.X)
		return v != nil && s.isN(sel) && !analysis.DeclaredIn(v, s.Parent(fn.body))
	})
}

// lengthens reports whether stmt adds to a string that was declared before the loop.
func (s *source) lengthens(stmt, loop ast.Stmt) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ADD_ASSIGN {
		return false
	}
	v := s.variable(assign.Lhs[0])
	return v != nil && s.isCollection(assign.Lhs[0]) && !analysis.DeclaredIn(v, loop)
}
