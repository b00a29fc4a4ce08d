package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// AlwaysReturns reports whether running n comes to an end without a panic, whatever
// its inputs. Such code may run where it did not before. It follows calls, and takes
// the nodes in sure to be known not to panic themselves.
func (p *Package) AlwaysReturns(n ast.Node, sure ...ast.Expr) bool {
	returns := true
	ast.Inspect(n, func(n ast.Node) bool {
		e, isExpr := n.(ast.Expr)
		if isExpr && (p.IsConstant(e) || p.TypesInfo.Types[e].IsType()) {
			return false
		}
		if !isExpr || !slices.Contains(sure, e) {
			returns = returns && !p.mayNotReturn(n)
		}
		return returns
	})
	return returns
}

func (p *Package) mayNotReturn(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
		return true
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	case *ast.BranchStmt:
		return n.Tok == token.GOTO
	case *ast.ForStmt:
		c := p.CounterOf(n)
		return !c.CountsUp() || p.SetBetween(c.Var, n.Body.Pos(), n.End()) || !p.Unchanged(c.To, n.Pos(), n.End())
	case *ast.RangeStmt:
		switch p.Under(n.X).(type) {
		case *types.Basic, *types.Slice, *types.Array, *types.Map:
			return false
		}
		return !p.CallIs(n.X, NeverPanics)
	case *ast.AssignStmt:
		divides := slices.Contains([]token.Token{token.QUO_ASSIGN, token.REM_ASSIGN, token.SHL_ASSIGN, token.SHR_ASSIGN}, n.Tok)
		return divides && !p.IsConstant(n.Rhs[0])
	case *ast.IndexExpr:
		if Is[*types.Map](p.Under(n.X)) && p.Assigned(n) && !p.madeHere(n.X) {
			return true // the map may be nil
		}
		return p.panicsItself(n) && !p.walksText(n)
	case *ast.CallExpr:
		return !p.callReturns(n)
	}
	return p.panicsItself(n)
}

// madeHere reports whether e is a variable that only ever holds what a make or a literal gave it.
func (p *Package) madeHere(e ast.Expr) bool {
	source := p.Source(e)
	return p.Called(source) == "make" || Is[*ast.CompositeLit](source)
}

// walksText recognises s[i] in a loop that counts i from 0 to len(s).
func (p *Package) walksText(e *ast.IndexExpr) bool {
	for loop := p.Loop(e); loop != nil; loop = p.Loop(loop) {
		if c := p.CounterOf(loop); c.CountsUp() && c.Var == p.Var(e.Index) {
			whole := p.HasValue(c.From, "0") && p.Same(p.Measured(c.To), e.X)
			return whole && Within(e, Body(loop)) && !p.mayNotReturn(loop)
		}
	}
	return false
}

func (p *Package) callReturns(call *ast.CallExpr) bool {
	isSize := func(e ast.Expr) bool { return p.IsConstant(e) || p.Measured(e) != nil }
	switch name := p.Called(call); {
	case name == "append", name == "copy", name == "new":
		return true
	case name == "make":
		// A length may exceed the capacity, unless there is just one of them.
		sizes := call.Args[1:]
		if len(sizes) == 2 && p.HasValue(sizes[0], "0") {
			sizes = sizes[1:]
		}
		return len(sizes) == 0 || len(sizes) == 1 && isSize(sizes[0])
	case strings.HasPrefix(name, "strings.Builder."):
		v := p.Var(Operand(call, Receiver))
		own := IsLocal(v) && p.StartsZero(v) && Is[*types.Struct](v.Type().Underlying())
		return own && (name != "strings.Builder.Grow" || isSize(call.Args[0]))
	case name == "strings.Map", name == "strings.FieldsFunc", name == "strings.TrimFunc", name == "strings.IndexFunc":
		return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			named := isA[*types.Signature](p.TypeOf(arg)) && !Is[*ast.FuncLit](arg)
			return named && !p.funcReturns(p.Callee(&ast.CallExpr{Fun: arg}))
		})
	}
	if lit, ok := p.CodeOf(call).(*ast.FuncLit); ok {
		return Cached(p, "always returns", lit, func() bool { return p.AlwaysReturns(lit.Body) })
	}
	return !p.panicsItself(call) || p.funcReturns(p.Callee(call))
}

func (p *Package) funcReturns(fn *types.Func) bool {
	if fn == nil {
		return false
	}
	if decl := p.Decl(fn); decl != nil {
		// A function that calls itself may never stop, and gets Cached's false.
		return Cached(p, "always returns", fn, func() bool { return p.AlwaysReturns(decl.Body) })
	}
	if s := p.imported(fn); s != nil {
		return s.AlwaysReturns
	}
	return Standard(fn).Is(NeverPanics)
}
