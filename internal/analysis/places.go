package analysis

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// A Place is a variable, a field or an element as one function writes it. It serves as a key.
type Place struct {
	fn   ast.Node
	text string
}

// PlaceIn returns the Place of e in fn, which is equal for expressions that are the Same.
func (p *Package) PlaceIn(fn ast.Node, e ast.Expr) Place {
	text := types.ExprString(ast.Unparen(e))
	for _, id := range p.Idents(e) {
		text += fmt.Sprintf(" %p", p.TypesInfo.ObjectOf(id))
	}
	return Place{fn, text}
}

// Occurrences lists the expressions in n that are the Same as e. A name's declaration is one.
func (p *Package) Occurrences(e ast.Expr, n ast.Node) (found []ast.Expr) {
	e = ast.Unparen(e)
	if len(p.Idents(e)) == 0 {
		return nil
	}
	// Each occurrence has every name of e, so the rarest leads to them all.
	uses := func(id *ast.Ident) []*ast.Ident { return p.UsesIn(p.TypesInfo.ObjectOf(id), n) }
	rarest := slices.MinFunc(p.Idents(e), func(a, b *ast.Ident) int { return len(uses(a)) - len(uses(b)) })
	if def := p.Def(p.TypesInfo.ObjectOf(rarest)); rarest == e && def != nil && Within(def, n) {
		found = append(found, def)
	}
	for _, id := range uses(rarest) {
		var other ast.Node = id
		for part := ast.Node(rarest); part != e; part = p.Parent(part) {
			other = p.Parent(other)
		}
		if other, ok := other.(ast.Expr); ok && p.Same(other, e) {
			found = append(found, other)
		}
	}
	return slices.Compact(found)
}

// Values lists what fn assigns to a place, in composite literals too, in source order.
func (p *Package) Values(place ast.Expr, fn ast.Node) (values []ast.Expr) {
	for _, e := range p.Occurrences(place, fn) {
		left, right := Sides(p.Parent(e))
		if i := slices.Index(left, e); i >= 0 && len(left) == len(right) {
			values = append(values, ast.Unparen(right[i]))
		}
	}
	if sel, ok := place.(*ast.SelectorExpr); ok {
		for _, id := range p.UsesIn(p.TypesInfo.Uses[sel.Sel], fn) {
			if field, ok := p.Parent(id).(*ast.KeyValueExpr); ok && field.Key == id {
				values = append(values, ast.Unparen(field.Value))
			}
		}
	}
	slices.SortFunc(values, func(a, b ast.Expr) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return values
}

// Sides returns what an assignment or a declaration sets, and the values that it gives.
func Sides(n ast.Node) (left, right []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			left = append(left, name)
		}
		return left, n.Values
	}
	return nil, nil
}

// OfType lists the expressions, types and values alike, whose type is a named one or points to it.
func (p *Package) OfType(name types.Object) []ast.Expr {
	return Cached(p, "by type", nil, func() map[types.Object][]ast.Expr {
		byType := map[types.Object][]ast.Expr{}
		for c := range p.Tree.Preorder() {
			e, _ := c.Node().(ast.Expr)
			if named := NamedOf(p.TypesInfo.Types[e].Type); named != nil && !Is[*ast.ParenExpr](e) {
				byType[named.Obj()] = append(byType[named.Obj()], e)
			}
		}
		return byType
	})[name]
}
