package quadraticsearch

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

// checkKey asks whether every key can be worked out and hashed at a place, where
// the search stopped at its first match.
func (x *index) checkKey(at ast.Node) {
	if rule.HoldsInterface(x.keyType()) {
		x.d.Review("no key may hold a slice, a map or a function in an interface, which a map cannot hash")
	}
	if x.mayPanic(x.key) || x.mayPanic(x.result) {
		x.d.Review("every element of %s is now looked at before the first search, so none may be nil or cause a panic", x.listText())
	}
	if (x.walk != nil || rule.Has[*ast.FuncLit](x.at)) && x.MayPanic(x.wanted) {
		x.d.Review("%s is now evaluated even if %s is empty, and must not panic then", x.Text(x.wanted), x.listText())
	}
	x.checkNames(at)
}

func (x *index) mayPanic(e ast.Expr) bool {
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	if sel, ok := e.(*ast.SelectorExpr); ok && x.isElement(sel.X) {
		return x.TypesInfo.Selections[sel].Indirect() && (rule.Is[*types.Pointer](x.elemType().Underlying()) || x.keyField() == "")
	}
	return e != nil && !x.isElement(e) && x.MayPanic(e)
}

// checkNames refuses a key that would mean something else at another place.
func (x *index) checkNames(at ast.Node) {
	if x.key == nil {
		return
	}
	ast.Inspect(x.key, func(n ast.Node) bool {
		e, _ := n.(ast.Expr)
		if e == nil || x.isElement(e) {
			return false
		}
		if rule.Is[*ast.Ident](e) && !x.VisibleAt(e, at) {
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
		if x.answer == value && (!x.isElement(x.result) || !rule.Is[*types.Pointer](x.elemType().Underlying())) || x.answer == positions && flow.Within(stmt, x.at) {
			x.d.Refuse("the slice grows while its elements are in use")
		}
	}
	if x.isSetElsewhere(region) || rewrite.Any(region, x.rearranges) {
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
	isSet := func(v *types.Var) bool { return x.SetBetween(v, x.at.Pos(), x.at.End()) }
	if x.answer == positions && (x.MayAffect(rule.Body(x.at), x.wanted) || slices.ContainsFunc(x.Flow.Free(x.wanted), isSet)) {
		x.d.Refuse("a match may change what is looked for")
	}
}

// watches lists the memory that the map depends on.
func (x *index) watches() (watches []rule.Watch) {
	elem := rule.Watch{Type: x.elemType(), Field: x.keyField()}
	if x.answer == value && !rule.Is[*ast.UnaryExpr](x.result) && !(x.isElement(x.result) && rule.Is[*types.Pointer](elem.Type.Underlying())) {
		elem.Field = "" // the map holds a copy of more than the key
	}
	watches = append(watches, elem)
	if ptr, ok := elem.Type.Underlying().(*types.Pointer); ok && x.key != nil {
		watches = append(watches, rule.Watch{Type: ptr.Elem(), Field: elem.Field})
	}
	if x.key != nil && x.reachesFurther() {
		x.d.Review("nothing may change what %s depends on while the loop runs", x.Text(x.key))
	}
	for e := range rule.Inside[ast.Expr](x.list.base) {
		if x.TypesInfo.Types[e].IsValue() && !x.Settled(e) {
			watches = append(watches, rule.Watch{Type: x.TypesInfo.TypeOf(e)})
		}
	}
	if x.list.field != nil {
		owner := x.TypesInfo.TypeOf(x.list.base)
		if ptr, ok := owner.Underlying().(*types.Pointer); ok {
			watches = append(watches, rule.Watch{Type: ptr.Elem(), Field: x.list.field.Name()})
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
		shares := x.TypesInfo.Types[e].IsValue() && flow.Shares(x.TypesInfo.TypeOf(e)) && !rule.Is[*types.Signature](x.Under(e))
		further = further || shares && e != x.key
		return !ownField && !x.isElement(e)
	})
	return further
}

// ownedAlone reports whether the list is made by its function, and until the
// region ends is only appended to and searched, so that no other code can reach its keys.
func (x *index) ownedAlone(region ast.Stmt) bool {
	inPlace := x.key == nil && x.answer != value || x.keyField() != "" && rule.Is[*types.Struct](x.elemType().Underlying()) && x.answer != value
	if x.list.field != nil || !inPlace || !x.OnlyGrows(x.list.base) || rule.HasGoto(x.Flow.Func(region)) {
		return false
	}
	v, end := x.Flow.Var(x.list.base), region.End()
	if loop := x.OutermostLoop(region, v.Pos()); loop != nil {
		end = loop.End()
	}
	return !slices.ContainsFunc(x.Flow.Uses(v), func(id *ast.Ident) bool {
		outer := x.Flow.Parent(id)
		if element, ok := outer.(*ast.IndexExpr); ok {
			part, _ := x.Flow.Parent(element).(*ast.SelectorExpr)
			return x.Flow.Sets(element) && (part == nil || !x.Flow.Assigned(part)) && id.Pos() < end
		}
		call, name := x.Call(outer)
		grows := name == "append" && call.Args[0] == id && len(x.Flow.Targets(call)) == 1 && x.names(x.Flow.Targets(call)[0])
		return id.Pos() < end && !x.Flow.Assigned(id) && !grows && name != "len" && outer != x.at && !rule.Is[*ast.RangeStmt](outer) && !rule.Is[*ast.ReturnStmt](outer)
	}) && !x.Captured(v)
}

// isSetElsewhere reports whether a closure, a pointer or a function that the region reaches may assign to the list.
func (x *index) isSetElsewhere(region ast.Stmt) bool {
	v := x.list.field
	if v == nil {
		if v = x.Flow.Var(x.list.base); v != nil && !flow.Global(v) {
			return !x.Private(v)
		}
	}
	reached := x.Flow.Reach(region)
	return v != nil && slices.ContainsFunc(x.Flow.Uses(v), func(id *ast.Ident) bool {
		return x.Flow.Sets(id) && (reached[x.Owner(id)] || flow.Within(id, region) && x.list.field != nil && !x.names(x.Flow.Parent(id).(ast.Expr)))
	})
}

// rearranges reports whether e is a mention of the list through which its keys are plainly changed.
func (x *index) rearranges(e ast.Expr) bool {
	if !x.names(e) {
		return false
	}
	if cut, ok := x.Flow.Parent(e).(*ast.SliceExpr); ok {
		e = cut
	}
	switch outer := x.Flow.Parent(e).(type) {
	case *ast.IndexExpr:
		part, _ := x.Flow.Parent(outer).(*ast.SelectorExpr)
		if part != nil && x.keyField() != "" && x.answer != value {
			return part.Sel.Name == x.keyField() && x.Flow.Sets(part)
		}
		return x.Flow.Assigned(outer) || part != nil && x.key != nil && x.Flow.Assigned(part) || x.key == nil && x.Flow.Sets(outer)
	case *ast.CallExpr:
		name := x.Flow.Builtin(outer)
		return name != "append" && x.Flow.Fate(e)&flow.Changed != 0 && outer != x.at
	}
	return false
}

// startsEmpty reports whether the list is certainly empty whenever the region starts.
func (x *index) startsEmpty(region ast.Stmt) bool {
	v := x.Flow.Var(x.list.base)
	if x.list.field != nil || !x.OnlyGrows(x.list.base) || x.OutermostLoop(region, v.Pos()) != nil || rule.HasGoto(x.Flow.Func(region)) {
		return false
	}
	init, _ := x.Flow.Init(v)
	return (init == nil || x.isEmpty(init)) && !x.SetBetween(v, v.Pos(), region.Pos()) && x.Flow.Func(x.Flow.Def(v)) == x.Flow.Func(region)
}

// readBefore reports whether the region's header already reads a field through the list's pointer.
func (x *index) readBefore(region ast.Stmt) bool {
	loop, ok := region.(*ast.RangeStmt)
	return ok && !x.MayPanic(x.list.base) && x.Same(listOf(x.Pass, loop.X).base, x.list.base) && rule.Is[*types.Slice](x.Under(loop.X))
}
