package benchcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// inBlock reports whether stmt stands by itself, not in the head of an if, a for or a switch.
func (s *source) inBlock(stmt ast.Stmt) bool {
	_, ok := s.cursor(stmt).Parent().Node().(*ast.BlockStmt)
	return ok
}

// isUsed reports whether what is assigned to e may be read: by anything but "_ = e" or its own next value.
func (s *source) isUsed(e ast.Expr) bool {
	v := s.variable(e)
	if v == nil {
		return types.ExprString(e) != "_"
	}
	if v.Kind() != types.LocalVar {
		return true
	}
	for decl := range s.cursor(e).Enclosing((*ast.FuncDecl)(nil)) {
		for c := range decl.Preorder((*ast.Ident)(nil)) {
			if id := c.Node().(*ast.Ident); s.info.Uses[id] == v && !s.onlyFeeds(c.Parent().Node(), id, e) {
				return true
			}
		}
	}
	return false
}

// onlyFeeds reports whether id, whose parent is given, is assigned to, is thrown away, or is in the statement that sets target.
func (s *source) onlyFeeds(parent ast.Node, id *ast.Ident, target ast.Expr) bool {
	if assign, ok := parent.(*ast.AssignStmt); ok && (slices.Contains(assign.Lhs, ast.Expr(id)) || allBlank(assign.Lhs)) {
		return true
	}
	return analysis.Within(id, s.cursor(target).Parent().Node())
}

// uses reports whether n mentions the variable that e names.
func (s *source) uses(n ast.Node, e ast.Expr) bool {
	v := s.variable(e)
	for c := range s.cursor(n).Preorder((*ast.Ident)(nil)) {
		if v != nil && s.info.Uses[c.Node().(*ast.Ident)] == v {
			return true
		}
	}
	return false
}

// invariant reports whether n reads no variable that the loop declares or assigns to.
func (s *source) invariant(n ast.Node, loop ast.Stmt) bool {
	reads := []ast.Node{n}
	if stmt, ok := n.(ast.Stmt); ok {
		_, rhs := sides(stmt)
		reads = reads[:0]
		for _, e := range rhs {
			reads = append(reads, e)
		}
	}
	repeated := s.cursor(loop)
	if !analysis.Within(n, loop) { // the loop is a helper's, and calls the function that holds n
		for repeated = range s.cursor(n).Enclosing((*ast.FuncLit)(nil), (*ast.FuncDecl)(nil)) {
			break
		}
	}
	for c := range repeated.Preorder((*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil), (*ast.DeclStmt)(nil), (*ast.RangeStmt)(nil)) {
		set, _ := sides(c.Node().(ast.Stmt))
		if r, ok := c.Node().(*ast.RangeStmt); ok {
			set = []ast.Expr{r.Key, r.Value}
		}
		for _, e := range set {
			if slices.ContainsFunc(reads, func(read ast.Node) bool { return s.uses(read, e) }) {
				return false
			}
		}
	}
	return true
}

// hasFixedNumbers reports whether call is of a plain function with a result,
// whose arguments are numbers or strings that the loop does not change.
func (s *source) hasFixedNumbers(call *ast.CallExpr, loop ast.Stmt) bool {
	fn := typeutil.StaticCallee(s.info, call)
	if fn == nil || fn.Signature().Recv() != nil || fn.Signature().Results().Len() == 0 || len(call.Args) == 0 {
		return false
	}
	return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		_, isBasic := s.info.TypeOf(arg).Underlying().(*types.Basic)
		return !isBasic || s.info.Types[arg].Value == nil && !(analysis.Within(call, loop) && s.invariant(arg, loop))
	})
}

// mayWrite reports whether e is a call that is handed a pointer, and so may be made for its effect.
func (s *source) mayWrite(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	isPointer := func(t types.Type) bool { _, ok := t.Underlying().(*types.Pointer); return ok }
	if fn := typeutil.StaticCallee(s.info, call); fn != nil && fn.Signature().Recv() != nil && isPointer(fn.Signature().Recv().Type()) {
		return true
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isPointer(s.info.TypeOf(arg)) })
}

// callsLibrary reports whether n is a call to a builtin or into the standard library, from outside it.
func (s *source) callsLibrary(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return false
	}
	callee := typeutil.Callee(s.info, call)
	return callee != nil && s.funcs[callee] == nil && (callee.Pkg() == nil || profile.IsStandard(callee.Pkg().Path()))
}

// readsOuterN reports whether fn reads the N of a benchmark around it, which is always 1.
func (s *source) readsOuterN(fn *function) bool {
	for c := range s.cursor(fn.body).Preorder((*ast.SelectorExpr)(nil)) {
		sel := c.Node().(*ast.SelectorExpr)
		if v := s.variable(sel.X); v != nil && s.isN(sel) && (v.Pos() < fn.typ.Pos() || v.Pos() > fn.body.End()) {
			return true
		}
	}
	return false
}

// exits reports whether a loop's body has a return or a break of its own.
func exits(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			return false
		case *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			found = found || n.Tok == token.BREAK
		}
		return true
	})
	return found
}

// lengthens reports whether stmt adds to a string that was declared before the loop.
func (s *source) lengthens(stmt, loop ast.Stmt) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ADD_ASSIGN {
		return false
	}
	v := s.variable(assign.Lhs[0])
	return v != nil && isCollection(v.Type()) && (v.Pos() < loop.Pos() || v.Pos() > loop.End())
}
