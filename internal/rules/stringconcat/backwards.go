package stringconcat

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// backwards is for a loop that only puts text in front, s = x + s. It collects
// the pieces, and joins them last first. It returns nil for any other loop.
func (t *target) backwards(loop ast.Stmt) *rule.Draft {
	v, mentions := t.Var(t.expr), t.mentions(loop)
	switch {
	case v == nil, t.Exposed(v), !t.IsExactly(t.expr, types.String):
		return nil
	case !t.InList(loop), !t.EndsBelow(loop), len(mentions)%2 != 0:
		return nil
	}
	var sums []*ast.BinaryExpr
	for pair := range slices.Chunk(mentions, 2) {
		s, isStep := t.stepAt(t.Parent(pair[0]))
		if !isStep || s.operands != nil {
			return nil
		}
		sum, ok := s.stmt.Rhs[0].(*ast.BinaryExpr)
		if !ok || sum.Y != pair[1] {
			return nil
		}
		sums = append(sums, sum)
	}
	d := t.Draft(loop, "collect the pieces, and join them once, last first")
	d.NeedGo("go1.21")
	if analysis.ReturnsBare(loop, v) {
		d.Refuse("a bare return would miss the loop's text")
	}
	name := t.LocalName(loop, "pieces", "prefixes")
	d.AddAbove(loop, fmt.Sprintf("%s := []%s{%s}", name, d.Builtin("string"), v.Name()))
	for _, sum := range sums {
		d.ReplaceRange(t.Parent(sum).Pos(), sum.Pos(), fmt.Sprintf("%s = %s(%[1]s, ", name, d.Builtin("append")))
		d.ReplaceRange(sum.X.End(), sum.End(), ")")
	}
	d.AddBelow(loop, fmt.Sprintf("%s(%s)\n%s = %s(%[2]s, \"\")", d.Qualify("slices", "Reverse"), name, v.Name(), d.Qualify("strings", "Join")))
	return d
}
