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

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
)

// reliance says how the package could tell one capacity of the target from another, or returns "".
func (t *target) reliance() string {
	escapes := t.local() == nil || t.local().Kind() == types.ResultVar
	for _, e := range t.mentions(t.fn) {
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
	if sel, ok := t.expr.(*ast.SelectorExpr); ok {
		for _, id := range t.Flow.Uses(t.TypesInfo.Uses[sel.Sel]) {
			if index, ok := t.Flow.Parent(t.Flow.Parent(id)).(*ast.IndexExpr); ok && t.pointsInto(index) {
				return t.at(index, "keeps a pointer to an element")
			}
		}
	}
	if v := t.Flow.Var(t.expr); v != nil && flow.Global(v) {
		for _, id := range t.Flow.Uses(v) {
			if index, ok := t.Flow.Parent(id).(*ast.IndexExpr); ok && t.pointsInto(index) {
				return t.at(index, "keeps a pointer to an element")
			}
		}
	}
	if !escapes {
		return ""
	}
	// Once it is out of sight, any slice of its type may be this one.
	for c := range t.Root.Preorder((*ast.CallExpr)(nil), (*ast.SliceExpr)(nil)) {
		var e ast.Expr
		if cut, ok := c.Node().(*ast.SliceExpr); ok && (t.pastLength(cut) || t.isResult(cut.X)) {
			e = cut.X
		} else if call, name := t.Call(c.Node()); name == "cap" || extends(name) {
			e = call.Args[0]
		}
		if e != nil && t.mayHold(e) {
			if reason := t.readsCapacity(ast.Unparen(e)); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// calleeReads is readsCapacity for the parameter that takes e, in one of the package's functions.
func (t *target) calleeReads(e ast.Expr) string {
	call, _ := t.Call(t.Flow.Parent(e))
	if call == nil || t.Flow.Decl(t.Flow.Callee(call)) == nil {
		return ""
	}
	params := t.Flow.Callee(call).Origin().Signature().Params()
	i := slices.Index(call.Args, e)
	if i < 0 || i >= params.Len() {
		return ""
	}
	for _, id := range t.Flow.Uses(params.At(i)) {
		if _, name := t.Call(t.Flow.Parent(id)); !extends(name) {
			if reason := t.readsCapacity(id); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// isResult reports whether e comes from a call of the target's function.
func (t *target) isResult(e ast.Expr) bool {
	call, _ := t.Call(t.Flow.Source(e))
	return call != nil && t.Flow.Decl(t.Flow.Callee(call)) == t.fn
}

// extends reports whether a function uses the spare room of its first argument.
func extends(name string) bool {
	return name == "append" || name == "slices.Insert" || name == "slices.Replace" || name == "slices.AppendSeq" ||
		strings.HasPrefix(name, "fmt.Append") || appendedBytes(name) > 0
}

func (t *target) mayHold(e ast.Expr) bool {
	slice, ok := t.Under(e).(*types.Slice)
	if !ok || !types.Identical(slice, t.Under(t.expr)) && !t.instantiatedWith(slice.Elem()) || strings.HasSuffix(t.Fset.Position(e.Pos()).Filename, "_test.go") {
		return false
	}
	if t.OnlyGrows(e) {
		return false // its array is its own, and the target's own mentions have been looked at
	}
	source := t.AppendBase(t.Flow.Source(e))
	if cut, ok := source.(*ast.SliceExpr); ok && (cut.Slice3 || !rule.Is[*types.Slice](t.Under(cut.X))) {
		return false
	}
	_, name := t.Call(source)
	from := t.Converted(source)
	fresh := name == "make" || name == "slices.Clone" || name == "slices.Clip" || rule.Is[*ast.CompositeLit](source) || from != nil && !rule.Is[*types.Slice](t.Under(from))
	// A function that returns append(dst, ...) of bytes owns the buffer, unless a caller goes on with it.
	_, user := t.Call(t.Flow.Parent(e))
	owns := extends(user) && t.IsSliceOf(e, types.Byte) && rule.Is[*ast.ReturnStmt](flow.Enclosing[ast.Stmt](t.Flow, e)) && !t.keptByCaller(t.Flow.Var(t.AppendBase(e)))
	return !fresh && !owns
}

// instantiatedWith reports whether elem is a type parameter that may stand for the type of the target's elements.
func (t *target) instantiatedWith(elem types.Type) bool {
	if !rule.Is[*types.TypeParam](types.Unalias(elem)) {
		return false
	}
	for _, instance := range t.TypesInfo.Instances {
		for arg := range instance.TypeArgs.Types() {
			if types.Identical(arg, t.Under(t.expr).(*types.Slice).Elem()) {
				return true
			}
		}
	}
	return false
}

// keptByCaller reports whether v is a parameter, and a call goes on using the variable or field that it passes.
func (t *target) keptByCaller(v *types.Var) bool {
	if v == nil || v.Kind() != types.ParamVar && v.Kind() != types.RecvVar {
		return false
	}
	decl, ok := t.Flow.Func(t.Flow.Def(v)).(*ast.FuncDecl)
	if !ok {
		return true // the calls of a literal cannot be listed
	}
	fn := t.TypesInfo.Defs[decl.Name].(*types.Func)
	i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), v) // -1 for the receiver
	return slices.ContainsFunc(t.Flow.Calls(fn), func(call *ast.CallExpr) bool {
		if i >= len(call.Args) || i >= 0 && fn.Signature().Variadic() && i == fn.Signature().Params().Len()-1 && !call.Ellipsis.IsValid() {
			return false
		}
		arg := flow.Operand(call, i)
		root, _ := t.Flow.Root(arg)
		return root != nil && !rule.Is[*ast.ReturnStmt](t.Flow.Parent(call)) &&
			!slices.ContainsFunc(t.Flow.Targets(call), func(to ast.Expr) bool { return t.Same(to, arg) })
	})
}

// isCopy reports whether place is, or is a field of, a variable that copies a value which stays in use.
func (t *target) isCopy(place ast.Expr) bool {
	v, hops := t.Flow.Root(place)
	if v == nil || hops > 0 || flow.Global(v) || t.Flow.Def(v) == nil {
		return false
	}
	if rule.Is[*ast.RangeStmt](t.Flow.Parent(t.Flow.Def(v))) || t.keptByCaller(v) {
		return true
	}
	init, _ := t.Flow.Init(v)
	if original, _ := t.Flow.Root(init); original == nil {
		return false
	}
	return !slices.ContainsFunc(t.Flow.Uses(v), func(id *ast.Ident) bool {
		to := t.Flow.Targets(id)
		return len(to) == 1 && t.Same(to[0], init) // it is stored back
	})
}

// pointedInto reports whether call's function has taken the address of an element of slice by then.
func (t *target) pointedInto(slice ast.Expr, call *ast.CallExpr) bool {
	for address := range rule.Inside[*ast.UnaryExpr](t.Flow.Func(call)) {
		for element := range rule.Inside[*ast.IndexExpr](address) {
			if address.Op == token.AND && address.Pos() < call.Pos() && t.Same(element.X, slice) && t.Flow.Sets(element) {
				return true
			}
		}
	}
	return false
}

func (t *target) readsCapacity(e ast.Expr) string {
	outer := t.Flow.Parent(e)
	switch call, name := t.Call(outer); {
	case name == "cap" && !t.comparedWithZero(call):
		return t.at(e, "reads a capacity")
	case !extends(name) || ast.Unparen(call.Args[0]) != e:
	case t.forks(call):
		return t.at(e, "appends to a slice without replacing it, so that results may share spare room")
	case t.Same(e, t.expr):
	case t.isCopy(e):
		return t.at(e, "appends to a copy of a slice, so that the two may share spare room")
	case t.pointedInto(e, call):
		return t.at(e, "appends to a slice after taking a pointer to an element")
	}
	if cut, ok := outer.(*ast.SliceExpr); ok && cut.High != nil && (t.pastLength(cut) || !t.guarded(cut)) {
		return t.at(e, "may slice past the length")
	}
	return ""
}

func (t *target) comparedWithZero(call *ast.CallExpr) bool {
	test, ok := t.Flow.Parent(call).(*ast.BinaryExpr)
	if !ok {
		return false
	}
	n, known := t.IntValue(test.Y)
	return known && n == 0
}

// forks reports whether an append's result lives on beside the slice that it extends.
func (t *target) forks(call *ast.CallExpr) bool {
	base := t.AppendBase(call.Args[0])
	if cut, ok := base.(*ast.SliceExpr); ok {
		base = cut.X
	}
	var whole ast.Expr = call
	for outer, name := t.Call(t.Flow.Parent(whole)); name == "append" && ast.Unparen(outer.Args[0]) == whole; outer, name = t.Call(t.Flow.Parent(whole)) {
		whole = outer
	}
	if v := t.Flow.Var(base); v != nil && v.Kind() == types.LocalVar && t.OnlyGrows(base) && rule.Is[*ast.ReturnStmt](t.Flow.Parent(whole)) && !t.Captured(v) {
		return len(t.Flow.Parent(whole).(*ast.ReturnStmt).Results) > 1
	}
	to := t.Flow.Targets(whole)
	return len(to) != 1 || !t.Same(to[0], base)
}

// pastLength recognises x[:len(x)+n].
func (t *target) pastLength(cut *ast.SliceExpr) bool {
	sum, ok := ast.Unparen(cut.High).(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD && t.measures(sum, cut.X)
}

// guarded reports whether a slice expression's end is 0, or something compares it with the length.
func (t *target) guarded(cut *ast.SliceExpr) bool {
	if n, known := t.IntValue(cut.High); known && n == 0 || t.measures(t.Flow.Source(cut.High), cut.X) {
		return true
	}
	for cond := range rule.Inside[*ast.BinaryExpr](t.Flow.Func(cut)) {
		if cond.Pos() < cut.Pos() && t.measures(cond, cut.X) && (t.Same(cond.X, cut.High) || t.Same(cond.Y, cut.High)) {
			return true
		}
	}
	return false
}

func (t *target) measures(n ast.Node, slice ast.Expr) bool {
	for call := range rule.Inside[*ast.CallExpr](n) {
		if t.Flow.Builtin(call) == "len" && t.Same(call.Args[0], slice) {
			return true
		}
	}
	return false
}

// shares reports whether a mention lets something else refer to the target's array.
func (t *target) shares(e ast.Expr) bool {
	if t.Flow.Assigned(e) || rule.Is[*ast.ValueSpec](t.Flow.Parent(e)) && t.Flow.Targets(e) == nil {
		return false
	}
	switch outer := t.Flow.Parent(e).(type) {
	case *ast.IndexExpr:
		return t.pointsInto(outer)
	case *ast.SliceExpr:
		return t.shares(outer)
	case *ast.RangeStmt, *ast.BinaryExpr, *ast.Field:
		return false
	case *ast.CallExpr:
		if name := t.Flow.Builtin(outer); name != "" {
			return name == "append" && !outer.Ellipsis.IsValid() && ast.Unparen(outer.Args[0]) != e
		}
		fn := t.Flow.Callee(outer)
		if appendedBytes(flow.Name(fn)) > 0 && t.isAdd(t.Flow.Parent(outer)) {
			return false
		}
		sorts := fn != nil && fn.Pkg() != nil && (fn.Pkg().Path() == "sort" || strings.HasPrefix(flow.Name(fn), "slices.Sort"))
		return !sorts && (!t.Quiet(outer) || flow.Shares(t.TypesInfo.TypeOf(outer)))
	}
	return true
}

// pointsInto reports whether the address of an element, or of a part of it, is taken.
func (t *target) pointsInto(element ast.Expr) bool {
	stmt := flow.Enclosing[ast.Stmt](t.Flow, element)
	if assign, ok := stmt.(*ast.AssignStmt); ok && element.Pos() < assign.TokPos || rule.Is[*ast.IncDecStmt](stmt) {
		return false
	}
	return t.Flow.Sets(element)
}

func (t *target) growsAfter(e ast.Expr) bool {
	if rule.Is[*ast.ReturnStmt](flow.Enclosing[ast.Stmt](t.Flow, e)) && t.Flow.Func(e) == t.fn {
		return false
	}
	born := t.fn.Pos()
	if v := t.local(); v != nil {
		born = v.Pos()
	}
	for _, other := range t.mentions(t.fn) {
		if t.Flow.Assigned(other) && t.Flow.Func(other) != t.fn {
			return true // a closure may run at any time
		}
	}
	loop := t.OutermostLoop(e, born)
	return slices.ContainsFunc(t.adds, func(a bound.Add) bool { return a.Stmt.End() > e.Pos() || loop != nil && flow.Within(a.Stmt, loop) })
}

func (t *target) at(n ast.Node, what string) string {
	pos := t.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d %s", filepath.Base(pos.Filename), pos.Line, what)
}
