// Package mapgrowth is the cause map-growth.
package mapgrowth

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
	"github.com/pitstop/pitstop/internal/rule/reuse"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "map-growth",
	Area:   "Allocation",
	Title:  "growing a map step by step",
	Why:    "Each time a map fills up, it allocates a larger table and hashes every key again.",
	Remedy: "Give make the expected number of keys.",
	Before: "pos := make(map[string]int)\nfor i, d := range docs {\n\tpos[d.Slug] = i\n}",
	After:  "pos := make(map[string]int, len(docs))\nfor i, d := range docs {\n\tpos[d.Slug] = i\n}",
	HoldsBack: []string{
		"No edit where another function makes the map, or the loop's header does not say how often it runs.",
		"A store outside any loop says nothing of the map's final size, so the advice there is to keep fewer keys.",
		"A size that is only a number is capped. It is graded review if a round can fail, since the number may come from outside.",
		"Graded review where keys are filtered or may repeat, as any can but an index or another map's key: the unused room would stay in memory.",
		"A map that is gone when its function returns is then also offered a safe size, of at most about 32 kB.",
		"Such a map is also offered for use again, above its loop or from a pool, for as long as it has at most 1,024 keys.",
		"A set that gets the keys of another map, and is only walked through, becomes a slice.",
	},
}, find)

// growing names the runtime's functions that enlarge a map, in Swiss tables and in the older buckets.
var growing = []string{
	"internal/runtime/maps.(*table).rehash", "internal/runtime/maps.(*Map).growTo",
	"runtime.hashGrow", "runtime.growWork",
}

// A target is a map that one function stores into.
type target struct {
	*rule.Pass
	expr ast.Expr
	fn   ast.Node
	adds []bound.Add
	// updates says that a store builds on the key's old value, so keys are meant to repeat.
	updates bool
	// repeats says that a store's key is not shown to be new in each round.
	repeats bool
}

func find(p *rule.Pass) {
	var targets []*target
	byPlace := map[analysis.Place]*target{}
	for index := range analysis.Nodes[*ast.IndexExpr](p.Package) {
		if !analysis.Is[*types.Map](p.Under(index.X)) || !p.Assigned(index) {
			continue
		}
		fn, stmt := p.Func(index), p.Parent(index).(ast.Stmt)
		place := p.PlaceIn(fn, index.X)
		if byPlace[place] == nil {
			byPlace[place] = &target{Pass: p, expr: ast.Unparen(index.X), fn: fn}
			targets = append(targets, byPlace[place])
		}
		t := byPlace[place]
		t.adds = append(t.adds, bound.Add{Stmt: stmt, Count: 1})
		assign, _ := stmt.(*ast.AssignStmt)
		t.updates = t.updates || assign == nil || assign.Tok != token.ASSIGN || p.Same(p.AppendBase(assign.Rhs[0]), index)
		t.repeats = t.repeats || t.updates || !t.isNewEachRound(index.Index)
	}
	for _, t := range targets {
		if !t.findList() {
			t.report()
		}
	}
}

func (t *target) report() {
	site := rule.Site{Node: t.adds[0].Stmt}
	values := t.Values(t.expr, t.fn)
	var made ast.Expr
	var loop ast.Stmt
	for _, add := range t.adds {
		site.Costs = append(site.Costs, t.Cost(add.Stmt, growing...))
		if loop == nil {
			if made = t.creation(analysis.Between(values, analysis.Span{To: add.Pos()})); made != nil {
				loop = t.OutermostLoop(add.Stmt, made.Pos())
			}
			if loop != nil {
				site.Node = add.Stmt
			}
		}
	}
	call, _ := t.Call(made)
	again := reuse.Map(t.Pass, t.Var(t.expr))
	switch {
	case made == nil:
		site.Withheld = "the map is made elsewhere"
	case call != nil && !t.IsEmptyMake(made) && !t.IsConstant(call.Args[1]):
		if again != nil && !again.Refused() {
			t.Found(rule.Site{
				Node: made, Fixes: []*rule.Draft{again}, Doubtful: true, Title: "making a map only to throw it away",
				Why:    "Its table is allocated and collected each time, though nothing needs it afterwards.",
				Remedy: "Use it again: declare it outside the loop, or take it from a sync.Pool, and clear it.",
			})
		}
		return
	case loop == nil && t.Var(t.expr) != nil && t.Loop(site.Node) == nil:
		return
	case loop == nil:
		site.Withheld = "no one loop makes all the stores"
	case !t.IsEmptyMake(made):
		site.Withheld = "the map starts with a size or with entries"
	default:
		t.offer(&site, made, loop)
	}
	if !slices.ContainsFunc(t.adds, func(a bound.Add) bool { return t.Loop(a.Stmt) != nil }) {
		site.Remedy = "No loop here fills the map: it grows from call to call. Look at why it gets so many keys, and delete those that are done with, or clear it and use it again."
	}
	if again != nil && !again.Refused() {
		site.Fixes, site.Doubtful = append(site.Fixes, again), site.Doubtful || len(site.Fixes) == 0 || site.Fixes[0].Refused()
	}
	t.Found(site)
}

// creation returns the last of the target's values that makes a map, or nil.
func (t *target) creation(values []ast.Expr) ast.Expr {
	for _, e := range slices.Backward(values) {
		makes := t.Called(e) == "make" || analysis.Is[*ast.CompositeLit](e)
		if makes && t.Func(e) == t.fn {
			return e
		}
	}
	return nil
}

// isNewEachRound reports whether a key is a loop's counter, its index, or the key of the map that it ranges over.
func (t *target) isNewEachRound(key ast.Expr) bool {
	v := t.Var(key)
	if v == nil || t.Def(v) == nil {
		return false
	}
	if loop, ok := t.Parent(t.Def(v)).(*ast.RangeStmt); ok {
		// A channel and an iterator may give one value many times.
		gives := analysis.Is[*types.Chan](t.Under(loop.X)) || analysis.Is[*types.Signature](t.Under(loop.X))
		return loop.Key == t.Def(v) && !gives && !t.Reassigned(v)
	}
	loop, ok := t.Parent(t.Parent(t.Def(v))).(*ast.ForStmt)
	return ok && t.CounterOf(loop).Var == v && !t.SetBetween(v, loop.Body.Pos(), loop.End())
}

// staysSmall reports whether a loop deletes keys too, or stores under one that comes back in each of its rounds.
func (t *target) staysSmall(loop ast.Stmt) bool {
	return slices.ContainsFunc(t.Occurrences(t.expr, loop), func(e ast.Expr) bool {
		store, ok := t.Parent(e).(*ast.IndexExpr)
		if !ok || !t.Assigned(store) {
			name := t.Called(t.Parent(e))
			return name == "delete" || name == "clear"
		}
		key := t.Var(store.Index)
		if key == nil {
			return false
		}
		if !analysis.DeclaredIn(key, loop) {
			return t.Unchanged(store.Index, loop.Pos(), loop.End())
		}
		inner := t.Loop(store)
		_, index := t.Walks(inner)
		return inner != loop && (key == index || key == t.CounterOf(inner).Var)
	})
}

func (t *target) offer(site *rule.Site, made ast.Expr, loop ast.Stmt) {
	m := t.Under(t.expr).(*types.Map)
	slot := t.SizeOf(m.Key()) + t.SizeOf(m.Elem())
	d := t.Draft(loop, "size %s from the loop's bound; a size is only a hint", t.Text(t.expr))
	site.Fixes = []*rule.Draft{d}
	size := bound.Of(t.Pass, d, loop, t.adds, slot)
	if d.Refused() {
		return
	}
	repeats := t.repeats || t.staysSmall(loop)
	site.Doubtful = repeats || size.Filtered()
	if repeats && !size.Small {
		d.Review("room is set aside for a new key in every round, and stays; check that few of the keys repeat")
	}
	t.remake(d, made, size)
	if !d.Safe() && bound.Brief(t.Pass, t.expr) {
		capped := t.Draft(loop, "size %s from the loop's bound, up to a small limit; a size is only a hint", t.Text(t.expr))
		t.remake(capped, made, bound.Capped(t.Pass, capped, loop, t.adds, slot))
		site.Fixes = append(site.Fixes, capped)
	}
}

// remake gives the size to the expression that made the map.
func (t *target) remake(d *rule.Draft, made ast.Expr, size bound.Estimate) {
	var typ ast.Expr
	if call, _ := t.Call(made); call != nil {
		typ = call.Args[0]
	} else {
		typ = made.(*ast.CompositeLit).Type
	}
	if !size.Remake(analysis.Enclosing[ast.Stmt](t, made), made, fmt.Sprintf("%s(%s, %s)", d.Builtin("make"), t.Text(typ), size.Size)) {
		d.Refuse("the size is not known yet where the map is made")
	}
}
