package quadraticsearch

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// checkKey asks whether every key can be worked out and hashed at a place, where
// the search stopped at its first match.
func (x *index) checkKey(at ast.Node) {
	if analysis.HoldsInterface(x.keyType()) {
		x.d.Review("no key may hold a slice, a map or a function in an interface, which a map cannot hash")
	}
	if x.mayPanic(x.key) || x.mayPanic(x.result) {
		x.d.Prove("every element of %s is now looked at before the first search, so none may be nil or cause a panic", x.listText())
	}
	if (x.walk != nil || analysis.Has[*ast.FuncLit](x.at)) && x.MayPanic(x.wanted) {
		x.d.Prove("%s is now evaluated even if %s is empty, and must not panic then", x.Text(x.wanted), x.listText())
	}
	x.checkNames(at)
}

func (x *index) mayPanic(e ast.Expr) bool {
	e = analysis.Pointee(e)
	if sel, ok := e.(*ast.SelectorExpr); ok && x.isElement(sel.X) {
		return x.TypesInfo.Selections[sel].Indirect() && (analysis.Is[*types.Pointer](x.elemType().Underlying()) || x.keyField() == "")
	}
	return e != nil && !x.isElement(e) && x.MayPanic(e)
}

// checkNames refuses a key that would mean something else at another place.
func (x *index) checkNames(at ast.Node) {
	if x.key == nil {
		return
	}
	x.d.DependOn(x.key)
	ast.Inspect(x.key, func(n ast.Node) bool {
		e, _ := n.(ast.Expr)
		if e == nil || x.isElement(e) {
			return false
		}
		if analysis.Is[*ast.Ident](e) && !x.VisibleAt(e, at) {
			x.d.Refuse("%s means something else where the map is built", x.Text(e))
		}
		return true
	})
}

// checkRegion asks whether the map stays true to the list while a region runs.
func (x *index) checkRegion(region ast.Stmt) {
	var except []ast.Node
	for _, stmt := range x.appends {
		except = append(except, stmt.Lhs[0], ast.Unparen(stmt.Rhs[0]))
		keepsCopies := x.answer == value && (!x.isElement(x.result) || !analysis.Is[*types.Pointer](x.elemType().Underlying()))
		growsDuringSearch := x.answer == positions && analysis.Within(stmt, x.at)
		if keepsCopies || growsDuringSearch {
			x.d.Refuse("the slice grows while its elements are in use")
		}
	}
	changes := analysis.Cached(x.Package, "changes to a list", [4]any{x.placeIn(region), x.keyField(), x.key == nil, x.answer}, func() []ast.Expr {
		return slices.DeleteFunc(x.mentions(region), func(e ast.Expr) bool { return !x.mayRearrange(e) })
	})
	if x.isSetElsewhere(region) || slices.ContainsFunc(changes, x.rearranges) {
		x.d.Refuse("the loop changes %s other than by appending to it", x.listText())
	}
	x.checkWanted()
	if x.ownedAlone(region) {
		return
	}
	for _, w := range x.watches() {
		if w.Except = except; x.MayDisturb(region, w) {
			x.d.Review("nothing else may change %s or its keys while the loop runs, since the map would not follow", x.listText())
		}
	}
}

// checkWanted refuses a loop that goes on after a match, and may then look for something else.
func (x *index) checkWanted() {
	if x.answer == positions && (x.MayAffect(analysis.Body(x.at), x.wanted) || x.SetsAny(x.wanted, x.at.Pos(), x.at.End())) {
		x.d.Refuse("a match may change what is looked for")
	}
}

// watches lists the memory that the map depends on.
func (x *index) watches() (watches []analysis.Watch) {
	elem := analysis.Watch{Type: x.elemType(), Field: x.keyField()}
	if x.answer == value && !analysis.Is[*ast.UnaryExpr](x.result) && !(x.isElement(x.result) && analysis.Is[*types.Pointer](elem.Type.Underlying())) {
		elem.Field = "" // the map holds a copy of more than the key
	}
	watches = append(watches, elem)
	if ptr, ok := elem.Type.Underlying().(*types.Pointer); ok && x.key != nil {
		watches = append(watches, analysis.Watch{Type: ptr.Elem(), Field: elem.Field})
	}
	if x.key != nil && x.reachesFurther() {
		x.d.Review("nothing may change what %s depends on while the loop runs", x.Text(x.key))
	}
	for e := range analysis.Inside[ast.Expr](x.list.base) {
		if x.TypesInfo.Types[e].IsValue() && !x.Settled(e) {
			watches = append(watches, analysis.Watch{Type: x.TypeOf(e)})
		}
	}
	if x.list.field != nil {
		owner := x.TypeOf(x.list.base)
		if ptr, ok := owner.Underlying().(*types.Pointer); ok {
			watches = append(watches, analysis.Watch{Type: ptr.Elem(), Field: x.list.field.Name()})
		}
	}
	return watches
}

// reachesFurther reports whether the key depends on memory that the element only refers to.
func (x *index) reachesFurther() (further bool) {
	ast.Inspect(x.key, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok {
			return false
		}
		sel, _ := e.(*ast.SelectorExpr)
		ownField := sel != nil && x.isElement(sel.X) && x.TypesInfo.Selections[sel].Kind() == types.FieldVal && len(x.TypesInfo.Selections[sel].Index()) == 1
		shares := x.TypesInfo.Types[e].IsValue() && analysis.Shares(x.TypeOf(e)) && !analysis.Is[*types.Signature](x.Under(e))
		further = further || shares && e != x.key
		return !ownField && !x.isElement(e)
	})
	return further
}

// ownedAlone reports whether the list is made by its function, and until the
// region ends is only appended to and searched, so that no other code can reach its keys.
func (x *index) ownedAlone(region ast.Stmt) bool {
	keyIsOwnField := x.keyField() != "" && analysis.Is[*types.Struct](x.elemType().Underlying())
	inPlace := x.answer != value && (x.key == nil || keyIsOwnField)
	if x.list.field != nil || !inPlace {
		return false
	}
	if !x.OnlyGrows(x.list.base) || x.HasGoto(x.Func(region)) {
		return false
	}
	v, end := x.Var(x.list.base), region.End()
	if loop := x.OutermostLoop(region, v.Pos()); loop != nil {
		end = loop.End()
	}
	return !slices.ContainsFunc(x.Uses(v), func(id *ast.Ident) bool {
		outer := x.Parent(id)
		if element, ok := outer.(*ast.IndexExpr); ok {
			part, _ := x.Parent(element).(*ast.SelectorExpr)
			onlyAssignsField := part != nil && x.Assigned(part)
			return x.Sets(element) && !onlyAssignsField && id.Pos() < end
		}
		call, name := x.Call(outer)
		grows := name == "append" && call.Args[0] == id && len(x.Targets(call)) == 1 && x.names(x.Targets(call)[0])
		switch {
		case x.Assigned(id), grows, name == "len", outer == x.at, analysis.Is[*ast.RangeStmt](outer), analysis.Is[*ast.ReturnStmt](outer):
			return false // none of these shares the array
		}
		return id.Pos() < end
	}) && !x.Captured(v)
}

// isSetElsewhere reports whether a closure, a pointer or a function that the region reaches may assign to the list.
func (x *index) isSetElsewhere(region ast.Stmt) bool {
	v := x.list.field
	if v == nil {
		if v = x.Var(x.list.base); v != nil && !analysis.Global(v) {
			return !x.Private(v)
		}
	}
	if v == nil {
		return false
	}
	if x.ReachesAny(region, "a setter", v, func() []types.Object { return x.Owners(x.Setters(v)) }) != nil {
		return true
	}
	// The region itself may set the same field of a value that it calls by another name.
	return x.list.field != nil && slices.ContainsFunc(analysis.Between(x.Setters(v), region), func(id *ast.Ident) bool { return !x.names(x.Whole(id)) })
}

// rearranges reports whether e is a mention of the list through which its keys are plainly changed.
func (x *index) rearranges(e ast.Expr) bool { return x.Parent(e) != x.at && x.mayRearrange(e) }

// mayRearrange is rearranges, also for the mention in the search itself.
func (x *index) mayRearrange(e ast.Expr) bool {
	if cut, ok := x.Parent(e).(*ast.SliceExpr); ok {
		e = cut
	}
	switch outer := x.Parent(e).(type) {
	case *ast.IndexExpr:
		part, _ := x.Parent(outer).(*ast.SelectorExpr)
		if part != nil && x.keyField() != "" && x.answer != value {
			return part.Sel.Name == x.keyField() && x.Sets(part)
		}
		if x.key == nil { // the element is its own key
			return x.Assigned(outer) || x.Sets(outer)
		}
		return x.Assigned(outer) || part != nil && x.Assigned(part)
	case *ast.CallExpr:
		name := x.Builtin(outer)
		return name != "append" && x.UsageOf(e)&analysis.Changed != 0
	}
	return false
}

// startsEmpty reports whether the list is certainly empty whenever the region starts.
func (x *index) startsEmpty(region ast.Stmt) bool {
	v := x.Var(x.list.base)
	if x.list.field != nil || !x.OnlyGrows(x.list.base) || x.OutermostLoop(region, v.Pos()) != nil || x.HasGoto(x.Func(region)) {
		return false
	}
	init, _ := x.Init(v)
	if init != nil && !x.isEmpty(init) {
		return false
	}
	return !x.SetBetween(v, v.Pos(), region.Pos()) && x.Func(x.Def(v)) == x.Func(region)
}

// readBefore reports whether the region's header already reads a field through the list's pointer.
func (x *index) readBefore(region ast.Stmt) bool {
	loop, ok := region.(*ast.RangeStmt)
	return ok && !x.MayPanic(x.list.base) && x.Same(listOf(x.Pass, loop.X).base, x.list.base) && analysis.Is[*types.Slice](x.Under(loop.X))
}
