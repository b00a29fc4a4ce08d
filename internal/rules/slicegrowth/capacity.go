package slicegrowth

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// reliance says how the package could tell one capacity of the target from another, or returns "".
func (t *target) reliance() string {
	escapes := t.local() == nil || t.local().Kind() == types.ResultVar
	for _, e := range t.Occurrences(t.expr, t.fn) {
		if reason := cmp.Or(t.readsCapacity(e), t.calleeReads(e)); reason != "" {
			return reason
		}
		if !t.shares(e) {
			continue
		}
		escapes = true
		if t.growsAfter(e) {
			return t.at(e, "shares the array while it still grows")
		}
	}
	if reason := t.keepsPointer(); reason != "" || !escapes {
		return reason
	}
	// Once it is out of sight, any slice of its type may be this one.
	suspects := analysis.Cached(t.Package, "capacity readers", nil, t.suspects)
	slice := t.Under(t.expr).(*types.Slice)
	lists := [][]suspect{suspects[t.fn], suspects[t.Canonical(slice)]}
	if t.typeArguments()[t.Canonical(slice.Elem())] {
		lists = append(lists, suspects[nil])
	}
	for _, list := range lists {
		for _, s := range list {
			if !s.unlessTarget || !t.Same(s.slice, t.expr) {
				return s.reason
			}
		}
	}
	return ""
}

// keepsPointer says where the package takes the address of an element of a target that is a field or a package variable.
func (t *target) keepsPointer() string {
	shared := t.Var(t.expr)
	if sel, ok := t.expr.(*ast.SelectorExpr); ok {
		shared, _ = t.TypesInfo.Uses[sel.Sel].(*types.Var)
	}
	if shared == nil || !shared.IsField() && !analysis.Global(shared) {
		return ""
	}
	return analysis.Cached(t.Package, "pointers to elements", shared, func() string {
		for _, id := range t.Uses(shared) {
			if index, ok := t.Parent(t.Whole(id)).(*ast.IndexExpr); ok && t.pointsInto(index) {
				return t.at(index, "keeps a pointer to an element")
			}
		}
		return ""
	})
}

// A suspect is a place that depends on the capacity of a slice that may come from anywhere.
type suspect struct {
	slice  ast.Expr
	reason string
	// unlessTarget says that it does no harm if slice is the target itself, whose own appends are known.
	unlessTarget bool
}

// suspects lists the package's suspects by the type of their slice, or under nil if its elements have a
// type parameter. One that slices the result of a call stands under the function that it calls.
func (t *target) suspects() map[any][]suspect {
	all := map[any][]suspect{}
	for c := range t.Tree.Preorder((*ast.CallExpr)(nil), (*ast.SliceExpr)(nil)) {
		var e ast.Expr
		cut, isCut := c.Node().(*ast.SliceExpr)
		if isCut {
			e = ast.Unparen(cut.X)
		} else if call, name := t.Call(c.Node()); name == "cap" || extends(name) {
			e = ast.Unparen(call.Args[0])
		}
		slice, ok := t.Under(e).(*types.Slice)
		if !ok || t.InTest(e) || !t.mayComeFromAnywhere(e) {
			continue
		}
		var key any = t.Canonical(slice)
		switch maker := t.CalledDecl(t.Source(e)); {
		case isCut && !t.pastLength(cut) && maker == nil:
			continue
		case isCut && !t.pastLength(cut):
			key = maker
		case analysis.Is[*types.TypeParam](types.Unalias(slice.Elem())):
			all[nil] = t.addSuspect(all[nil], e)
		}
		all[key] = t.addSuspect(all[key], e)
	}
	return all
}

func (t *target) addSuspect(list []suspect, e ast.Expr) []suspect {
	call, name := t.Call(t.Parent(e))
	switch reason := t.readsCapacity(e); {
	case reason != "":
		return append(list, suspect{e, reason, false})
	case !extends(name):
	case t.isCopy(e):
		return append(list, suspect{e, t.at(e, "appends to a copy of a slice, so that the two may share spare room"), true})
	case t.pointedInto(e, call):
		return append(list, suspect{e, t.at(e, "appends to a slice after taking a pointer to an element"), true})
	}
	return list
}

// calleeReads is readsCapacity for the parameter that takes e, in one of the package's functions.
func (t *target) calleeReads(e ast.Expr) string {
	call, _ := t.Call(t.Parent(e))
	if t.CalledDecl(t.Parent(e)) == nil {
		return ""
	}
	params := t.Callee(call).Origin().Signature().Params()
	i := slices.Index(call.Args, e)
	if i < 0 || i >= params.Len() {
		return ""
	}
	for _, id := range t.Uses(params.At(i)) {
		if reason := t.readsCapacity(id); reason != "" && !extends(t.Called(t.Parent(id))) {
			return reason
		}
	}
	return ""
}

// extends reports whether a function uses the spare room of its first argument.
func extends(name string) bool {
	switch name {
	case "append", "slices.Insert", "slices.Replace", "slices.AppendSeq":
		return true
	}
	return strings.HasPrefix(name, "fmt.Append") || appendedBytes(name) > 0
}

// mayComeFromAnywhere reports whether the slice e may have an array that another function made.
func (t *target) mayComeFromAnywhere(e ast.Expr) bool {
	if t.OnlyGrows(e) {
		return false // its array is its own, and a target's own mentions are looked at anyway
	}
	source := t.AppendBase(t.Source(e))
	if cut, ok := source.(*ast.SliceExpr); ok {
		if cut.Slice3 || !analysis.Is[*types.Slice](t.Under(cut.X)) {
			return false
		}
	}
	if slices.Contains([]string{"make", "slices.Clone", "slices.Clip"}, t.Called(source)) || analysis.Is[*ast.CompositeLit](source) {
		return false
	}
	if from := t.Converted(source); from != nil && !analysis.Is[*types.Slice](t.Under(from)) {
		return false // a copy of a string
	}
	// A function that returns append(dst, ...) of bytes owns the buffer, unless a caller goes on with it.
	if extends(t.Called(t.Parent(e))) && t.IsSliceOf(e, types.Byte) && analysis.Is[*ast.ReturnStmt](analysis.Enclosing[ast.Stmt](t, e)) {
		return t.keptByCaller(t.Var(t.AppendBase(e)))
	}
	return true
}

// typeArguments holds the types that a type parameter stands for anywhere in the package.
func (t *target) typeArguments() map[types.Type]bool {
	return analysis.Cached(t.Package, "type arguments", nil, func() map[types.Type]bool {
		all := map[types.Type]bool{}
		for _, instance := range t.TypesInfo.Instances {
			for arg := range instance.TypeArgs.Types() {
				all[t.Canonical(arg)] = true
			}
		}
		return all
	})
}

// keptByCaller reports whether v is a parameter, and a call goes on using the variable or field that it passes.
func (t *target) keptByCaller(v *types.Var) bool {
	if v == nil || v.Kind() != types.ParamVar && v.Kind() != types.RecvVar {
		return false
	}
	decl, ok := t.Func(t.Def(v)).(*ast.FuncDecl)
	if !ok {
		return true // the calls of a literal cannot be listed
	}
	fn := t.TypesInfo.Defs[decl.Name].(*types.Func)
	i := analysis.ParamIndex(fn, v)
	return slices.ContainsFunc(t.Calls(fn), func(call *ast.CallExpr) bool {
		variadic := fn.Signature().Variadic() && i == fn.Signature().Params().Len()-1
		if i >= len(call.Args) || variadic && !call.Ellipsis.IsValid() {
			return false // the call makes the slice
		}
		arg := analysis.Operand(call, i)
		root, _ := t.Root(arg)
		return root != nil && !analysis.Is[*ast.ReturnStmt](t.Parent(call)) &&
			!slices.ContainsFunc(t.Targets(call), func(to ast.Expr) bool { return t.Same(to, arg) })
	})
}

// isCopy reports whether place is, or is a field of, a variable that copies a value which stays in use.
func (t *target) isCopy(place ast.Expr) bool {
	v, hops := t.Root(place)
	if v == nil || hops > 0 || analysis.Global(v) || t.Def(v) == nil {
		return false
	}
	if analysis.Is[*ast.RangeStmt](t.Parent(t.Def(v))) || t.keptByCaller(v) {
		return true
	}
	init, _ := t.Init(v)
	if original, _ := t.Root(init); original == nil {
		return false
	}
	return !slices.ContainsFunc(t.Uses(v), func(id *ast.Ident) bool {
		to := t.Targets(id)
		return len(to) == 1 && t.Same(to[0], init) // it is stored back
	})
}

// pointedInto reports whether call's function has taken the address of an element of slice by then.
func (t *target) pointedInto(slice ast.Expr, call *ast.CallExpr) bool {
	fn := t.Func(call)
	first := analysis.Cached(t.Package, "first pointer", t.PlaceIn(fn, slice), func() ast.Node {
		for _, e := range t.Occurrences(slice, cmp.Or[ast.Node](fn, call)) {
			element, ok := t.Parent(e).(*ast.IndexExpr)
			if address := analysis.Enclosing[*ast.UnaryExpr](t, e); ok && address != nil && address.Op == token.AND && t.Sets(element) {
				return address
			}
		}
		return nil
	})
	return first != nil && first.Pos() < call.Pos()
}

func (t *target) readsCapacity(e ast.Expr) string {
	outer := t.Parent(e)
	call, name := t.Call(outer)
	test, _ := t.Parent(outer).(*ast.BinaryExpr)
	switch {
	case name == "cap" && (test == nil || !t.HasValue(test.Y, "0")):
		return t.at(e, "reads a capacity")
	case !extends(name) || ast.Unparen(call.Args[0]) != e:
	case t.forks(call):
		return t.at(e, "appends to a slice without replacing it, so that results may share spare room")
	}
	if cut, ok := outer.(*ast.SliceExpr); ok && cut.High != nil && (t.pastLength(cut) || !t.guarded(cut)) {
		return t.at(e, "may slice past the length")
	}
	return ""
}

// forks reports whether an append's result lives on beside the slice that it extends.
func (t *target) forks(call *ast.CallExpr) bool {
	base := t.AppendBase(call.Args[0])
	if cut, ok := base.(*ast.SliceExpr); ok {
		base = cut.X
	}
	var whole ast.Expr = call
	for outer, name := t.Call(t.Parent(whole)); name == "append" && ast.Unparen(outer.Args[0]) == whole; outer, name = t.Call(t.Parent(whole)) {
		whole = outer
	}
	v := t.Var(base)
	isPrivate := v != nil && v.Kind() == types.LocalVar && !t.Captured(v)
	if isPrivate && t.OnlyGrows(base) && analysis.Is[*ast.ReturnStmt](t.Parent(whole)) {
		return len(t.Parent(whole).(*ast.ReturnStmt).Results) > 1
	}
	to := t.Targets(whole)
	return len(to) != 1 || !t.Same(to[0], base)
}

// pastLength recognises x[:len(x)+n].
func (t *target) pastLength(cut *ast.SliceExpr) bool {
	sum, ok := ast.Unparen(cut.High).(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD && t.measures(sum, cut.X)
}

// guarded reports whether a slice expression's end is 0, or something compares it with the length.
func (t *target) guarded(cut *ast.SliceExpr) bool {
	if t.HasValue(cut.High, "0") || t.measures(t.Source(cut.High), cut.X) {
		return true
	}
	return slices.ContainsFunc(t.Occurrences(cut.X, analysis.Span{From: t.Top(cut).Pos(), To: cut.Pos()}), func(e ast.Expr) bool {
		for cond := analysis.Enclosing[*ast.BinaryExpr](t, e); cond != nil; cond = analysis.Enclosing[*ast.BinaryExpr](t, cond) {
			if t.Same(cond.X, cut.High) || t.Same(cond.Y, cut.High) {
				return t.Called(t.Parent(e)) == "len"
			}
		}
		return false
	})
}

func (t *target) measures(n ast.Node, slice ast.Expr) bool {
	return analysis.Any(n, func(call *ast.CallExpr) bool { return t.Same(t.Measured(call), slice) })
}

// shares reports whether a mention lets something else refer to the target's array.
func (t *target) shares(e ast.Expr) bool {
	if t.Assigned(e) || analysis.Is[*ast.ValueSpec](t.Parent(e)) && t.Targets(e) == nil {
		return false
	}
	switch outer := t.Parent(e).(type) {
	case *ast.IndexExpr:
		return t.pointsInto(outer)
	case *ast.SliceExpr:
		return t.shares(outer)
	case *ast.RangeStmt, *ast.BinaryExpr, *ast.Field:
		return false
	case *ast.CallExpr:
		if name := t.Builtin(outer); name != "" {
			return name == "append" && !outer.Ellipsis.IsValid() && ast.Unparen(outer.Args[0]) != e
		}
		fn := t.Callee(outer)
		if appendedBytes(analysis.Name(fn)) > 0 && t.isAdd(t.Parent(outer)) {
			return false
		}
		sorts := fn != nil && fn.Pkg() != nil && (fn.Pkg().Path() == "sort" || strings.HasPrefix(analysis.Name(fn), "slices.Sort"))
		return !sorts && (!t.Quiet(outer) || analysis.Shares(t.TypeOf(outer)))
	}
	return true
}

// pointsInto reports whether the address of an element, or of a part of it, is taken.
func (t *target) pointsInto(element ast.Expr) bool {
	stmt := analysis.Enclosing[ast.Stmt](t, element)
	if assign, ok := stmt.(*ast.AssignStmt); ok && element.Pos() < assign.TokPos || analysis.Is[*ast.IncDecStmt](stmt) {
		return false
	}
	return t.Sets(element)
}

func (t *target) growsAfter(e ast.Expr) bool {
	if analysis.Is[*ast.ReturnStmt](analysis.Enclosing[ast.Stmt](t, e)) && t.Func(e) == t.fn {
		return false
	}
	born := t.fn.Pos()
	if v := t.local(); v != nil {
		born = v.Pos()
	}
	setInClosure := analysis.Cached(t.Package, "set in a closure", t, func() bool {
		return slices.ContainsFunc(t.Occurrences(t.expr, t.fn), func(other ast.Expr) bool { return t.Assigned(other) && t.Func(other) != t.fn })
	})
	if setInClosure {
		return true // that may run at any time
	}
	loop := t.OutermostLoop(e, born)
	return t.adds[len(t.adds)-1].End() > e.Pos() || loop != nil && len(analysis.Between(t.adds, loop)) > 0
}

func (t *target) at(n ast.Node, what string) string {
	pos := t.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d %s", filepath.Base(pos.Filename), pos.Line, what)
}
