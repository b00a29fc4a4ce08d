package safeguards

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// noteStamp looks at x++. A narrow counter that marks things as seen comes round to its old values, unless that is tested for.
func (s *scanner) noteStamp(step *ast.IncDecStmt) {
	field, isField := step.X.(*ast.SelectorExpr)
	basic, isBasic := s.info.TypeOf(step.X).Underlying().(*types.Basic)
	if !isField || !isBasic || !slices.Contains([]types.BasicKind{types.Int8, types.Uint8, types.Int16, types.Uint16}, basic.Kind()) {
		return
	}
	isCounter := func(e ast.Expr) bool { return types.ExprString(e) == types.ExprString(field) }
	var isStamp, isBounded bool
	for node := range ast.Preorder(s.stack[0]) {
		test, ok := node.(*ast.BinaryExpr)
		if !ok || test.Op.Precedence() != token.EQL.Precedence() || !isCounter(test.X) && !isCounter(test.Y) {
			continue
		}
		isBounded = isBounded || s.info.Types[test.X].Value != nil || s.info.Types[test.Y].Value != nil
		isStamp = isStamp || is[*ast.IndexExpr](test.X) || is[*ast.IndexExpr](test.Y)
	}
	if isStamp && !isBounded {
		s.add(wrapping, field.Sel.Name)
	}
}
