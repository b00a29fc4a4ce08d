package bound

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// smallBytes is what a constant may set aside in vain without doing harm.
const smallBytes = 1 << 10

// review lowers the grade if the estimate may take far more memory than the loop would have.
func (e *Estimate) review(total term, elemSize int64) {
	x := e.x
	if total.known {
		x.d.GrowsFrame(x.top, total.value*elemSize) // a constant size may stay on the stack
		e.Small = total.value*elemSize <= smallBytes
	}
	switch {
	case e.Small, x.capped:
	case e.Filtered() || x.sparse || x.stopsEarly(x.top):
		x.d.Review("room is set aside for all that the loop might add, and stays; check that it adds most of that")
	case total.bytes == 0 && x.mayFail():
		x.d.Review("room is set aside on the word of a number, before the loop has got that far; check that no untrusted input gives the number")
	case x.Exits(analysis.Body(x.top), x.top)&analysis.Returns != 0 && x.Recursive(x.top):
		x.d.Review("each level of the recursion sets aside room for all of its input; check that no untrusted input nests deeply")
	}
}

// Brief reports whether e is a local variable whose memory is gone when its function
// returns, and of which few exist at a time.
func Brief(p *rule.Pass, e ast.Expr) bool {
	v := p.Var(e)
	return v != nil && p.EndsWithBlock(v) && !p.Recursive(e)
}

// stopsEarly reports whether a loop may end before its bound, other than with an error.
func (x *estimator) stopsEarly(loop ast.Stmt) bool {
	if x.Exits(analysis.Body(loop), loop)&(analysis.Breaks|analysis.Jumps) != 0 {
		return true
	}
	if slices.ContainsFunc(x.headerSetters(loop), func(id *ast.Ident) bool { return !x.savesFewRounds(id, loop) }) {
		return true
	}
	return analysis.AnyIn(x.Package, "returns early", loop, func(ret *ast.ReturnStmt) bool {
		// Whatever it returns, a failure that is checked ends the loop no more often than an error does.
		fails := x.ReturnsError(ret) || x.Failing(analysis.Enclosing[*ast.IfStmt](x, ret)) != nil
		return x.Func(ret) == x.Func(loop) && !fails
	})
}

// headerSetters lists the places where a counted loop's body sets its counter, or a variable of its bound.
func (x *estimator) headerSetters(loop ast.Stmt) (ids []*ast.Ident) {
	c := x.CounterOf(loop)
	if c.Var == nil {
		return nil
	}
	for _, v := range slices.Concat(x.Free(c.To), []*types.Var{c.Var}) {
		ids = append(ids, analysis.Between(x.Setters(v), analysis.Body(loop))...)
	}
	return ids
}

// savesFewRounds reports whether setting id only lengthens a queue, or skips a few elements, as after an escape.
func (x *estimator) savesFewRounds(id *ast.Ident, loop ast.Stmt) bool {
	const few = 8
	switch stmt := x.Parent(id).(type) {
	case *ast.IncDecStmt:
		return x.Loop(stmt) == loop
	case *ast.AssignStmt:
		if step, known := x.IntValue(stmt.Rhs[0]); known && stmt.Tok == token.ADD_ASSIGN {
			return step <= few && x.Loop(stmt) == loop
		}
		return x.Same(x.AppendBase(stmt.Rhs[0]), id)
	}
	return false
}

// mayFail reports whether a round may return, panic on short data, or wait for more.
func (x *estimator) mayFail() bool {
	return analysis.AnyIn(x.Package, "may fail", analysis.Body(x.top), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.IndexExpr, *ast.SliceExpr:
			return x.MayPanic(n.(ast.Expr))
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.CallExpr:
			if x.Converted(n) != nil || x.Builtin(n) != "" {
				return x.Builtin(n) == "panic"
			}
			return !x.Computes(n) || !x.CallIs(n, analysis.Computes) && !x.Total(x.Callee(n))
		}
		return false
	})
}

// Always reports whether each round of a loop that does not return runs one of the adds.
func Always(p *rule.Pass, loop ast.Stmt, adds []Add) bool {
	return (&estimator{Pass: p, adds: adds}).always(loop)
}
