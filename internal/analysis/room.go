package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// MayPassLength reports whether a slice expression may reach into the spare room of its operand.
func (p *Package) MayPassLength(cut *ast.SliceExpr) bool {
	if !Is[*types.Slice](p.Under(cut.X)) {
		return false
	}
	return !p.withinLength(cut.High, cut) || !p.withinLength(cut.Max, cut)
}

// withinLength reports whether a bound of a cut is missing, 0, the length, less than that, or tested against that.
func (p *Package) withinLength(bound ast.Expr, cut *ast.SliceExpr) bool {
	if bound == nil || p.HasValue(bound, "0") {
		return true
	}
	source := p.Source(bound)
	if p.Same(p.Measured(source), cut.X) {
		return p.staysUntil(cut.X, source, cut)
	}
	if less, ok := source.(*ast.BinaryExpr); ok && less.Op == token.SUB {
		n, known := p.IntValue(less.Y)
		return known && n >= 0 && p.withinLength(less.X, cut)
	}
	check := Enclosing[*ast.IfStmt](p, bound)
	if check == nil || !Within(bound, check.Body) || !p.Settled(bound) {
		return false
	}
	return slices.ContainsFunc(Conjuncts(check.Cond), func(e ast.Expr) bool {
		test, ok := e.(*ast.BinaryExpr)
		if !ok || test.Op != token.GTR && test.Op != token.GEQ {
			return false
		}
		return p.Same(p.Measured(test.X), cut.X) && p.Same(test.Y, bound) && p.staysUntil(test, test, cut)
	})
}

// staysUntil reports whether no local variable of e is set on the way from one node to a later one.
func (p *Package) staysUntil(e ast.Expr, from, to ast.Node) bool {
	if Within(from, to) {
		return true
	}
	if fn := p.Func(to); fn != nil && p.HasGoto(fn) {
		return !p.SetsAny(e, from.End(), fn.End())
	}
	if loop := p.OutermostLoop(to, from.Pos()); loop != nil {
		return !p.SetsAny(e, from.End(), loop.End())
	}
	// An assignment sets its left side only after it has read the right.
	if stmt, ok := Enclosing[ast.Stmt](p, to).(*ast.AssignStmt); ok {
		to = stmt
	}
	return !p.SetsAny(e, from.End(), max(to.Pos(), from.End()))
}

// Conjuncts lists the operands of a && b && c, and any other expression alone.
func Conjuncts(e ast.Expr) []ast.Expr {
	if both, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && both.Op == token.LAND {
		return append(Conjuncts(both.X), Conjuncts(both.Y)...)
	}
	return []ast.Expr{ast.Unparen(e)}
}

// IgnoresRoom reports whether the new slice that e makes stays in its function, under one
// name at most, and nothing there can tell how much spare room it has.
func (p *Package) IgnoresRoom(e ast.Expr) bool {
	targets := p.Targets(e)
	if targets == nil {
		return p.onlyElements(e, nil)
	}
	v := p.Var(targets[0])
	if v == nil || v.Kind() != types.LocalVar || !Is[*types.Slice](v.Type().Underlying()) {
		return false
	}
	if !p.Private(v) || p.Captured(v) || p.Func(e) != p.Func(p.Def(v)) {
		return false
	}
	return Cached(p, "ignores its room", v, func() bool {
		return !slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return !p.Assigned(id) && !p.onlyElements(id, v) })
	})
}

// onlyElements reports whether the code around e uses only its elements and its length, or gives it back to v.
func (p *Package) onlyElements(e ast.Expr, v *types.Var) bool {
	if stmt, ok := p.Parent(e).(*ast.AssignStmt); ok {
		return v != nil && len(stmt.Lhs) == 1 && p.Var(stmt.Lhs[0]) == v
	}
	switch outer := p.Parent(e).(type) {
	case *ast.IndexExpr:
		return p.Assigned(outer) || !p.Sets(outer)
	case *ast.BinaryExpr:
		return true // compared with nil
	case *ast.RangeStmt:
		// The loop goes on with the old array, which an append may or may not leave.
		return v == nil || !p.SetBetween(v, outer.Body.Pos(), outer.End())
	case *ast.SliceExpr:
		// A part has the room of the whole.
		isLast := outer.High == nil || !Is[*ast.SliceExpr](p.Parent(outer))
		return isLast && !p.MayPassLength(outer) && p.onlyElements(outer, v)
	case *ast.CallExpr:
		return p.takesElements(outer, e, v)
	}
	return false
}

// takesElements is onlyElements for an argument of a call.
func (p *Package) takesElements(call *ast.CallExpr, e ast.Expr, v *types.Var) bool {
	if Is[*ast.DeferStmt](p.Parent(call)) || Is[*ast.GoStmt](p.Parent(call)) {
		return false
	}
	isFirst := len(call.Args) > 0 && ast.Unparen(call.Args[0]) == e
	switch name := p.Called(call); {
	case name == "len", name == "copy", name == "strings.Join", name == "sort.Strings", name == "slices.Sort", name == "slices.Contains":
		return true
	case p.Converted(call) != nil:
		return p.IsBasic(call, types.IsString)
	case name == "append" && !isFirst:
		return call.Ellipsis.IsValid()
	case isFirst && p.Appends(call):
		// Any other use of the result would have two slices that may or may not share an array.
		chained, _ := p.Call(p.Parent(call))
		goesOn := chained != nil && p.Appends(chained) && ast.Unparen(chained.Args[0]) == call
		if goesOn && v != nil && p.Mentions(Span{call.End(), chained.End()}, v) {
			return false // this append overwrites what the next one reads, but only where there is room
		}
		return (goesOn || Is[*ast.AssignStmt](p.Parent(call))) && p.onlyElements(call, v)
	}
	return false
}

// Appends reports whether a call is one of append, or of a function such as strconv.AppendInt.
func (p *Package) Appends(call *ast.CallExpr) bool {
	name := p.Called(call)
	return name == "append" || name == "unicode/utf8.AppendRune" || strings.HasPrefix(name, "strconv.Append")
}
