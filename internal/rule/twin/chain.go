package twin

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// startOf returns the start of a chain.
func startOf(p *rule.Pass, e ast.Expr) ast.Expr {
	for baseOf(p, e) != nil {
		e = baseOf(p, e)
	}
	return ast.Unparen(e)
}

// wholeChain returns the longest chain that starts with e.
func wholeChain(p *rule.Pass, e ast.Expr) ast.Expr {
	for {
		outer, ok := p.Parent(e).(ast.Expr)
		if !ok || baseOf(p, outer) != e {
			return e
		}
		e = outer
	}
}

// baseOf returns x if e only adds to the end of the slice x, or drops from there, and otherwise nil.
func baseOf(p *rule.Pass, e ast.Expr) ast.Expr {
	if cut, ok := ast.Unparen(e).(*ast.SliceExpr); ok && dropsLast(p, cut) {
		return ast.Unparen(cut.X)
	}
	call, name := p.Call(e)
	if call == nil || len(call.Args) == 0 {
		return nil
	}
	fn := p.Callee(call)
	inLibrary := fn != nil && p.IsStandard(fn.Pkg()) && strings.HasPrefix(fn.Name(), "Append")
	isAppend := name == "append" || inLibrary && analysis.Is[*types.Slice](p.Under(call))
	if isAppend || onlyAppends(p, call) {
		return ast.Unparen(call.Args[0])
	}
	return nil
}

// dropsLast recognises x[:len(x)-1].
func dropsLast(p *rule.Pass, cut *ast.SliceExpr) bool {
	less, ok := cut.High.(*ast.BinaryExpr)
	if !ok || less.Op != token.SUB {
		return false
	}
	if cut.Low != nil || cut.Slice3 {
		return false
	}
	n, _ := p.IntValue(less.Y)
	return n > 0 && p.Var(cut.X) != nil && p.Same(p.Measured(less.X), cut.X)
}

// onlyAppends reports whether call is of a function of the module that returns its first argument with more appended, and never looks at it.
func onlyAppends(p *rule.Pass, call *ast.CallExpr) bool {
	home, decl := p.HomeOfCall(call)
	if decl == nil || !isDirect(p, call) || !analysis.Is[*types.Slice](p.Under(call)) {
		return false
	}
	return analysis.Cached(home.Package, "only appends", decl, func() bool {
		fn := functionOf(home, decl, "")
		if fn == nil || !types.Identical(fn.obj.Signature().Params().At(0).Type(), fn.result().Type()) {
			return false
		}
		dst := fn.obj.Signature().Params().At(0)
		extends := func(e ast.Expr) bool { return e != nil && home.Var(startOf(home, e)) == dst }
		chains := 0
		for _, ret := range fn.returns {
			if len(ret.Results) == 0 || !extends(ret.Results[0]) {
				return false
			}
			chains++
		}
		for _, id := range home.Setters(dst) {
			if !extends(home.AssignedValue(id)) || home.Captured(dst) {
				return false
			}
			chains += 2
		}
		return chains == len(home.Uses(dst))
	})
}
