package tinygoroutines

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// steady reports whether e has the same value whenever, during the loop, it is worked out.
func (s *spawn) steady(e ast.Expr, loop ast.Stmt) bool {
	if !s.Pure(e) {
		return false
	}
	if slices.ContainsFunc(s.Free(e), func(v *types.Var) bool {
		return v != s.group && !analysis.DeclaredIn(v, loop) && s.SetBetween(v, loop.Pos(), loop.End()) && !s.onlyElementsSet(v, loop)
	}) {
		return false
	}
	return s.Settled(e) || !slices.ContainsFunc(s.body(), func(stmt ast.Stmt) bool { return s.mayChange(stmt, e) })
}

// onlyElementsSet reports whether v is an array that the loop only indexes.
func (s *spawn) onlyElementsSet(v *types.Var, loop ast.Stmt) bool {
	return analysis.Is[*types.Array](v.Type()) && analysis.Is[*ast.RangeStmt](loop) && s.Var(loop.(*ast.RangeStmt).X) == v
}

// mayChange is MayAffect, for code that is known only to compute. The length of
// a slice, and the address of an element, change only with the slice itself.
func (s *spawn) mayChange(stmt ast.Stmt, e ast.Expr) bool {
	if of := s.Measured(e); analysis.Is[*types.Slice](s.Under(of)) {
		return s.mayChange(stmt, of)
	}
	if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND {
		if element, ok := address.X.(*ast.IndexExpr); ok {
			return s.mayChange(stmt, element.X) || s.mayChange(stmt, element.Index)
		}
		return s.Var(address.X) == nil
	}
	return !s.Settled(e) && !analysis.Is[*types.Array](s.Under(e)) && s.MayAffect(stmt, e)
}

// reviewElements lowers the grade if a goroutine may set an element that the loop had read for another by then.
func (s *spawn) reviewElements(d *rule.Draft, loop *ast.RangeStmt) {
	for _, stmt := range s.body() {
		if analysis.Any(stmt, func(e ast.Expr) bool {
			if element, ok := e.(*ast.IndexExpr); ok && s.Same(element.X, loop.X) && s.Text(element.Index) == s.Text(loop.Key) {
				return false
			}
			if element, ok := e.(*ast.IndexExpr); ok && s.Called(s.Source(element.X)) == "make" && !s.Mentions(s.Source(loop.X), s.Var(element.X)) &&
				s.Source(element.X) != s.Source(loop.X) {
				return false
			}
			return (s.Assigned(e) || analysis.Is[*ast.CallExpr](e)) && s.MayChange(e, s.TypeOf(loop.Value))
		}) {
			d.Review("the elements of %s are now read later; check that no goroutine sets one that belongs to another", s.Text(loop.X))
		}
	}
}

// onlySpawns reports whether a block does nothing but work out values, skip
// turns and start the goroutine, so that it can run later and elsewhere.
func (s *spawn) onlySpawns(block *ast.BlockStmt, loop ast.Stmt) bool {
	steady := func(exprs ...ast.Expr) bool {
		return !slices.ContainsFunc(exprs, func(e ast.Expr) bool { return e != nil && !s.steady(e, loop) })
	}
	return !slices.ContainsFunc(block.List, func(stmt ast.Stmt) bool {
		if s.sem != nil && stmt == s.sem.acquire {
			return false
		}
		if stmt == s.stmt {
			return s.call != nil && !steady(append([]ast.Expr{analysis.Operand(s.call, analysis.Receiver)}, s.call.Args...)...)
		}
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			return stmt.Tok != token.DEFINE || !steady(stmt.Rhs...)
		case *ast.BranchStmt:
			return stmt.Tok != token.CONTINUE || stmt.Label != nil
		case *ast.IfStmt:
			return stmt.Init != nil || stmt.Else != nil || !steady(stmt.Cond) || !s.onlySpawns(stmt.Body, loop)
		case *ast.RangeStmt:
			return stmt.Tok == token.ASSIGN || !steady(stmt.X) || !s.Computes(&ast.RangeStmt{X: stmt.X, Body: &ast.BlockStmt{}}) || !s.onlySpawns(stmt.Body, loop)
		case *ast.ForStmt:
			return stmt.Init == nil || !steady(stmt.Cond) || !s.countsItself(stmt, loop) || !s.onlySpawns(stmt.Body, loop)
		}
		return stmt != s.add
	})
}

// countsItself reports whether an inner loop's clauses set only its own variables.
func (s *spawn) countsItself(inner *ast.ForStmt, loop ast.Stmt) bool {
	init, ok := inner.Init.(*ast.AssignStmt)
	if !ok || inner.Post == nil {
		return false
	}
	reachesOut := func(e ast.Expr) bool {
		v := s.Var(e)
		isOwn := v != nil && analysis.DeclaredIn(v, init)
		return analysis.Is[*ast.CallExpr](e) || s.Assigned(e) && !isOwn
	}
	return s.onlySpawns(&ast.BlockStmt{List: []ast.Stmt{init}}, loop) && s.Computes(inner.Post) && !analysis.Any(inner.Post, reachesOut)
}

// mayPanicEarly reports whether the loop's body could panic outside the goroutine.
func (s *spawn) mayPanicEarly(loop ast.Stmt) (risky bool) {
	ast.Inspect(analysis.Body(loop), func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		switch {
		case n == s.add || n == s.stmt && s.call == nil:
			return false
		case ok && s.call != nil && e == ast.Expr(s.call):
			risky = risky || slices.ContainsFunc(s.call.Args, s.MayPanic)
		case ok:
			risky = risky || s.MayPanic(e)
		}
		return !ok
	})
	return risky
}
