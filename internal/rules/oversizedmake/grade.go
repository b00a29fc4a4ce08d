package oversizedmake

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// gradeSlice holds a fix to account for a slice that has less room, and so moves when it grows.
func (r room) gradeSlice(d *rule.Draft) {
	for _, e := range r.mentions() {
		if what := r.needsRoom(e); what != "" && r.pointsBriefly(e) {
			d.Review("the slice now moves when it grows; check that nothing appends to it while an element's address is in use")
		} else if what != "" {
			d.Refuse("the code %s, and so may count on the room", what)
		}
	}
	d.ShiftsCapacity(r.call)
	v := r.Target(r.call)
	if !r.Private(v) || slices.ContainsFunc(r.Uses(v), r.isShared) {
		d.Review("the slice now moves when it grows; check that nothing keeps it, or an element's address, across an append")
		return
	}
	// A caller in this package gets it next.
	for _, e := range r.inCallers(v) {
		if what := r.needsRoom(e); what != "" {
			d.Review("a caller %s; check that it does not count on the room", what)
		}
	}
}

// mentions lists the expressions that may be the slice: in its function, in what that calls, and as a field anywhere.
func (r room) mentions() []ast.Expr {
	exprs := r.Follow(r.call, r.Func(r.call)).Exprs
	var field types.Object
	if entry, ok := r.Parent(r.call).(*ast.KeyValueExpr); ok && analysis.Is[*ast.Ident](entry.Key) {
		field = r.TypesInfo.Uses[entry.Key.(*ast.Ident)]
	} else if targets := r.Targets(r.call); targets != nil && analysis.Is[*ast.SelectorExpr](targets[0]) {
		field = r.TypesInfo.Uses[targets[0].(*ast.SelectorExpr).Sel]
	}
	for _, id := range r.Uses(field) {
		exprs = append(exprs, r.Whole(id))
	}
	return exprs
}

// inCallers lists the expressions that may be v in the functions that call its own.
func (r room) inCallers(v *types.Var) (exprs []ast.Expr) {
	fn, ok := r.Owner(r.call).(*types.Func)
	if !ok || r.UsageOfVar(v)&analysis.Returned == 0 {
		return nil
	}
	for _, call := range r.Calls(fn) {
		exprs = append(exprs, r.Follow(call, r.Top(call)).Exprs...)
	}
	return exprs
}

// needsRoom says how a mention of the slice could tell how much room it has, or returns "".
func (r room) needsRoom(e ast.Expr) string {
	if !types.Identical(r.TypeOf(e), r.TypeOf(r.call)) {
		return ""
	}
	switch outer := r.Parent(e).(type) {
	case *ast.CallExpr:
		if r.Called(outer) == "cap" {
			return "reads the capacity"
		}
	case *ast.SliceExpr:
		if r.MayPassLength(outer) {
			return "may slice past the length"
		}
	case *ast.IndexExpr:
		if r.takesAddress(outer) {
			return "takes the address of an element"
		}
	}
	return ""
}

// takesAddress reports whether a pointer into an element is made, and may be kept.
func (r room) takesAddress(place ast.Expr) bool {
	switch outer := r.Parent(place).(type) {
	case *ast.UnaryExpr:
		return outer.Op == token.AND
	case *ast.SelectorExpr:
		if sel := r.TypesInfo.Selections[outer]; sel.Kind() != types.FieldVal {
			return r.Sets(place) // the method has a pointer receiver
		}
		return !analysis.Is[*types.Pointer](r.Under(place)) && r.takesAddress(outer)
	case *ast.SliceExpr:
		return r.Sets(place)
	}
	return false
}

// pointsBriefly reports whether a mention of the slice takes an element's address, but not across an append that is in sight.
func (r room) pointsBriefly(slice ast.Expr) bool {
	element, ok := r.Parent(slice).(*ast.IndexExpr)
	if !ok {
		return false
	}
	address, ok := r.Parent(element).(*ast.UnaryExpr)
	if !ok {
		return true // a method of the element, or the address of one field
	}
	if r.UsageOf(address).Outlives() {
		return false
	}
	v := r.Target(address)
	if v == nil || len(r.Uses(v)) == 0 {
		return r.Targets(address) == nil
	}
	last := analysis.Holding(r.After(address), r.Uses(v)[len(r.Uses(v))-1])
	if last == nil || r.Reassigned(v) {
		return false
	}
	names := r.Idents(slice)
	again := r.UsesIn(r.TypesInfo.Uses[names[len(names)-1]], analysis.Span{From: address.End(), To: last.End()})
	return !slices.ContainsFunc(again, func(id *ast.Ident) bool { return r.Assigned(r.Whole(id)) })
}

// isShared reports whether a mention of the variable may leave a second slice with the same elements.
func (r room) isShared(id *ast.Ident) bool {
	if r.Assigned(id) {
		return false
	}
	switch outer := r.Parent(id).(type) {
	case *ast.IndexExpr, *ast.ReturnStmt, *ast.BinaryExpr:
		return false
	case *ast.RangeStmt:
		return r.SetBetween(r.Var(id), outer.Pos(), outer.End())
	case *ast.SliceExpr:
		targets := r.Targets(outer)
		return !analysis.Is[*ast.ReturnStmt](r.Parent(outer)) && (targets == nil || !r.Same(targets[0], id))
	case *ast.CallExpr:
		if place, _, _ := r.Replaced(r.Parent(outer)); place != nil && r.Same(place, id) {
			return false
		}
		if r.Called(outer) == "append" && outer.Args[0] == id {
			return !analysis.Is[*ast.ReturnStmt](r.Parent(outer))
		}
		return r.Targets(outer) != nil && analysis.Shares(r.TypeOf(outer)) || r.UsageOf(id)&(analysis.Kept|analysis.OutOfSight) != 0
	}
	return !analysis.Is[*ast.ReturnStmt](r.Line(id))
}

// gradeGrow is gradeSlice for a Builder or a Buffer.
func (r room) gradeGrow(d *rule.Draft) {
	v := r.Var(analysis.Operand(r.call, analysis.Receiver))
	for _, name := range []string{"Cap", "Available", "AvailableBuffer"} {
		if r.HasName(r.Func(r.call), name) {
			d.Refuse("the code asks how much room there is")
		}
	}
	if !analysis.IsLocal(v) {
		d.Review("the buffer belongs to other code too; check that none of it asks how much room there is")
	} else if r.HasName(r.Func(r.call), "Bytes") {
		d.Review("the buffer now moves when it grows; check that nothing counts on the room behind its Bytes")
	}
}
