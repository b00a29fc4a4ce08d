package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Definition returns the expression whose value a local variable holds where id reads it.
// That is nil for a value that no single expression gave, such as a parameter's or
// an element's in a range. known is false if it depends on the path that leads to id.
//
//	q = strings.TrimSpace(q)
//	return strings.Fields(q) // here q is strings.TrimSpace(q), and there it is the parameter
func (p *Package) Definition(id *ast.Ident) (value ast.Expr, known bool) {
	v := p.Var(id)
	if !p.Private(v) || p.Def(v) == nil || !p.setInSequence(v) {
		return nil, false
	}
	value, _ = p.Init(v)
	for _, setter := range p.Setters(v) {
		if p.Parent(setter).End() <= id.Pos() {
			value = p.Given(setter)
		}
	}
	if value != nil && isA[*types.Tuple](p.TypeOf(value)) {
		return nil, true
	}
	return value, true
}

// setInSequence reports whether v is set only by plain assignments that stand directly in its own block.
func (p *Package) setInSequence(v *types.Var) bool {
	if len(p.Setters(v)) == 0 {
		return true
	}
	def := p.Def(v)
	if p.Captured(v) || p.HasGoto(p.Func(def)) {
		return false
	}
	var block ast.Node = Body(p.Func(def))
	if v.Kind() == types.LocalVar {
		block = p.Parent(p.Line(def))
	}
	return !slices.ContainsFunc(p.Setters(v), func(id *ast.Ident) bool {
		stmt, ok := p.Parent(id).(*ast.AssignStmt)
		plain := ok && stmt.Tok == token.ASSIGN && len(stmt.Lhs) == len(stmt.Rhs)
		return !plain || p.Parent(stmt) != block
	})
}

// WithinAny reports whether the source of n lies in that of one of the nodes.
func WithinAny[T ast.Node](n ast.Node, nodes []T) bool {
	return slices.ContainsFunc(nodes, func(outer T) bool { return Within(n, outer) })
}

// RunsFirst reports whether every call of the function around n runs n, unless something before it panics.
func (p *Package) RunsFirst(n ast.Node) bool {
	body := Body(p.Func(n))
	for inner := n; inner != body; inner = p.Parent(inner) {
		if p.isConditional(inner) {
			return false
		}
	}
	return !Any(body, func(stmt ast.Stmt) bool {
		leaves := Is[*ast.ReturnStmt](stmt) || Is[*ast.BranchStmt](stmt)
		return leaves && stmt.End() <= n.Pos()
	})
}

// isConditional reports whether n's parent may run without running n.
func (p *Package) isConditional(n ast.Node) bool {
	switch outer := p.Parent(n).(type) {
	case *ast.BinaryExpr:
		return (outer.Op == token.LAND || outer.Op == token.LOR) && !Within(n, outer.X)
	case *ast.IfStmt:
		return n.Pos() >= outer.Body.Pos()
	case *ast.RangeStmt:
		return n == outer.Body
	case *ast.ForStmt:
		return n == outer.Body || n == outer.Post
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}
