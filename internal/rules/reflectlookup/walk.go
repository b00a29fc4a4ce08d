package reflectlookup

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A walk is a loop over a struct's fields that uses their values too. Its body is divided
// into what depends only on the type, which moves to a table, and the rest, which stays.
type walk struct {
	*finder
	loop  ast.Stmt
	index *types.Var
	typ   ast.Expr   // gives the reflect.Type
	types []ast.Expr // every place where the body writes that
	// tagKeys are the places that write the key of the tags, if that is a setting such as d.tagName.
	tagKeys []ast.Expr
	// pinned holds the statements whose values other code changes or keeps, so that rounds cannot share them.
	pinned map[ast.Stmt]bool

	moved  []ast.Stmt
	lifted []*ast.CallExpr // calls in the statements that stay
	// static holds the variables that only moved statements have set so far, and seen those that others have read.
	static, seen map[*types.Var]bool
	// acted says that a statement which stays has come, and may have had an effect or left the round.
	acted bool
}

// readWalk returns the walk whose first look-up is call, or nil.
func (f *finder) readWalk(call *ast.CallExpr) *walk {
	if f.Called(call) != "reflect.Type.Field" {
		return nil
	}
	w := &walk{finder: f, loop: f.Loop(call), index: f.Var(call.Args[0]), pinned: map[ast.Stmt]bool{}}
	w.typ = ast.Unparen(analysis.Operand(call, analysis.Receiver))
	if w.loop == nil || w.index == nil || !w.countsFields() || !w.typeStays() {
		return nil
	}
	w.types = f.Occurrences(w.typ, w.body())
	w.findTagKey()
	for w.divide(); w.pinShared(); w.divide() {
	}
	if !analysis.WithinAny(call, w.taken()) {
		return nil
	}
	return w
}

func (w *walk) body() *ast.BlockStmt { return analysis.Body(w.loop) }

// countsFields reports whether the loop's header takes the index up to a NumField, and its body leaves it alone.
func (w *walk) countsFields() bool {
	header := analysis.Span{From: w.loop.Pos(), To: w.body().Pos()}
	if !analysis.DeclaredIn(w.index, header) || w.SetBetween(w.index, header.To, w.loop.End()) || !w.InList(w.loop) {
		return false
	}
	// Any further condition may be what makes sure that the type is a struct.
	if loop, ok := w.loop.(*ast.ForStmt); ok {
		cond, ok := ast.Unparen(loop.Cond).(*ast.BinaryExpr)
		if !ok || cond.Op == token.LAND || cond.Op == token.LOR {
			return false
		}
	}
	return slices.ContainsFunc(w.Idents(header), func(id *ast.Ident) bool {
		return id.Name == "NumField" || w.Var(id) != nil && w.HasName(w.Source(id), "NumField")
	})
}

// typeStays reports whether the type is a variable, or that of one, which the loop leaves alone.
func (w *walk) typeStays() bool {
	of := w.typ
	switch call, name := w.Call(of); name {
	case "reflect.Value.Type":
		of = analysis.Operand(call, analysis.Receiver)
	case "reflect.TypeOf":
		of = call.Args[0]
	}
	v := w.Var(of)
	if v == nil || w.TypeOf(w.typ).String() != "reflect.Type" {
		return false
	}
	return w.Private(v) && !analysis.DeclaredIn(v, w.loop) && !w.SetBetween(v, w.loop.Pos(), w.loop.End())
}

// findTagKey looks for a key of the tags that is a parameter or a field of one, and that the loop leaves alone.
func (w *walk) findTagKey() {
	for call := range analysis.Inside[*ast.CallExpr](w.body()) {
		if !w.readsTag(call) || w.tagKeys != nil {
			continue
		}
		key := call.Args[0]
		root, _ := w.Root(key)
		if root == nil || analysis.Global(root) || analysis.DeclaredIn(root, w.loop) {
			continue
		}
		places := w.Occurrences(key, w.body())
		changes := w.SetsAny(key, w.loop.Pos(), w.loop.End()) || slices.ContainsFunc(places, w.Sets)
		if !changes && !analysis.Has[*ast.IndexExpr](key) {
			w.tagKeys = places
		}
	}
}

func (w *walk) divide() {
	w.moved, w.lifted, w.acted = nil, nil, false
	w.static, w.seen = map[*types.Var]bool{}, map[*types.Var]bool{}
	for _, stmt := range w.body().List {
		if w.canMove(stmt) {
			w.moved = append(w.moved, stmt)
			for _, v := range w.declared(stmt) {
				w.static[v] = true
			}
			continue
		}
		for _, v := range w.Free(stmt) {
			w.seen[v] = true
			if w.SetBetween(v, stmt.Pos(), stmt.End()) {
				delete(w.static, v)
			}
		}
		w.lift(stmt)
		w.acted = w.acted || !w.onlyFetches(stmt)
	}
}

// declared lists the variables that a statement of the body declares for those after it.
func (w *walk) declared(stmt ast.Stmt) (vars []*types.Var) {
	for _, id := range w.Idents(stmt) {
		if v, ok := w.TypesInfo.Defs[id].(*types.Var); ok && v.Parent() == w.TypesInfo.Scopes[w.body()] {
			vars = append(vars, v)
		}
	}
	return vars
}

// onlyFetches reports whether stmt is like value := v.Field(i), which may as well not run for a field that is skipped.
func (w *walk) onlyFetches(stmt ast.Stmt) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE || w.Waits(stmt) {
		return false
	}
	return !analysis.Any(stmt, func(call *ast.CallExpr) bool {
		name := w.Called(call)
		return name != "reflect.Value.Field" && name != "reflect.Type.Field" && name != "reflect.Value.Type"
	})
}

func (w *walk) canMove(stmt ast.Stmt) bool {
	if w.pinned[stmt] || !w.dependsOnType(stmt) || analysis.Has[*ast.LabeledStmt](stmt) {
		return false
	}
	// What has been read must not change afterwards in the table, which holds one value for each variable.
	changes := func(v *types.Var) bool {
		return w.seen[v] && (w.SetBetween(v, stmt.Pos(), stmt.End()) || analysis.Shares(v.Type()) && !w.Pure(stmt))
	}
	if slices.ContainsFunc(w.Free(stmt), changes) {
		return false
	}
	labelled := analysis.Any(stmt, func(branch *ast.BranchStmt) bool { return branch.Label != nil })
	exits := w.Exits(stmt, w.loop)
	if labelled || exits&^analysis.Continues != 0 {
		return false
	}
	// The round may have ended before this, and no effect may be skipped.
	return !w.acted || exits == 0 && w.returns(stmt)
}

// dependsOnType reports whether n has no effect, and reads only the type, the index and the static variables.
func (w *walk) dependsOnType(n ast.Node) bool {
	if !w.Repeatable(n) || analysis.Has[*ast.FuncLit](n) || analysis.Has[*ast.DeferStmt](n) {
		return false
	}
	keepsAddress := func(e *ast.UnaryExpr) bool {
		return analysis.IsAddress(e) && !analysis.Is[*ast.CompositeLit](e.X) && !analysis.Is[*ast.CallExpr](w.Parent(e))
	}
	if analysis.Any(n, keepsAddress) {
		return false
	}
	return !slices.ContainsFunc(w.Idents(n), func(id *ast.Ident) bool {
		obj := w.TypesInfo.Uses[id]
		local := obj != nil && obj.Pkg() == w.Pkg && obj.Parent() != nil && !analysis.Global(obj)
		if !local || analysis.Is[*types.PkgName](obj) || analysis.DeclaredIn(obj, n) {
			return false
		}
		return obj != w.index && !w.static[w.Var(id)] && !analysis.WithinAny(id, slices.Concat(w.types, w.tagKeys))
	})
}

// returns is AlwaysReturns, given that the type is a struct with that field, and that a field's type is never nil.
func (w *walk) returns(n ast.Node) bool {
	sure := slices.Clone(w.types)
	for _, key := range w.tagKeys {
		sure = slices.AppendSeq(sure, analysis.Inside[ast.Expr](key))
	}
	for call := range analysis.Inside[*ast.CallExpr](n) {
		switch w.Called(call) {
		case "reflect.Type.Field":
			if w.Same(analysis.Operand(call, analysis.Receiver), w.typ) && w.Var(call.Args[0]) == w.index {
				sure = append(sure, call)
			}
		case "reflect.Type.Kind", "reflect.Type.Name", "reflect.Type.String":
			if of, ok := analysis.Operand(call, analysis.Receiver).(*ast.SelectorExpr); ok && analysis.TypeName(w.TypeOf(of.X)) == "reflect.StructField" {
				sure = append(sure, call)
			}
		}
	}
	return w.AlwaysReturns(n, sure...)
}

// lift finds the largest calls in a statement that stays which depend only on the type.
func (w *walk) lift(stmt ast.Stmt) {
	ast.Inspect(stmt, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || analysis.Is[*ast.ExprStmt](w.Parent(call)) || analysis.WithinAny(call, w.types) {
			return !analysis.Is[*ast.FuncLit](n)
		}
		if !w.Costly(call) || !w.dependsOnType(call) || !w.returns(call) {
			return true
		}
		hasError := analysis.Is[*types.Tuple](w.TypeOf(call)) && slices.ContainsFunc(w.Targets(call), func(e ast.Expr) bool {
			return !analysis.Blank(e) && analysis.IsError(w.TypeOf(e))
		})
		if hasError || !w.Reusable(call) && analysis.TypeName(w.TypeOf(call)) != "reflect.StructField" {
			return true
		}
		w.lifted = append(w.lifted, call)
		return false
	})
}

// taken lists the code that moves to the table.
func (w *walk) taken() (nodes []ast.Node) {
	for _, stmt := range w.moved {
		nodes = append(nodes, stmt)
	}
	for _, call := range w.lifted {
		nodes = append(nodes, call)
	}
	return nodes
}

// readsLeft lists the mentions of v in the code that stays.
func (w *walk) readsLeft(v *types.Var) []*ast.Ident {
	taken := w.taken()
	return slices.DeleteFunc(slices.Clone(w.Uses(v)), func(id *ast.Ident) bool { return analysis.WithinAny(id, taken) })
}

// pinShared keeps in the loop a statement whose value rounds could not share, and reports whether there was one.
func (w *walk) pinShared() bool {
	for _, stmt := range w.moved {
		for _, v := range w.declared(stmt) {
			if w.cannotShare(v, stmt) {
				w.pinned[stmt] = true
				return true
			}
		}
	}
	return false
}

func (w *walk) cannotShare(v *types.Var, stmt ast.Stmt) bool {
	left := w.readsLeft(v)
	if len(left) == 0 {
		return false
	}
	if !slices.ContainsFunc(left, func(id *ast.Ident) bool { return !w.Assigned(id) }) {
		return true // it would be left unused
	}
	if analysis.IsError(v.Type()) {
		return w.failure(stmt) == nil
	}
	var usage analysis.Usage
	for _, id := range left {
		usage |= w.UsageOf(id)
	}
	if analysis.TypeName(v.Type()) == "reflect.StructField" {
		return usage&analysis.Changed != 0 // all that it shares is its Index
	}
	return !usage.ReadOnly()
}

// failure returns the check that leaves the round if the call in stmt fails, or nil.
func (w *walk) failure(stmt ast.Stmt) *ast.IfStmt {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 || !analysis.Is[*ast.CallExpr](assign.Rhs[0]) {
		return nil
	}
	check := w.ErrorCheck(assign.Rhs[0])
	if check == nil || !w.Leaves(check.Body) || slices.Contains(w.moved, ast.Stmt(check)) {
		return nil
	}
	return check
}
