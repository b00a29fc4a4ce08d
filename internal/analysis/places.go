package analysis

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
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
	places := p.Occurrences(place, fn)
	if sel, ok := place.(*ast.SelectorExpr); ok {
		for _, key := range p.UsesIn(p.TypesInfo.Uses[sel.Sel], fn) {
			places = append(places, key)
		}
	}
	for _, e := range places {
		if value := p.Given(e); value != nil && !Is[*types.Tuple](p.TypeOf(value)) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b ast.Expr) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return values
}

// Given returns what an assignment, a declaration or a literal gives to one mention of a place, or nil.
// That may be an expression with several values.
func (p *Package) Given(place ast.Expr) ast.Expr {
	if field, ok := p.Parent(place).(*ast.KeyValueExpr); ok && field.Key == place && p.Var(place) == nil {
		return ast.Unparen(field.Value)
	}
	left, right := Sides(p.Parent(place))
	if i := slices.Index(left, place); i >= 0 && len(right) > 0 {
		return ast.Unparen(right[min(i, len(right)-1)])
	}
	return nil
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

// IsPlace reports whether e is a variable or a part of one, and can be evaluated again unnoticed.
func (p *Package) IsPlace(e ast.Expr) bool {
	root, _ := p.Root(e)
	return root != nil && !Has[*ast.CallExpr](e) && p.Quiet(e)
}

// Replaced returns x if stmt is x = f(x, ...), along with the call as Call gives it.
func (p *Package) Replaced(stmt ast.Node) (place ast.Expr, call *ast.CallExpr, name string) {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 {
		return nil, nil, ""
	}
	call, name = p.Call(assign.Rhs[0])
	if call == nil || len(call.Args) == 0 || !p.Same(assign.Lhs[0], call.Args[0]) {
		return nil, nil, ""
	}
	return assign.Lhs[0], call, name
}

// NamedTypes lists the concrete types of the user's that the package has a value of, in order of name. None is generic.
func (p *Package) NamedTypes() []*types.Named {
	return Cached(p, "named types", nil, func() []*types.Named {
		seen := map[*types.Named]bool{}
		for e, tv := range p.TypesInfo.Types {
			named := NamedOf(tv.Type)
			if named == nil || !tv.IsValue() || p.InTest(e) {
				continue
			}
			isConcrete := !types.IsInterface(named) && named.TypeArgs() == nil
			if isConcrete && Global(named.Obj()) && !p.IsStandard(named.Obj().Pkg()) {
				seen[named] = true
			}
		}
		return slices.SortedFunc(maps.Keys(seen), func(a, b *types.Named) int { return cmp.Compare(Name(a.Obj()), Name(b.Obj())) })
	})
}
