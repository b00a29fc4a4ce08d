package mapgrowth

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// findList reports a set that is filled with the keys of another map and never looked in, and says whether t is one.
// A slice of the keys does as well: they are distinct, and their order is still left to chance.
func (t *target) findList() bool {
	v := t.Var(t.expr)
	if v == nil || v.Kind() != types.LocalVar || t.Reassigned(v) {
		return false
	}
	made, _ := t.Init(v)
	store, _ := t.adds[0].Stmt.(*ast.AssignStmt)
	if made == nil || store == nil || len(t.adds) > 1 {
		return false
	}
	loop, _ := t.Loop(store).(*ast.RangeStmt)
	if loop == nil || !t.IsEmptyMake(made) || !t.addsKeyOnce(store, loop, v) {
		return false
	}
	walks, ok := t.walks(v, store, loop)
	if !ok || len(walks) == 0 {
		return false
	}
	d := t.Draft(made, "keep the keys in a slice; they are distinct, and %s is never looked in", v.Name())
	t.fillList(d, v, store, loop)
	costs := []rule.Cost{t.Cost(store, "runtime.mapassign")}
	for _, walk := range walks {
		d.InsertBefore(walk.Key, "_, ")
		costs = append(costs, t.Cost(analysis.Span{From: walk.Pos(), To: walk.Body.Lbrace}, "runtime.mapIter", "runtime.mapiter"))
		t.gradeOrder(d, v, walk, len(walks))
	}
	t.Found(rule.Site{
		Node: store, Costs: costs, Fixes: []*rule.Draft{d}, Doubtful: true, Title: "keeping keys in a map only to walk through them",
		Why:    "Each key is hashed as it goes in, and walking a map takes several times as long as walking a slice.",
		Remedy: "Keep them in a slice.",
	})
	return true
}

// gradeOrder holds a fix to account for giving all the walks of one set the same order.
func (t *target) gradeOrder(d *rule.Draft, v *types.Var, walk *ast.RangeStmt, walks int) {
	const check = "each walk of %s now has the same order, where each had its own; check that nothing draws lots that way"
	outer := t.OutermostLoop(walk, v.Pos())
	switch {
	case outer == nil && walks == 1:
	case outer != nil && t.searches(walk, outer):
		d.Prove(check, v.Name())
	default:
		d.Review(check, v.Name())
	}
}

// searches reports whether a walk looks for a name that each round of the outer loop declares anew.
// Any other test, such as one for room, may pass many keys, and leave the choice among them to chance.
func (t *target) searches(walk *ast.RangeStmt, outer ast.Stmt) bool {
	return analysis.Any(walk.Body, func(test *ast.IfStmt) bool {
		inputs := t.Free(test.Cond)
		ofKey := func(v *types.Var) bool { return analysis.DeclaredIn(v, walk) }
		ofRound := func(v *types.Var) bool { return analysis.DeclaredIn(v, outer) && !ofKey(v) }
		return t.comparesTexts(test.Cond) && slices.ContainsFunc(inputs, ofKey) && slices.ContainsFunc(inputs, ofRound)
	})
}

// comparesTexts recognises a == b and a call such as strings.EqualFold(a, b), for two strings.
func (t *target) comparesTexts(cond ast.Expr) bool {
	if test, ok := cond.(*ast.BinaryExpr); ok {
		return test.Op == token.EQL && t.IsBasic(test.X, types.IsString)
	}
	call, ok := cond.(*ast.CallExpr)
	if !ok || len(call.Args) != 2 {
		return false
	}
	return t.IsBasic(call.Args[0], types.IsString) && t.IsBasic(call.Args[1], types.IsString)
}

// addsKeyOnce reports whether store is set[k] = constant, for each key k of a map, in a loop that runs once for v.
func (t *target) addsKeyOnce(store *ast.AssignStmt, loop *ast.RangeStmt, v *types.Var) bool {
	if store.Tok != token.ASSIGN || len(store.Lhs) != 1 || !t.InList(store) {
		return false
	}
	lit, _ := store.Rhs[0].(*ast.CompositeLit)
	isEmpty := lit != nil && len(lit.Elts) == 0
	if !isEmpty && !t.IsConstant(store.Rhs[0]) {
		return false
	}
	if t.Declaration(t.Def(v)) == nil || t.Captured(v) || t.HasGoto(t.fn) {
		return false
	}
	if analysis.DeclaredIn(v, loop) || t.OutermostLoop(loop, v.Pos()) != nil {
		return false
	}
	key := t.Var(ast.Unparen(store.Lhs[0]).(*ast.IndexExpr).Index)
	if key == nil || loop.Tok != token.DEFINE || t.Reassigned(key) {
		return false
	}
	// In a set of another type, a key might not be hashable.
	if !types.Identical(key.Type(), t.Under(t.expr).(*types.Map).Key()) {
		return false
	}
	if t.Called(loop.X) == "reflect.Value.MapKeys" {
		return loop.Value == t.Def(key)
	}
	// A key that the loop deletes and stores again may come twice.
	return analysis.Is[*types.Map](t.Under(loop.X)) && loop.Key == t.Def(key) && t.onlyStoresLocally(loop)
}

// onlyStoresLocally reports whether a loop calls nothing that has an effect, and so deletes no key.
func (t *target) onlyStoresLocally(loop *ast.RangeStmt) bool {
	return t.Computes(loop) && !analysis.Any(loop.Body, func(call *ast.CallExpr) bool { return !t.Quiet(call) })
}

// walks lists the loops over the set's keys. ok is false if it has any other use than those and len, all after it is filled.
func (t *target) walks(v *types.Var, store ast.Stmt, fill *ast.RangeStmt) (walks []*ast.RangeStmt, ok bool) {
	for _, id := range t.Uses(v) {
		walk, _ := t.Parent(id).(*ast.RangeStmt)
		switch {
		case analysis.Within(id, store):
		case id.Pos() < fill.End():
			return nil, false
		case walk != nil && walk.Key != nil && walk.Value == nil:
			walks = append(walks, walk)
		case t.Measured(t.Parent(id)) == nil:
			return nil, false
		}
	}
	return walks, true
}

// fillList makes the set a slice, or takes the one that the loop ranges over if the set gets all of it.
func (t *target) fillList(d *rule.Draft, v *types.Var, store *ast.AssignStmt, loop *ast.RangeStmt) {
	declaration, key := t.Declaration(t.Def(v)), ast.Unparen(store.Lhs[0]).(*ast.IndexExpr).Index
	siblings, _ := t.Siblings(loop)
	takesAll := slices.Contains(loop.Body.List, ast.Stmt(store)) && t.Exits(loop.Body, loop) == 0
	usesKey := len(t.Uses(t.Var(key))) > 1
	canMove := slices.Contains(siblings, declaration) && !t.Commented(declaration) && !t.Commented(store)
	isList := takesAll && analysis.Is[*types.Slice](t.Under(loop.X))
	if isList && usesKey && canMove {
		d.Delete(declaration)
		d.AddAbove(loop, v.Name()+" := "+t.Text(loop.X))
		d.Replace(loop.X, v.Name())
		d.Delete(store)
		return
	}
	d.Replace(declaration, "var "+v.Name()+" []"+d.Type(t.TypeOf(key)))
	d.Move(store)
	d.Replace(store, v.Name()+" = "+d.Builtin("append")+"("+v.Name()+", "+t.Text(key)+")")
}
