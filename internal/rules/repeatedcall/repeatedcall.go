// Package repeatedcall is the cause repeated-call.
package repeatedcall

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "repeated-call",
	Area:   "Work done again",
	Title:  "repeating a call whose arguments do not change",
	Why:    "The call has no effect, and a loop gives it the same arguments on every round, so it gives the same result each time.",
	Remedy: "Make the call once, above the loop. Where the loop is in a caller, pass the result down.",
	Before: "for _, d := range docs {\n\tif strings.Contains(d.Text, strings.ToLower(query)) {\n\t\tn++\n\t}\n}",
	After:  "queryLower := strings.ToLower(query)\nfor _, d := range docs {\n\tif strings.Contains(d.Text, queryLower) {\n\t\tn++\n\t}\n}",
	HoldsBack: []string{
		"No match where the result is changed or kept, or where the loop may change what the call reads.",
		"The loop may be a function literal, or up to three callers away in the same package. A function with other callers keeps its signature, and gets a twin.",
		"A call that may panic or fail, or whose size the loop tests, is still made at its first use, with sync.OnceValue. Before Go 1.21 it moves up for review.",
		"Graded review where the call reads through a pointer, and the loop calls code that cannot be seen into.",
	},
}, find)

func find(p *rule.Pass) {
	for decl := range analysis.Nodes[*ast.FuncDecl](p.Package) {
		if decl.Body == nil || p.InTest(decl) {
			continue
		}
		var taken []ast.Node
		for _, call := range candidates(p, decl) {
			if analysis.WithinAny(call, taken) {
				continue
			}
			if m := planMove(p, decl, call); m != nil {
				p.Found(m.site())
				taken = append(taken, m.gone...)
			}
		}
	}
}

// candidates lists the calls of a function that may be worth moving. Each comes before those whose results it uses.
func candidates(p *rule.Pass, decl *ast.FuncDecl) (calls []*ast.CallExpr) {
	for call := range analysis.Inside[*ast.CallExpr](decl.Body) {
		switch p.Parent(call).(type) {
		case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
			continue
		}
		// Two other rules know more about these.
		name := p.Called(call)
		if strings.HasPrefix(name, "regexp.") && !strings.HasPrefix(name, "regexp.Regexp.") || name == "strings.NewReplacer" {
			continue
		}
		if len(p.Free(call)) == 0 || isLastAct(p, call) {
			continue
		}
		if p.Costly(call) && !p.Constant(call) {
			calls = append(calls, call)
		}
	}
	slices.SortStableFunc(calls, func(a, b *ast.CallExpr) int { return int(b.End() - a.End()) })
	return calls
}

// isLastAct reports whether a call is on the way to a panic, or out of its loop, and so is not repeated.
func isLastAct(p *rule.Pass, call *ast.CallExpr) bool {
	list, _ := p.Siblings(p.Line(call))
	if len(list) == 0 || p.Func(list[0]) != p.Func(call) {
		return false
	}
	switch last := list[len(list)-1].(type) {
	case *ast.ReturnStmt:
		loop := p.Loop(last)
		return loop != nil && p.Loop(call) == loop && p.Exits(p.Parent(last), loop)&analysis.Continues == 0
	case *ast.ExprStmt:
		return p.Called(last.X) == "panic" && p.Line(call) == last
	}
	return false
}

// A move takes a call out of what repeats it.
type move struct {
	*rule.Pass
	call  *ast.CallExpr
	exprs []ast.Expr // the call, and those that are sure to give the same
	gone  []ast.Node // those, and the statements that only serve them; fix sets it
	// Either the call's own function repeats it, or its callers do.
	place *place
	level *level
}

func planMove(p *rule.Pass, decl *ast.FuncDecl, call *ast.CallExpr) *move {
	m := &move{Pass: p, call: call}
	formula := func(e ast.Expr) func(lift.Region) (lift.Formula, bool) {
		return func(r lift.Region) (lift.Formula, bool) { return r.Formula(e) }
	}
	search := &search{p, map[*ast.FuncDecl]bool{}}
	region := lift.Region{Pass: p}
	var f lift.Formula
	if m.level = search.inCallers(call, formula(call), 1); m.level != nil {
		region.Node, f = decl, m.level.formula
	} else if m.place = search.above(call, formula(call)); m.place != nil {
		region.Node, f = m.place.repeater, m.place.formula
	} else {
		return nil
	}
	for _, e := range p.Occurrences(call, region.Node) {
		other, ok := region.Formula(e)
		if ok && other.String() == f.String() && p.Func(e) == p.Func(call) && !analysis.Is[*ast.ExprStmt](p.Parent(e)) {
			m.exprs = append(m.exprs, e)
		}
	}
	if !slices.Contains(m.exprs, ast.Expr(call)) {
		m.exprs = []ast.Expr{call} // it holds a literal, which Occurrences does not compare
	}
	return m
}

func (m *move) site() rule.Site {
	site := rule.Site{Node: m.call, Fixes: []*rule.Draft{m.fix()}, Doubtful: true}
	for _, n := range m.gone {
		site.Costs = append(site.Costs, m.costs(n)...)
	}
	if m.level != nil {
		first := m.level.places()[0]
		site.Why = "The call has no effect, and a loop in " + m.FuncName(first.anchor) + " gives it the same arguments on every round, so it gives the same result each time."
	}
	return site
}

// costs selects the calls in n. The line may have others, which stay.
func (m *move) costs(n ast.Node) []rule.Cost {
	var under []string
	for call := range analysis.Inside[*ast.CallExpr](n) {
		under = append(under, m.ProfileNames(call)...)
	}
	if under == nil {
		return nil
	}
	return []rule.Cost{m.Cost(n, under...)}
}

// fails reports whether the call gives several results, of which the last is most often an error.
func (m *move) fails() bool { return analysis.Is[*types.Tuple](m.TypeOf(m.call)) }
