// Package deferinloop is the cause defer-in-loop.
package deferinloop

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "defer-in-loop",
	Area:   "A dear way to do it",
	Title:  "deferring a call in a loop",
	Why:    "A defer in a loop goes on the heap, and waits with all the others until the function returns. Outside a loop, a defer costs next to nothing.",
	Remedy: "Move the loop's body into a function of its own, or make the call at the end of each round.",
	Before: "for _, s := range shards {\n\ts.mu.Lock()\n\tdefer s.mu.Unlock()\n\ttotal += s.n\n}",
	After:  "for _, s := range shards {\n\tfunc() {\n\t\ts.mu.Lock()\n\t\tdefer s.mu.Unlock()\n\t\ttotal += s.n\n\t}()\n}",
	HoldsBack: []string{
		"Always graded review: the calls run earlier, and in another order.",
		"Where the body returns or breaks out, the call is made directly, and so not after a panic. No edit where it recovers.",
	},
}, find)

const running = "runtime.deferreturn"

func find(p *rule.Pass) {
	for stmt := range analysis.Nodes[*ast.DeferStmt](p.Package) {
		loop := p.Loop(stmt)
		if list, i := p.Siblings(stmt); loop == nil || i+1 < len(list) && analysis.Is[*ast.ReturnStmt](list[i+1]) {
			continue // one just before a return runs once
		}
		costs := []rule.Cost{p.Cost(stmt, "runtime.deferproc", "runtime.deferrangefunc", "runtime.newobject", "runtime.mallocgc")}
		costs = append(costs, exitCosts(p, p.Func(stmt))...)
		fix := wrap(p, loop)
		if direct := callDirectly(p, loop, stmt); fix.Refused() && direct != nil {
			fix = direct
		}
		p.Found(rule.Site{Node: stmt, Costs: costs, Fixes: []*rule.Draft{fix}})
	}
}

// exitCosts selects a function's ways out, where its deferred calls run. Selecting
// only those lines keeps what the rest of it allocates out of the cost.
func exitCosts(p *rule.Pass, fn ast.Node) []rule.Cost {
	return analysis.Cached(p.Package, "costs of exits", fn, func() []rule.Cost {
		body := analysis.Body(fn)
		costs := []rule.Cost{p.Cost(analysis.Span{From: body.Rbrace, To: body.Rbrace}, running)}
		for ret := range analysis.Inside[*ast.ReturnStmt](body) {
			allocates := analysis.Has[*ast.CallExpr](ret) || analysis.Has[*ast.CompositeLit](ret)
			if !allocates && p.Func(ret) == fn {
				costs = append(costs, p.Cost(ret, running))
			}
		}
		return costs
	})
}

// wrap puts the loop's body in a function literal, in which a continue becomes a return.
func wrap(p *rule.Pass, loop ast.Stmt) *rule.Draft {
	body := analysis.Body(loop)
	d := p.Draft(loop, "give each round a function of its own, whose defer needs no allocation")
	d.Review("the deferred call now runs at the end of its round, and not when the function returns; nothing later may need what it releases")
	if p.Exits(body, loop)&^analysis.Continues != 0 {
		d.Refuse("the body returns or breaks out of the loop")
	}
	if p.HasCall(body, "recover") {
		d.Refuse("after a recover, the loop would go on")
	}
	d.AddAbove(body.List[0], "func() {")
	for branch := range analysis.Inside[*ast.BranchStmt](body) {
		if branch.Tok == token.CONTINUE && p.BranchTarget(branch) == loop {
			if d.Replace(branch, "return"); branch.Label != nil {
				d.Refuse("the loop's label could be left unused")
			}
		}
	}
	d.AddBelow(body.List[len(body.List)-1], "}()")
	return d
}

// callDirectly makes the call at the end of the round, and keeps it deferred where
// the function returns. It is nil unless the call can be written again there.
func callDirectly(p *rule.Pass, loop ast.Stmt, stmt *ast.DeferStmt) *rule.Draft {
	body := analysis.Body(loop)
	i := slices.Index(body.List, ast.Stmt(stmt))
	plain := len(stmt.Call.Args) == 0 && !analysis.Has[*ast.FuncLit](stmt) && !analysis.Has[*ast.CallExpr](stmt.Call.Fun)
	switch {
	case i < 0, !plain, p.HasGoto(body), p.SetsAny(stmt, stmt.End(), body.End()):
		return nil
	}
	d := p.Draft(loop, "make the call at the end of each round")
	d.Review("the call now runs at the end of its round, and not at all after a panic; nothing later may need what it releases")
	d.Delete(stmt)
	for _, later := range body.List[i+1:] {
		for exit := range analysis.Inside[ast.Stmt](later) {
			call := p.Text(stmt.Call)
			switch {
			case p.Func(exit) != p.Func(loop):
				continue
			case analysis.Is[*ast.ReturnStmt](exit):
				call = "defer " + call
			case !analysis.Is[*ast.BranchStmt](exit) || p.Exits(exit, loop) == 0:
				continue
			}
			if d.AddAbove(exit, call); !p.VisibleAt(stmt.Call, exit) {
				return nil
			}
		}
	}
	if last := body.List[len(body.List)-1]; last == stmt || analysis.Is[*ast.ReturnStmt](last) || analysis.Is[*ast.BranchStmt](last) {
		return nil
	}
	if !p.VisibleAt(stmt.Call, analysis.Span{From: body.Rbrace}) {
		return nil
	}
	d.AddBelow(body.List[len(body.List)-1], p.Text(stmt.Call))
	return d
}
