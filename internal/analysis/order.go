package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Quiet reports whether running n changes nothing that other code could see.
func (p *Package) Quiet(n ast.Node) bool { return p.Effects(n)&^(ReadsGlobals|Varies) == 0 }

// Captured reports whether a function literal uses v from outside itself.
func (p *Package) Captured(v *types.Var) bool {
	return Cached(p, "captured", v, func() bool {
		return slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return p.captures(id, v) })
	})
}

func (p *Package) captures(id *ast.Ident, v *types.Var) bool {
	lit := Enclosing[*ast.FuncLit](p, id)
	return lit != nil && !DeclaredIn(v, lit)
}

// Private reports whether v is local, and is only ever set by plain assignments
// of its own function. No call can then change it.
func (p *Package) Private(v *types.Var) bool {
	return v != nil && !Global(v) && Cached(p, "private", v, func() bool {
		return !slices.ContainsFunc(p.Setters(v), func(id *ast.Ident) bool { return p.captures(id, v) || !p.assignsPart(id) })
	})
}

func (p *Package) assignsPart(e ast.Expr) bool {
	switch outer := p.Parent(e).(type) {
	case *ast.SelectorExpr:
		return p.assignsPart(outer)
	case *ast.IndexExpr:
		return p.assignsPart(outer)
	}
	return p.Assigned(e)
}

// Settled reports whether e is quiet and no call can change its value.
func (p *Package) Settled(e ast.Expr) bool {
	switch tv := p.TypesInfo.Types[e]; {
	case tv.Value != nil, tv.IsType(), tv.IsNil(), tv.IsBuiltin():
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, isVar := p.TypesInfo.ObjectOf(e).(*types.Var)
		return !isVar || v.IsField() || p.Private(v)
	case *ast.SelectorExpr:
		if sel := p.TypesInfo.Selections[e]; sel != nil {
			return !sel.Indirect() && p.Settled(e.X)
		}
		return p.Settled(e.Sel)
	case *ast.BinaryExpr:
		return p.Settled(e.X) && p.Settled(e.Y)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && p.Settled(e.X)
	case *ast.CallExpr:
		return p.settledCall(e)
	}
	return false
}

func (p *Package) settledCall(call *ast.CallExpr) bool {
	if p.Effects(call) != 0 || !p.Settled(call.Fun) {
		return false
	}
	// What a call reads through a pointer, a slice or a map can change, and so can the variables of a closure.
	switch fn := p.Callee(call); {
	case fn == nil && p.Builtin(call) == "" && p.Converted(call) == nil:
		return false
	case fn != nil && fn.Signature().Recv() != nil && Shares(fn.Signature().Recv().Type()):
		return false
	}
	if of := p.Measured(call); of != nil && !Is[*types.Map](p.Under(of)) && !Is[*types.Chan](p.Under(of)) {
		return p.Settled(of) // a length is part of the value itself
	}
	return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !p.Settled(arg) || Shares(p.TypeOf(arg)) })
}

// Unchanged reports whether e is Settled, and none of its variables is set between two positions.
func (p *Package) Unchanged(e ast.Expr, from, to token.Pos) bool {
	return p.Settled(e) && !p.SetsAny(e, from, to)
}

// SetBetween reports whether the source between two positions sets v or takes its address.
func (p *Package) SetBetween(v *types.Var, from, to token.Pos) bool {
	return len(Between(p.Setters(v), Span{from, to})) > 0
}

// SetsAny reports whether the source between two positions sets a local variable that n mentions.
func (p *Package) SetsAny(n ast.Node, from, to token.Pos) bool {
	return slices.ContainsFunc(p.Free(n), func(v *types.Var) bool { return p.SetBetween(v, from, to) })
}

// OrderFree reports whether operands keep their values however the compiler
// orders their reads among their calls. The language orders only the calls, and
// no compiler reads an operand before a call that is written to its left.
func (p *Package) OrderFree(operands []ast.Expr) bool {
	for _, actor := range operands {
		if p.Quiet(actor) {
			continue
		}
		for _, e := range operands {
			call, _ := p.Call(e)
			ordered := call != nil && p.Converted(e) == nil && p.Builtin(call) == ""
			if e.Pos() < actor.Pos() && !ordered && p.MayAffect(actor, e) {
				return false
			}
		}
	}
	return true
}

// Overtaken reports whether a later call in the statement of call may change one
// of its operands. That would show if call gave way to plain reads of them, since
// the language orders only calls.
func (p *Package) Overtaken(call ast.Expr, operands ...ast.Expr) bool {
	for n := ast.Node(call); Is[ast.Expr](n); n = p.Parent(n) {
		if logic, ok := p.Parent(n).(*ast.BinaryExpr); ok && (logic.Op == token.LAND || logic.Op == token.LOR) {
			return false
		}
		for c := range p.Cursor(p.Parent(n)).Children() {
			later, ok := c.Node().(ast.Expr)
			if !ok || later.Pos() <= call.Pos() {
				continue
			}
			acts := !Is[*ast.FuncLit](later) && !p.Quiet(later) && !p.Assigned(later)
			if acts && slices.ContainsFunc(operands, func(e ast.Expr) bool { return p.MayAffect(later, e) }) {
				return true
			}
		}
	}
	return false
}

// MayPanic reports whether evaluating e could panic.
func (p *Package) MayPanic(e ast.Expr) bool {
	risky := false
	ast.Inspect(e, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && (p.IsConstant(e) || p.TypesInfo.Types[e].IsType()) {
			return false
		}
		risky = risky || p.panicsItself(n)
		return !risky && !Is[*ast.FuncLit](n)
	})
	return risky
}

func (p *Package) panicsItself(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.StarExpr, *ast.SliceExpr, *ast.TypeAssertExpr:
		return true
	case *ast.IndexExpr:
		if m, ok := p.Under(n.X).(*types.Map); ok {
			return HoldsInterface(m.Key())
		}
		return !p.inRange(n)
	case *ast.SelectorExpr:
		sel := p.TypesInfo.Selections[n]
		return sel != nil && sel.Indirect()
	case *ast.BinaryExpr:
		switch n.Op {
		case token.QUO, token.REM, token.SHL, token.SHR:
			return p.IsBasic(n, types.IsInteger) && !p.IsConstant(n.Y)
		case token.EQL, token.NEQ:
			return !Is[*types.Basic](p.Under(n.X)) && !p.IsNil(n.Y)
		}
	case *ast.CallExpr:
		if from := p.Converted(n); from != nil {
			return Is[*types.Slice](p.Under(from)) && !p.IsBasic(n, types.IsString) && !Is[*types.Slice](p.Under(n))
		}
		return !p.CallIs(n, NeverPanics) && !slices.Contains([]string{"len", "cap", "min", "max"}, p.Builtin(n))
	}
	return false
}

// Total reports whether fn is one of the package's functions that gives a result
// for every argument, and depends on nothing else.
func (p *Package) Total(fn *types.Func) bool {
	decl := p.Decl(fn)
	if decl == nil || p.EffectsOf(fn) != 0 {
		return false
	}
	return !AnyIn(p, "not total", decl.Body, func(n ast.Node) bool {
		if step, ok := n.(*ast.AssignStmt); ok { // x /= y and x <<= y can panic
			return !slices.Contains([]token.Token{token.ASSIGN, token.DEFINE, token.ADD_ASSIGN}, step.Tok)
		}
		if element, ok := n.(*ast.IndexExpr); ok && p.Assigned(element) {
			return true // the map may be nil
		}
		return p.panicsItself(n) && p.Called(n) != "fmt.Sprintf"
	})
}

// inRange recognises x[i] in a loop that counts i through x, and sets neither.
func (p *Package) inRange(e *ast.IndexExpr) bool {
	i := p.Var(e.Index)
	if i == nil || p.Def(i) == nil || !p.Private(i) {
		return false
	}
	loop, _ := p.Parent(p.Def(i)).(ast.Stmt)
	if Body(loop) == nil {
		loop, _ = p.Parent(loop).(ast.Stmt)
	}
	over, index := p.Walks(loop)
	if index != i || !p.Same(over, e.X) {
		return false
	}
	return Within(e, Body(loop)) && p.Func(e) == p.Func(loop) && p.Unchanged(over, loop.Pos(), loop.End())
}

// LaterCalls lists the calls that start after e in its statement, and in the cases of a switch on it.
func (p *Package) LaterCalls(e ast.Expr) (calls []*ast.CallExpr) {
	stmt := Enclosing[ast.Stmt](p, e)
	for call := range Inside[*ast.CallExpr](stmt) {
		owner := Enclosing[ast.Stmt](p, call)
		isCase := Is[*ast.CaseClause](owner) && p.Parent(p.Parent(owner)) == stmt
		if call.Pos() >= e.End() && (owner == stmt || isCase) {
			calls = append(calls, call)
		}
	}
	return calls
}
