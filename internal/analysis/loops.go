package analysis

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
)

// A Counter is the header of a loop such as for i := from; i < to; i += step.
type Counter struct {
	Var      *types.Var
	From, To ast.Expr
	Op       token.Token // that compares the variable with To
	Step     int64       // negative if it counts down
	Offset   bool        // the condition adds something to the variable, as in i+4 <= len(b)
}

// CounterOf reads the header of a loop that declares one variable, and moves it by a constant step.
// For any other statement, the Counter is zero. The body may set the variable too.
func (p *Package) CounterOf(stmt ast.Stmt) Counter {
	loop, ok := stmt.(*ast.ForStmt)
	if !ok {
		return Counter{}
	}
	names, values := Sides(loop.Init)
	cond, ok := ast.Unparen(loop.Cond).(*ast.BinaryExpr)
	if !ok || len(names) != 1 {
		return Counter{}
	}
	c := Counter{Var: p.Var(names[0]), From: values[0], To: cond.Y, Op: cond.Op}
	tested := ast.Unparen(cond.X)
	if sum, ok := tested.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		tested, c.Offset = sum.X, true
	}
	var moved ast.Expr
	switch post := loop.Post.(type) {
	case *ast.IncDecStmt:
		moved, c.Step = post.X, map[token.Token]int64{token.INC: 1, token.DEC: -1}[post.Tok]
	case *ast.AssignStmt:
		if n, _ := p.IntValue(post.Rhs[0]); 0 < n && n < 1<<30 {
			moved, c.Step = post.Lhs[0], map[token.Token]int64{token.ADD_ASSIGN: n, token.SUB_ASSIGN: -n}[post.Tok]
		}
	}
	own := p.Def(c.Var) == names[0] && p.Var(tested) == c.Var && p.Var(moved) == c.Var
	if !own || c.Step == 0 || p.Mentions(c.To, c.Var) {
		return Counter{}
	}
	return c
}

// CountsUp reports whether the header is i := From; i < To; i++.
func (c Counter) CountsUp() bool { return c.Step == 1 && c.Op == token.LSS && !c.Offset }

// Walks returns x and i if loop counts i through all of the slice x, with range
// or from 0 to len(x), and its body leaves i alone. A range loop may have no i.
func (p *Package) Walks(loop ast.Stmt) (over ast.Expr, index *types.Var) {
	ranged, isRange := loop.(*ast.RangeStmt)
	switch c := p.CounterOf(loop); {
	case isRange && ranged.Tok == token.DEFINE:
		over = cmp.Or(p.Measured(ranged.X), ranged.X)
		if !Blank(ranged.Key) {
			index = p.Var(ranged.Key)
		}
	case c.CountsUp() && p.HasValue(c.From, "0"):
		over, index = p.Measured(c.To), c.Var
	}
	if !Is[*types.Slice](p.Under(over)) || p.SetBetween(index, Body(loop).Pos(), loop.End()) {
		return nil, nil
	}
	return ast.Unparen(over), index
}

// Measured returns x if n is len(x), and otherwise nil.
func (p *Package) Measured(n ast.Node) ast.Expr {
	if call, name := p.Call(n); name == "len" {
		return call.Args[0]
	}
	return nil
}

// Redeclares reports whether a block declares a name like that of v at its top level.
func (p *Package) Redeclares(block *ast.BlockStmt, v *types.Var) bool {
	return p.TypesInfo.Scopes[block].Lookup(v.Name()) != nil
}

// ReturnsBare reports whether v is a named result that a return in n gives without naming it.
func ReturnsBare(n ast.Node, v *types.Var) bool {
	return v.Kind() == types.ResultVar && Any(n, func(ret *ast.ReturnStmt) bool { return len(ret.Results) == 0 })
}

// EndsBelow reports whether the code after a loop runs whenever the loop ends without a return.
func (p *Package) EndsBelow(loop ast.Stmt) bool {
	return !p.Terminates(loop) && p.Exits(Body(loop), loop)&Jumps == 0
}
