package rule

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Spliced returns the text of n with some of the nodes in it replaced. A node
// inside a replaced one is passed over.
func (p *Pass) Spliced(n ast.Node, swaps map[ast.Node]string) string {
	nodes := slices.SortedFunc(maps.Keys(swaps), func(a, b ast.Node) int { return cmp.Or(int(a.Pos()-b.Pos()), int(b.End()-a.End())) })
	var text strings.Builder
	done := n.Pos()
	for _, node := range nodes {
		if node.Pos() >= done && node.End() <= n.End() {
			text.WriteString(p.TextRange(done, node.Pos()) + swaps[node])
			done = node.End()
		}
	}
	return text.String() + p.TextRange(done, n.End())
}

// Lifted returns the text of e as it must be written at package level.
func (p *Pass) Lifted(d *Draft, e ast.Expr) string {
	return p.Spliced(e, p.Lift(d, e, nil))
}

// Lift returns the swaps that let the code in span stand at package level: each
// constant local, but for those in keep, gives way to its value. It tidies away
// the declarations of those that nothing else uses.
func (p *Pass) Lift(d *Draft, span ast.Node, keep []*types.Var) map[ast.Node]string {
	swaps := map[ast.Node]string{}
	values := map[types.Object]string{}
	for _, id := range p.Idents(span) {
		obj := p.TypesInfo.Uses[id]
		v, _ := obj.(*types.Var)
		if !p.local(obj) || analysis.DeclaredIn(obj, span) || slices.Contains(keep, v) {
			continue
		}
		if _, done := values[obj]; !done {
			values[obj] = p.liftLocal(d, obj, span)
		}
		swaps[id] = values[obj]
	}
	return swaps
}

func (p *Pass) local(obj types.Object) bool {
	switch obj.(type) {
	case nil, *types.PkgName, *types.Label:
		return false
	}
	return obj.Pkg() == p.Pkg && obj.Parent() != nil && !analysis.Global(obj)
}

// liftLocal returns the value of a local constant or variable as an operand.
func (p *Pass) liftLocal(d *Draft, obj types.Object, span ast.Node) string {
	init, stmt := p.soleValue(obj)
	if init == nil || p.HasName(init, "iota") {
		d.Refuse("it uses %s, which means nothing outside the function", obj.Name())
		return obj.Name()
	}
	text := p.Lifted(d, init)
	text = Parenthesized(init, text)
	// The variable has a type even where its value is an untyped constant.
	basic, _ := obj.Type().(*types.Basic)
	keepsType := basic != nil && (basic.Kind() == types.String || basic.Info()&types.IsUntyped != 0)
	if p.IsConstant(init) && !keepsType || types.IsInterface(obj.Type()) {
		text = d.Type(obj.Type()) + "(" + text + ")"
	}
	p.release(d, obj, stmt, span)
	return text
}

// soleValue returns the expression that a local is declared with, and the
// statement that declares it if that declares nothing else.
func (p *Pass) soleValue(obj types.Object) (ast.Expr, ast.Stmt) {
	def := p.Def(obj)
	names, values := analysis.Sides(p.Parent(def))
	if len(names) != 1 || len(values) != 1 {
		return nil, nil
	}
	if p.Declaration(def) == nil && analysis.Is[ast.Stmt](p.Parent(def)) {
		return nil, nil // it is in the header of another statement
	}
	return values[0], p.Declaration(def)
}

// Release is for an edit that no longer needs e: it tidies away a local constant
// or variable that e names and nothing else uses.
func (p *Pass) Release(d *Draft, e ast.Expr) {
	for id := range analysis.Inside[*ast.Ident](e) {
		if obj := p.TypesInfo.Uses[id]; p.local(obj) {
			init, stmt := p.soleValue(obj)
			p.release(d, obj, stmt, e)
			if init != nil && stmt != nil && p.usedOnlyIn(obj, e) {
				p.Release(d, init)
			}
		}
	}
}

func (p *Pass) usedOnlyIn(obj types.Object, span ast.Node) bool {
	return len(p.UsesIn(obj, span)) == len(p.Uses(obj))
}

// release keeps the code compiling once span no longer mentions obj, whichever
// of the other fixes are made too.
func (p *Pass) release(d *Draft, obj types.Object, stmt ast.Stmt, span ast.Node) {
	_, isConst := obj.(*types.Const)
	init, _ := p.soleValue(obj)
	removable := stmt != nil && p.usedOnlyIn(obj, span)
	constantText := p.IsConstant(init) && obj.Type() == types.Typ[types.String]
	switch {
	case removable && !(isConst && p.Commented(stmt)):
		d.Delete(stmt)
	case isConst: // it may go unused
	case stmt != nil && constantText && p.onlyPassed(obj):
		// A constant may go unused, as this one would if its other uses moved too.
		d.ReplaceRange(stmt.Pos(), init.Pos(), "const "+obj.Name()+" = ")
	default:
		d.Refuse("it uses the local variable %s, which other code shares", obj.Name())
	}
}

// onlyPassed reports whether every use of obj is as an argument of a function.
func (p *Pass) onlyPassed(obj types.Object) bool {
	return !slices.ContainsFunc(p.Uses(obj), func(id *ast.Ident) bool {
		call, ok := p.Parent(id).(*ast.CallExpr)
		return !ok || p.Callee(call) == nil
	})
}
