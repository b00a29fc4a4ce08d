package serialwork

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

func (s *scope) assign(n *ast.AssignStmt) {
	if rest, ok := s.gathers(n); ok {
		for _, e := range rest {
			s.walk(e)
		}
		s.write(n.Lhs[0], true, false)
		return
	}
	for _, e := range n.Rhs {
		s.walk(e)
	}
	plain := n.Tok == token.ASSIGN || n.Tok == token.DEFINE
	adds := slices.Contains([]token.Token{token.ADD_ASSIGN, token.SUB_ASSIGN, token.OR_ASSIGN, token.XOR_ASSIGN}, n.Tok)
	for i, target := range n.Lhs {
		v := s.valueOf(n.Rhs[min(i, len(n.Rhs)-1)])
		if id, ok := target.(*ast.Ident); ok && s.TypesInfo.Defs[id] != nil {
			s.declare(id, v)
			continue
		} else if ok && plain && s.ownStorage(id) && v.refersTo.shared() {
			s.locals[s.TypesInfo.ObjectOf(id)] = v
		}
		s.walkIndexes(target)
		s.write(target, adds && s.IsBasic(target, types.IsNumeric), !plain)
	}
}

// gathers recognises x = append(x, ...), x = min(x, ...) and x = max(x, ...) on a shared x, and returns the other arguments.
func (s *scope) gathers(n *ast.AssignStmt) ([]ast.Expr, bool) {
	call, ok := n.Rhs[0].(*ast.CallExpr)
	if !ok || len(n.Lhs) != 1 || s.ownStorage(n.Lhs[0]) || !slices.Contains([]string{"append", "min", "max"}, s.Builtin(call)) {
		return nil, false
	}
	return call.Args[1:], types.ExprString(call.Args[0]) == types.ExprString(n.Lhs[0])
}

// keepsExtreme follows "if v > best { best, at = v, i }", which gathers as max does.
func (s *scope) keepsExtreme(n *ast.IfStmt) bool {
	cond, ok := n.Cond.(*ast.BinaryExpr)
	if !ok || n.Else != nil || !slices.Contains([]token.Token{token.LSS, token.GTR, token.LEQ, token.GEQ}, cond.Op) {
		return false
	}
	var targets, values []ast.Expr
	for _, stmt := range n.Body.List {
		assign, ok := stmt.(*ast.AssignStmt)
		if !ok || assign.Tok != token.ASSIGN || len(assign.Lhs) != len(assign.Rhs) {
			return false
		}
		targets, values = append(targets, assign.Lhs...), append(values, assign.Rhs...)
	}
	for i, target := range targets {
		best, v, x, y := types.ExprString(target), types.ExprString(values[i]), types.ExprString(cond.X), types.ExprString(cond.Y)
		comparesThem := [2]string{best, v} == [2]string{x, y} || [2]string{best, v} == [2]string{y, x}
		if !s.ownStorage(target) && comparesThem {
			if n.Init != nil {
				s.walk(n.Init)
			}
			for j := range targets {
				s.walk(values[j])
				s.write(targets[j], true, false)
			}
			return true
		}
	}
	return false
}

// write notes an assignment, which may gather into a total, and may read the old value.
func (s *scope) write(target ast.Expr, gathers, updates bool) {
	element, _ := ast.Unparen(target).(*ast.IndexExpr)
	inMap := element != nil && analysis.Is[*types.Map](s.Under(element.X))
	switch p := s.placeOf(target); {
	case s.ownStorage(target):
	case inMap && p.shared() && (gathers || !updates):
		s.writes[p] = true // results by key gather as a list does
	default:
		s.writeTo(p, gathers, updates)
	}
}

func (s *scope) writeTo(p place, gathers, updates bool) {
	switch {
	case !p.shared():
	case p.index != "":
		s.writes[p] = true
		if updates {
			s.reads[p] = true
		}
	case gathers && !strings.Contains(p.path, "[]"):
		s.writes[p] = true
	default:
		s.dependent = true
	}
}
