package seeds

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// Ordinary inputs get past the least threshold by themselves, and none can be built past the greatest.
const leastThreshold, greatestThreshold = 16, 32 << 20

var wrapsAt = map[string]int{"int8": 1 << 7, "uint8": 1 << 8, "int16": 1 << 15, "uint16": 1 << 16}

// Thresholds returns the sizes and counts that the code below node may treat in another way than
// smaller ones: the constants that it compares with, divides by, allocates or declares, and where its counters wrap.
func Thresholds(node ast.Node, info *types.Info) []int {
	var found []int
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		if step, ok := n.(*ast.IncDecStmt); ok && info.TypeOf(step.X) != nil {
			if count, isNarrow := wrapsAt[info.TypeOf(step.X).Underlying().String()]; isNarrow {
				found = append(found, count)
			}
		}
		expr, ok := n.(ast.Expr)
		if !ok || len(stack) == 0 || info.Types[expr].Value == nil {
			return true
		}
		whole := constant.ToInt(info.Types[expr].Value)
		if whole.Kind() != constant.Int {
			return false
		}
		value, _ := constant.Int64Val(whole)
		inRange := leastThreshold <= value && value <= greatestThreshold
		if inRange && isCount(info.Types[expr].Type) && setsLimit(stack[len(stack)-1]) {
			found = append(found, int(value))
		}
		return false
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// isCount leaves out characters and durations.
func isCount(t types.Type) bool {
	return !slices.Contains([]string{"byte", "uint8", "rune", "untyped rune", "time.Duration"}, t.String())
}

// setsLimit reports whether a constant that stands directly in parent may be a limit.
func setsLimit(parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.BinaryExpr:
		return parent.Op.Precedence() == token.EQL.Precedence() || slices.Contains([]token.Token{token.REM, token.QUO, token.AND}, parent.Op)
	case *ast.CompositeLit:
		return false // a table
	}
	return true
}
