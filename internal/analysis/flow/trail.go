package flow

import (
	"go/ast"
	"go/types"
)

// A Trail is what becomes of some memory that belongs to a stretch of code.
// Storing it in a variable from outside that stretch counts as Kept.
type Trail struct {
	Fate
	// Exprs are all the expressions of the package that may refer to it.
	Exprs []ast.Expr

	region ast.Node
}

// Follow returns the trail of the value of e, which belongs to region.
func (p *Package) Follow(e ast.Expr, region ast.Node) Trail {
	return p.follow(e, region, func(t *tracker) { t.value(e) })
}

// FollowVar returns the trail of a local variable and of all that it refers to.
func (p *Package) FollowVar(v *types.Var, region ast.Node) Trail {
	return p.follow(p.Def(v), region, func(t *tracker) { t.variable(v, true) })
}

func (p *Package) follow(from, region ast.Node, start func(*tracker)) Trail {
	// What is remembered of parameters would keep the tracker out of their functions.
	fresh := *p
	fresh.params, fresh.trail = map[*types.Var]Fate{}, &Trail{region: region}
	t := fresh.track(p.Func(from))
	start(t)
	fresh.trail.Fate = t.fate
	return *fresh.trail
}

func (t *tracker) note(e ast.Expr) {
	if t.trail != nil {
		t.trail.Exprs = append(t.trail.Exprs, e)
	}
}

// leavesRegion reports whether assigning to target, a part of v, takes the memory out of its region.
func (t *tracker) leavesRegion(target ast.Expr, v *types.Var) bool {
	return t.trail != nil && Within(target, t.trail.region) && !DeclaredIn(v, t.trail.region)
}
