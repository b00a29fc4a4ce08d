package stringconcat

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// mostOperands keeps one expression readable.
const mostOperands = 32

// merge turns each run of neighbouring steps into one expression, which the
// compiler sizes and allocates once. whole says that only one is left.
func (t *target) merge() (d *rule.Draft, whole bool) {
	d = t.Draft(t.steps[0].stmt, "join the steps into one expression, which allocates once")
	v := t.Var(t.expr)
	runs := 0
	var operands []ast.Expr // of the run so far
	var previous ast.Stmt
	if init, _ := t.Init(v); init != nil && t.IsExactly(t.expr, types.String) {
		operands, previous = summands(t.Pass, init), t.Declaration(t.Def(v))
	}
	for _, s := range t.steps {
		list, i := t.Siblings(s.stmt)
		next := i > 0 && list[i] == s.stmt && list[i-1] == previous
		follows := next && t.onOwnLine(s.stmt, previous) && min(len(operands), len(s.operands)) > 0
		reads := slices.ContainsFunc(s.operands, func(e ast.Expr) bool { return len(t.mentions(e)) > 0 })
		// In one expression, a call runs before an index to its left can panic.
		overtakes := slices.ContainsFunc(s.operands, func(e ast.Expr) bool { return !t.Quiet(e) }) &&
			slices.ContainsFunc(operands, func(e ast.Expr) bool {
				return t.MayPanic(e) && (!analysis.Is[*ast.CallExpr](e) || t.Converted(e) != nil)
			})
		joined := slices.Concat(operands, s.operands)
		fits := follows && len(joined) <= mostOperands && !t.Exposed(v)
		if fits && !reads && !overtakes && t.OrderFree(joined) {
			d.InsertAfter(previous, " +")
			d.ReplaceRange(s.stmt.Pos(), s.operands[0].Pos(), "")
			operands = joined
		} else {
			runs++
			operands = s.operands
		}
		previous = s.stmt
	}
	return d, runs == 0
}

// onOwnLine rules out a semicolon between two statements.
func (t *target) onOwnLine(stmt, previous ast.Stmt) bool {
	return !strings.HasPrefix(strings.TrimSpace(t.TextRange(previous.End(), stmt.Pos())), ";")
}
