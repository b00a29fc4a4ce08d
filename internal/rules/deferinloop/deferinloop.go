// Package deferinloop is the cause defer-in-loop.
package deferinloop

import (
	"go/ast"
	"go/token"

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
		"No edit where the body returns, breaks out or recovers.",
	},
}, find)

const running = "runtime.deferreturn"

func find(p *rule.Pass) {
	for stmt := range rule.Nodes[*ast.DeferStmt](p) {
		loop := p.Flow.Loop(stmt)
		if loop == nil {
			continue
		}
		costs := []rule.Cost{p.Cost(stmt, "runtime.deferproc", "runtime.deferrangefunc", "runtime.newobject", "runtime.mallocgc")}
		// The calls run at the function's ways out. Selecting only those lines
		// keeps what the rest of it allocates out of the cost.
		body := rule.Body(p.Flow.Func(stmt))
		costs = append(costs, p.Cost(&ast.EmptyStmt{Semicolon: body.Rbrace, Implicit: true}, running))
		for ret := range rule.Inside[*ast.ReturnStmt](body) {
			if !rule.Has[*ast.CallExpr](ret) && !rule.Has[*ast.CompositeLit](ret) {
				costs = append(costs, p.Cost(ret, running))
			}
		}
		p.Found(rule.Site{Node: stmt, Costs: costs, Fixes: []*rule.Draft{wrap(p, loop)}})
	}
}

// wrap puts the loop's body in a function literal, in which a continue becomes a return.
func wrap(p *rule.Pass, loop ast.Stmt) *rule.Draft {
	body := rule.Body(loop)
	d := p.Draft(loop, "give each round a function of its own, whose defer needs no allocation")
	d.Review("the deferred call now runs at the end of its round, and not when the function returns; nothing later may need what it releases")
	if p.Exits(body, loop)&^rule.Continues != 0 {
		d.Refuse("the body returns or breaks out of the loop")
	}
	for call := range rule.Inside[*ast.CallExpr](body) {
		if p.Flow.Builtin(call) == "recover" {
			d.Refuse("after a recover, the loop would go on")
		}
	}
	d.AddAbove(body.List[0], "func() {")
	for branch := range rule.Inside[*ast.BranchStmt](body) {
		if branch.Tok == token.CONTINUE && p.BranchTarget(branch) == loop {
			if d.Replace(branch, "return"); branch.Label != nil {
				d.Refuse("the loop's label could be left unused")
			}
		}
	}
	d.AddBelow(body.List[len(body.List)-1], "}()")
	return d
}
