// Package mapgrowth is the cause map-growth.
package mapgrowth

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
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
		"A size that is only a number is capped, since the loop may stop early.",
		"Where keys may repeat or are filtered, a size can cost more than it saves, so only tune offers the edit.",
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
}

func find(p *rule.Pass) {
	var targets []*target
	for index := range rule.Nodes[*ast.IndexExpr](p) {
		if !rule.Is[*types.Map](p.Under(index.X)) || !p.Flow.Assigned(index) {
			continue
		}
		fn, stmt := p.Flow.Func(index), p.Flow.Parent(index).(ast.Stmt)
		i := slices.IndexFunc(targets, func(t *target) bool { return t.fn == fn && p.Same(t.expr, index.X) })
		if i < 0 {
			i, targets = len(targets), append(targets, &target{Pass: p, expr: ast.Unparen(index.X), fn: fn})
		}
		t := targets[i]
		t.adds = append(t.adds, bound.Add{Stmt: stmt, Count: 1})
		assign, _ := stmt.(*ast.AssignStmt)
		t.updates = t.updates || assign == nil || assign.Tok != token.ASSIGN || p.Same(p.AppendBase(assign.Rhs[0]), index)
	}
	for _, t := range targets {
		t.report()
	}
}

func (t *target) report() {
	site := rule.Site{Node: t.adds[0].Stmt}
	var made ast.Expr
	var loop ast.Stmt
	for _, add := range t.adds {
		site.Costs = append(site.Costs, t.Cost(add.Stmt, growing...))
		if loop == nil {
			if made = t.creation(add.Stmt); made != nil {
				loop = t.OutermostLoop(add.Stmt, made.Pos())
			}
			if loop != nil {
				site.Node = add.Stmt
			}
		}
	}
	call, _ := t.Call(made)
	switch {
	case made == nil:
		site.Withheld = "the map is made elsewhere"
	case call != nil && !t.IsEmptyMake(made) && !t.IsConstant(call.Args[1]):
		return
	case loop == nil && t.Flow.Var(t.expr) != nil && t.Flow.Loop(site.Node) == nil:
		return
	case loop == nil:
		site.Withheld = "no one loop makes all the stores"
	case !t.IsEmptyMake(made):
		site.Withheld = "the map starts with a size or with entries"
	default:
		t.offer(&site, made, loop)
	}
	if !slices.ContainsFunc(t.adds, func(a bound.Add) bool { return t.Flow.Loop(a.Stmt) != nil }) {
		site.Remedy = "No loop here fills the map: it grows from call to call. Look at why it gets so many keys, and delete those that are done with, or clear it and use it again."
	}
	t.Found(site)
}

// creation returns the last expression before stmt that makes the target, or nil.
func (t *target) creation(stmt ast.Stmt) (made ast.Expr) {
	sel, _ := t.expr.(*ast.SelectorExpr)
	for e := range rule.Inside[ast.Expr](t.fn) {
		if _, name := t.Call(e); name != "make" && !rule.Is[*ast.CompositeLit](e) || e.Pos() > stmt.Pos() || t.Flow.Func(e) != t.fn {
			continue
		}
		to := t.Flow.Targets(e)
		field, _ := t.Flow.Parent(e).(*ast.KeyValueExpr)
		if len(to) == 1 && t.Same(to[0], t.expr) || field != nil && sel != nil && t.Same(field.Key, sel.Sel) {
			made = ast.Unparen(e)
		}
	}
	return made
}

func (t *target) offer(site *rule.Site, made ast.Expr, loop ast.Stmt) {
	m := t.Under(t.expr).(*types.Map)
	d := t.Draft(loop, "size %s from the loop's bound; a size is only a hint", t.Text(t.expr))
	site.Fixes = []*rule.Draft{d}
	size := bound.Of(t.Pass, d, loop, t.adds, t.SizeOf(m.Key())+t.SizeOf(m.Elem()))
	if d.Refused() {
		return
	}
	site.Doubtful = t.updates || size.Filtered()
	var typ ast.Expr
	if call, _ := t.Call(made); call != nil {
		typ = call.Args[0]
	} else {
		typ = made.(*ast.CompositeLit).Type
	}
	if !size.Remake(flow.Enclosing[ast.Stmt](t.Flow, made), made, fmt.Sprintf("%s(%s, %s)", d.Builtin("make"), t.Text(typ), size.Size)) {
		d.Refuse("the size is not known yet where the map is made")
	}
}
