package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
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
func (p *Package) Labelled(stmt ast.Node) ast.Node {
	for Is[*ast.LabeledStmt](p.Parent(stmt)) {
		stmt = p.Parent(stmt)
	}
	return stmt
}

// Siblings returns the list that holds stmt, and its place there. The list is
// nil for a statement in the header of another.
func (p *Package) Siblings(stmt ast.Node) (list []ast.Stmt, i int) {
	stmt = p.Labelled(stmt)
	list = Statements(p.Parent(stmt))
	if list == nil {
		return nil, 0
	}
	if i = p.Cursor(stmt).ParentEdgeIndex(); i < 0 || i >= len(list) || list[i] != stmt {
		return nil, 0
	}
	return list, i
}

// InList reports whether other statements can be put around stmt.
func (p *Package) InList(stmt ast.Node) bool {
	list, _ := p.Siblings(stmt)
	return list != nil
}

// Declaration returns the statement in a list that declares the name id and nothing else, or nil.
func (p *Package) Declaration(id *ast.Ident) ast.Stmt {
	var stmt ast.Stmt
	switch decl := p.Parent(id).(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == 1 {
			stmt = decl
		}
	case *ast.ValueSpec:
		if group := p.Parent(decl).(*ast.GenDecl); len(decl.Names) == 1 && len(group.Specs) == 1 {
			stmt, _ = p.Parent(group).(ast.Stmt)
		}
	}
	if stmt == nil || !p.InList(stmt) {
		return nil
	}
	return stmt
}

// Host returns the statement just above which e can be evaluated instead, or
// nil: e must run exactly once in it, and after nothing that has an effect.
func (p *Package) Host(e ast.Expr) ast.Stmt {
	var inner ast.Node = e
	for outer := p.Parent(e); outer != nil; inner, outer = outer, p.Parent(outer) {
		switch outer := outer.(type) {
		case *ast.BinaryExpr:
			if (outer.Op == token.LAND || outer.Op == token.LOR) && !Within(inner, outer.X) {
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
func (p *Package) runsFirst(e ast.Expr, stmt ast.Stmt) bool {
	quiet, first := p.Quiet(e), true
	ast.Inspect(stmt, func(n ast.Node) bool {
		if n == nil || n == e || Is[*ast.BlockStmt](n) {
			return false
		}
		other, ok := n.(ast.Expr)
		if !ok || Within(e, n) || p.Assigned(other) {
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
func (p *Package) Exits(n ast.Node, loop ast.Stmt) Exit {
	return cachedIfLarge(p, "exits", n, loop, func() Exit { return p.exits(n, loop) })
}

func (p *Package) exits(n ast.Node, loop ast.Stmt) (exits Exit) {
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			exits |= Returns
		case *ast.BranchStmt:
			switch target := p.BranchTarget(n); {
			case target == nil || Within(target, Body(loop)):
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
func (p *Package) Terminates(stmt ast.Stmt) bool {
	if labelled, ok := stmt.(*ast.LabeledStmt); ok {
		return p.Terminates(labelled.Stmt)
	}
	loop, ok := stmt.(*ast.ForStmt)
	return ok && loop.Cond == nil && p.Exits(loop.Body, loop)&Breaks == 0
}

// BranchTarget returns the statement that a break, continue or goto refers to.
func (p *Package) BranchTarget(branch *ast.BranchStmt) ast.Node {
	if branch.Label != nil {
		return p.Parent(p.Def(p.TypesInfo.Uses[branch.Label])).(*ast.LabeledStmt).Stmt
	}
	for n := p.Parent(branch); n != nil; n = p.Parent(n) {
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
func (p *Package) OutermostLoop(n ast.Node, pos token.Pos) (outermost ast.Stmt) {
	for loop := p.Loop(n); loop != nil && loop.Pos() > pos; loop = p.Loop(loop) {
		outermost = loop
	}
	return outermost
}

// HasGoto reports whether n holds a goto, so that source order may not be the order of execution.
func (p *Package) HasGoto(n ast.Node) bool { return len(p.Gotos(n)) > 0 }

// Gotos lists the goto statements in n, which may be nil.
func (p *Package) Gotos(n ast.Node) []*ast.BranchStmt {
	if n == nil {
		return nil
	}
	return Between(p.gotos, n)
}

// Leaves reports whether control never runs off the end of a block.
func (p *Package) Leaves(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch last := block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := last.X.(*ast.CallExpr)
		return ok && (p.Builtin(call) == "panic" || p.EndsProgram(call))
	}
	return false
}

// EndsProgram reports whether a call ends the program without running what is deferred.
func (p *Package) EndsProgram(call *ast.CallExpr) bool { return p.CallIs(call, Exits) }

// Line returns the innermost statement around n, or n itself, that stands in a list.
func (p *Package) Line(n ast.Node) ast.Stmt {
	for ; n != nil; n = p.Parent(n) {
		if stmt, ok := n.(ast.Stmt); ok && p.Labelled(stmt) == n && p.InList(stmt) {
			return stmt
		}
	}
	return nil
}

// After returns the statements that follow n's Line in its list.
func (p *Package) After(n ast.Node) []ast.Stmt {
	list, i := p.Siblings(p.Line(n))
	return list[min(i+1, len(list)):]
}

// Waits reports whether n itself sleeps, uses a channel, starts a goroutine or waits for one or for a process.
func (p *Package) Waits(n ast.Node) bool {
	return AnyIn(p, "waits", n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SelectStmt, *ast.SendStmt:
			return true
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.RangeStmt:
			return Is[*types.Chan](p.Under(n.X))
		case *ast.CallExpr:
			return p.CallIs(n, Sleeps) || strings.HasSuffix(p.Called(n), ".Wait")
		}
		return false
	})
}

// Failing returns the variable err if stmt is `if err != nil { ... }` with no else.
func (p *Package) Failing(stmt ast.Stmt) *types.Var {
	check, ok := stmt.(*ast.IfStmt)
	if !ok || check == nil || check.Else != nil {
		return nil
	}
	cond, ok := ast.Unparen(check.Cond).(*ast.BinaryExpr)
	if !ok || cond.Op != token.NEQ {
		return nil
	}
	if !p.IsNil(cond.Y) || !IsError(p.TypeOf(cond.X)) {
		return nil
	}
	return p.Var(cond.X)
}

// ErrorCheck returns the `if err != nil` that tests the last result of call at
// once: the next statement, or the one whose first clause holds the call.
func (p *Package) ErrorCheck(call ast.Expr) *ast.IfStmt {
	targets := p.Targets(call)
	if len(targets) == 0 {
		return nil
	}
	check, inHeader := p.Line(call).(*ast.IfStmt)
	if rest := p.After(call); !inHeader && len(rest) > 0 {
		check, _ = rest[0].(*ast.IfStmt)
	}
	err := p.Failing(check)
	if err == nil || err != p.Var(targets[len(targets)-1]) {
		return nil
	}
	if !inHeader && check.Init != nil {
		return nil // that clause may set the error again
	}
	return check
}

// ReturnsError reports whether the last result that ret names is an error, and not just nil.
func (p *Package) ReturnsError(ret *ast.ReturnStmt) bool {
	return len(ret.Results) > 0 && IsError(p.TypeOf(ret.Results[len(ret.Results)-1]))
}

// Fails reports whether the last result of ret is an error that cannot be nil.
func (p *Package) Fails(ret *ast.ReturnStmt) bool {
	if !p.ReturnsError(ret) {
		return false
	}
	err := ret.Results[len(ret.Results)-1]
	if v := p.Var(err); v != nil && Global(v) {
		err, _ = p.Init(v)
	} else if check := Enclosing[*ast.IfStmt](p, ret); v != nil && check != nil {
		return p.Failing(check) == v && !p.SetBetween(v, check.Body.Pos(), check.End())
	}
	return p.Called(err) == "errors.New" || p.Called(err) == "fmt.Errorf"
}
