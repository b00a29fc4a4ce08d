package rule

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis/flow"
)

// Body returns the body of a function or loop, and otherwise nil.
func Body(n ast.Node) *ast.BlockStmt {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Body
	case *ast.FuncLit:
		return n.Body
	case *ast.ForStmt:
		return n.Body
	case *ast.RangeStmt:
		return n.Body
	}
	return nil
}

// Statements returns the list that a block or a case holds, or nil.
func Statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// Labelled returns stmt with its labels.
func (p *Pass) Labelled(stmt ast.Node) ast.Node {
	for Is[*ast.LabeledStmt](p.Flow.Parent(stmt)) {
		stmt = p.Flow.Parent(stmt)
	}
	return stmt
}

// Siblings returns the list that holds stmt, and its place there. The list is
// nil for a statement in the header of another.
func (p *Pass) Siblings(stmt ast.Node) (list []ast.Stmt, i int) {
	stmt = p.Labelled(stmt)
	list = Statements(p.Flow.Parent(stmt))
	if i = slices.IndexFunc(list, func(s ast.Stmt) bool { return s == stmt }); i < 0 {
		return nil, 0
	}
	return list, i
}

// InList reports whether other statements can be put around stmt.
func (p *Pass) InList(stmt ast.Node) bool {
	list, _ := p.Siblings(stmt)
	return list != nil
}

// Declaration returns the statement in a list that declares the name id and nothing else, or nil.
func (p *Pass) Declaration(id *ast.Ident) ast.Stmt {
	var stmt ast.Stmt
	switch decl := p.Flow.Parent(id).(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == 1 {
			stmt = decl
		}
	case *ast.ValueSpec:
		if group := p.Flow.Parent(decl).(*ast.GenDecl); len(decl.Names) == 1 && len(group.Specs) == 1 {
			stmt, _ = p.Flow.Parent(group).(ast.Stmt)
		}
	}
	if stmt == nil || !p.InList(stmt) {
		return nil
	}
	return stmt
}

// Host returns the statement just above which e can be evaluated instead, or
// nil: e must run exactly once in it, and after nothing that has an effect.
func (p *Pass) Host(e ast.Expr) ast.Stmt {
	var inner ast.Node = e
	for outer := p.Flow.Parent(e); outer != nil; inner, outer = outer, p.Flow.Parent(outer) {
		switch outer := outer.(type) {
		case *ast.BinaryExpr:
			if (outer.Op == token.LAND || outer.Op == token.LOR) && !flow.Within(inner, outer.X) {
				return nil
			}
		case *ast.GenDecl:
			if len(outer.Specs) > 1 {
				return nil
			}
		case *ast.IfStmt:
			if inner == outer.Else || outer.Init != nil && inner != outer.Init {
				return nil
			}
		case *ast.ForStmt, *ast.CaseClause, *ast.CommClause, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.FuncLit:
			return nil
		}
		if stmt, ok := outer.(ast.Stmt); ok && p.InList(stmt) {
			if !p.runsFirst(e, stmt) {
				return nil
			}
			return stmt
		}
	}
	return nil
}

// runsFirst reports whether nothing can tell if e runs before the rest of stmt.
func (p *Pass) runsFirst(e ast.Expr, stmt ast.Stmt) bool {
	quiet, first := p.Quiet(e), true
	ast.Inspect(stmt, func(n ast.Node) bool {
		if n == nil || n == e || Is[*ast.BlockStmt](n) {
			return false
		}
		other, ok := n.(ast.Expr)
		if !ok || flow.Within(e, n) || p.Flow.Assigned(other) {
			return true
		}
		if quiet {
			first = first && (other.Pos() > e.Pos() || p.Quiet(other))
		} else {
			first = first && p.Settled(other)
		}
		return false
	})
	return first
}

// An Exit is a set of ways to leave a loop's body early.
type Exit uint8

// The exits.
const (
	Continues Exit = 1 << iota // goes on with the loop's next round
	Breaks                     // goes on just after the loop
	Returns
	Jumps // goes on somewhere else in the function
)

// Exits says how the code in n, a part of loop's body, may leave that body.
func (p *Pass) Exits(n ast.Node, loop ast.Stmt) (exits Exit) {
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			exits |= Returns
		case *ast.BranchStmt:
			switch target := p.BranchTarget(n); {
			case target == nil || flow.Within(target, Body(loop)):
			case target != loop || n.Tok == token.GOTO:
				exits |= Jumps
			case n.Tok == token.BREAK:
				exits |= Breaks
			default:
				exits |= Continues
			}
		}
		return !Is[*ast.FuncLit](n)
	})
	return exits
}

// Terminates reports whether stmt is a loop that only a return or a panic can end.
func (p *Pass) Terminates(stmt ast.Stmt) bool {
	if labelled, ok := stmt.(*ast.LabeledStmt); ok {
		return p.Terminates(labelled.Stmt)
	}
	loop, ok := stmt.(*ast.ForStmt)
	return ok && loop.Cond == nil && p.Exits(loop.Body, loop)&Breaks == 0
}

// BranchTarget returns the statement that a break, continue or goto refers to.
func (p *Pass) BranchTarget(branch *ast.BranchStmt) ast.Node {
	if branch.Label != nil {
		return p.Flow.Parent(p.Flow.Def(p.TypesInfo.Uses[branch.Label])).(*ast.LabeledStmt).Stmt
	}
	for n := p.Flow.Parent(branch); n != nil; n = p.Flow.Parent(n) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return n
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if branch.Tok != token.CONTINUE {
				return n
			}
		}
	}
	return nil
}

// OutermostLoop returns the largest loop that repeats n and starts after pos, or nil.
func (p *Pass) OutermostLoop(n ast.Node, pos token.Pos) (outermost ast.Stmt) {
	for loop := p.Flow.Loop(n); loop != nil && loop.Pos() > pos; loop = p.Flow.Loop(loop) {
		outermost = loop
	}
	return outermost
}

// HasGoto reports whether n holds a goto, so that source order may not be the order of execution.
func HasGoto(n ast.Node) bool {
	for jump := range Inside[*ast.BranchStmt](n) {
		if jump.Tok == token.GOTO {
			return true
		}
	}
	return false
}

// Walks returns x and i if loop counts i through all of the slice x, with range
// or from 0 to len(x), and its body leaves i alone. A range loop may have no i.
func (p *Pass) Walks(loop ast.Stmt) (over ast.Expr, index *types.Var) {
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if loop.Tok != token.DEFINE {
			return nil, nil
		}
		if over, index = loop.X, p.Flow.Var(loop.Key); index != nil && index.Name() == "_" {
			index = nil
		}
		if length, name := p.Call(over); name == "len" {
			over = length.Args[0]
		}
	case *ast.ForStmt:
		over, index = p.counts(loop)
	}
	if over == nil || !Is[*types.Slice](p.Under(over)) || index != nil && p.SetBetween(index, Body(loop).Pos(), loop.End()) {
		return nil, nil
	}
	return ast.Unparen(over), index
}

func (p *Pass) counts(loop *ast.ForStmt) (over ast.Expr, index *types.Var) {
	init, _ := loop.Init.(*ast.AssignStmt)
	cond, _ := loop.Cond.(*ast.BinaryExpr)
	post, _ := loop.Post.(*ast.IncDecStmt)
	if init == nil || cond == nil || post == nil || init.Tok != token.DEFINE || len(init.Lhs) != 1 || cond.Op != token.LSS || post.Tok != token.INC {
		return nil, nil
	}
	index = p.Flow.Var(init.Lhs[0])
	length, name := p.Call(cond.Y)
	if from, known := p.IntValue(init.Rhs[0]); !known || from != 0 || name != "len" || p.Flow.Var(cond.X) != index || p.Flow.Var(post.X) != index {
		return nil, nil
	}
	return length.Args[0], index
}

// Leaves reports whether control never runs off the end of a block.
func (p *Pass) Leaves(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch last := block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := last.X.(*ast.CallExpr)
		return ok && (p.Flow.Builtin(call) == "panic" || p.EndsProgram(call))
	}
	return false
}

// EndsProgram reports whether a call ends the program without running what is deferred.
func (p *Pass) EndsProgram(call *ast.CallExpr) bool {
	switch _, name := p.Call(call); name {
	case "os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Logger.Fatal", "log.Logger.Fatalf", "log.Logger.Fatalln":
		return true
	}
	return false
}
