package blocks

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

// A slip in a condition often shows only where one operand decides it, or where the two sides of
// a comparison are equal. No block stands for that, so in a changed function each operand gets hints.

// hints returns those of a declaration, probe.Outcomes in a row for each operand. The first has the operand.
func hints(decl ast.Node, isChanged func(token.Pos) bool) []Block {
	var found []Block
	ast.PreorderStack(decl, nil, func(node ast.Node, stack []ast.Node) bool {
		if mustStayConstant(node) {
			return false
		}
		operand, ok := node.(ast.Expr)
		if !ok || !isComparison(operand) && !isOperandOfCondition(operand, stack) {
			return true
		}
		outcomes := slices.Repeat([]Block{{IsHint: true, Favoured: isChanged(operand.Pos())}}, probe.Outcomes)
		outcomes[0].operand = operand
		found = append(found, outcomes...)
		return true
	})
	return found
}

func mustStayConstant(node ast.Node) bool {
	if group, ok := node.(*ast.GenDecl); ok {
		return group.Tok == token.CONST
	}
	return is[*ast.ArrayType](node)
}

func hasOperator(node ast.Node, operators ...token.Token) bool {
	e, ok := node.(*ast.BinaryExpr)
	return ok && slices.Contains(operators, e.Op)
}

func isOrdering(e ast.Expr) bool { return hasOperator(e, token.LSS, token.LEQ, token.GTR, token.GEQ) }

func isComparison(e ast.Expr) bool { return isOrdering(e) || hasOperator(e, token.EQL, token.NEQ) }

// joinsOperands reports whether a node makes one condition of others.
func joinsOperands(node ast.Node) bool {
	if not, ok := node.(*ast.UnaryExpr); ok {
		return not.Op == token.NOT
	}
	return is[*ast.ParenExpr](node) || hasOperator(node, token.LAND, token.LOR)
}

// isOperandOfCondition leaves out those outside an if or a for, where a probe would lose a declared type of bool.
func isOperandOfCondition(e ast.Expr, stack []ast.Node) bool {
	if joinsOperands(e) {
		return false
	}
	var whole ast.Node = e
	for _, parent := range slices.Backward(stack) {
		switch parent := parent.(type) {
		case *ast.IfStmt:
			return parent.Cond == whole
		case *ast.ForStmt:
			return parent.Cond == whole
		}
		if !joinsOperands(parent) {
			break
		}
		whole = parent
	}
	return false
}

// hintProbe returns what goes around an operand. The whole is an untyped bool, as a comparison is.
func (f *file) hintProbe(id int, operand ast.Expr) (before, after string) {
	const yes, no = "(0 == 0)", "(0 != 0)" // the user may have declared true and false
	atBound := no
	if isOrdering(operand) && f.canRepeat(operand) {
		sides := operand.(*ast.BinaryExpr)
		atBound = fmt.Sprintf("(%s) == (%s)", f.text(sides.X), f.text(sides.Y))
	}
	return fmt.Sprintf("(pitstopProbe.Test(%d, %s, %s == (", id, atBound, yes), fmt.Sprintf(")) == %s)", yes)
}

// canRepeat reports whether an expression can be written and evaluated twice with nothing changed.
func (f *file) canRepeat(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch node := node.(type) {
		case *ast.CallExpr:
			if name, ok := node.Fun.(*ast.Ident); !ok || name.Name != "len" {
				return false
			}
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return false
			}
		case *ast.FuncLit:
			return false
		}
	}
	return f.line(e.Pos()) == f.line(e.End())
}

func (f *file) text(node ast.Node) []byte {
	return f.src[f.lines.Offset(node.Pos()):f.lines.Offset(node.End())]
}

// markGuarded marks the first block behind each condition that has changed.
func markGuarded(found []Block, decl ast.Node, isChanged func(token.Pos) bool) {
	for node := range ast.Preorder(decl) {
		test, ok := node.(*ast.IfStmt)
		if !ok || !isChanged(test.Cond.Pos()) && !isChanged(test.Cond.End()) {
			continue
		}
		if b := firstIn(found, test.Body); b != nil {
			b.guarded = true
		}
	}
}

// firstIn returns the block with which a body begins, or nil if the body is dead.
func firstIn(found []Block, body *ast.BlockStmt) *Block {
	i := slices.IndexFunc(found, func(b Block) bool { return b.from == body.Lbrace })
	if i < 0 {
		return nil
	}
	return &found[i]
}

// IncludeGuarded has the blocks behind a changed condition count as changed. That is for the old side:
// if a condition never held there, nobody knows whether its successor would.
func (s *Set) IncludeGuarded() {
	for id, b := range s.Blocks {
		s.Blocks[id].Changed = b.Changed || b.guarded
	}
}
