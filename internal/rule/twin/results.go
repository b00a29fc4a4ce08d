package twin

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// candidates lists the local slices that the function returns, the last first, since special cases tend to come early.
func (fn *function) candidates() (vars []*types.Var) {
	for _, ret := range slices.Backward(fn.returns) {
		v := fn.result()
		if len(ret.Results) > 0 {
			v = fn.Var(untrimmed(startOf(fn.Pass, ret.Results[0])))
		}
		if analysis.IsLocal(v) && !slices.Contains(vars, v) {
			vars = append(vars, v)
		}
	}
	return vars
}

// untrimmed returns x for x[:n], and any other expression as it is.
func untrimmed(e ast.Expr) ast.Expr {
	cut, ok := e.(*ast.SliceExpr)
	if !ok || cut.Slice3 {
		return e
	}
	if cut.Low == nil && cut.High != nil {
		return ast.Unparen(cut.X)
	}
	return e
}

// read reports whether the function is an appender that builds its result in the given variable, which may be nil.
func (a *appender) read(built *types.Var) bool {
	a.built = built
	if len(a.Uses(a.result())) > 0 && built != a.result() {
		return false
	}
	for _, ret := range a.returns {
		if len(ret.Results) == 0 && built != a.result() {
			return false
		}
		if len(ret.Results) > 0 && !a.readResult(ret) {
			return false
		}
	}
	if built != nil && !a.readBuilt() {
		return false
	}
	return len(a.allocations) > 0 && !(a.shares && a.startsWithItself)
}

func (a *appender) readResult(ret *ast.ReturnStmt) bool {
	result := ast.Unparen(ret.Results[0])
	start := startOf(a.Pass, result)
	switch isBuilt := a.built != nil && a.Var(untrimmed(start)) == a.built; {
	case isBuilt && untrimmed(start) != start:
		trim := start.(*ast.SliceExpr)
		a.trims, a.cuts = append(a.trims, trim), true
		if !a.IsExactly(trim.High, types.Int) {
			return false
		}
	case isBuilt, a.addStart(start, ret):
	case analysis.Is[*types.Tuple](a.TypeOf(result)):
		return false
	default:
		a.addCopied(result, start)
	}
	if start != result && !a.shares {
		a.allocates(ret)
	}
	return true
}

// addCopied notes where a result that is no chain gets its memory, if that is the function's own.
func (a *appender) addCopied(result, start ast.Expr) {
	a.copied = append(a.copied, result)
	if cut, ok := start.(*ast.SliceExpr); ok {
		start = cut.X
	}
	v := a.Var(start)
	if v == nil || v.Kind() != types.LocalVar || a.UsageOfVar(v)&(analysis.Kept|analysis.OutOfSight) != 0 {
		a.shares = true
		return
	}
	// An array is new by itself, and a slice if every value that it gets is.
	values := a.Values(start, a.decl)
	isOwn := func(e ast.Expr) bool {
		base := startOf(a.Pass, e)
		return a.Var(untrimmed(base)) == v || isNew(a.Pass, base)
	}
	isArray := analysis.Is[*types.Array](v.Type().Underlying())
	init, _ := a.Init(v)
	declared := 0
	if init != nil {
		declared = 1
	}
	// Values leaves out a value that comes with others, and the element of a range.
	allInSight := len(values) == declared+len(a.Setters(v)) && (init != nil || a.StartsZero(v))
	if !isArray && (!allInSight || slices.ContainsFunc(values, func(e ast.Expr) bool { return !isOwn(e) })) {
		a.shares = true
		return
	}
	a.allocates(analysis.Enclosing[ast.Stmt](a, a.Def(v)))
	for _, e := range values {
		a.allocates(analysis.Enclosing[ast.Stmt](a, e))
	}
}
