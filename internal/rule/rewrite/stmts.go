package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
)

// Line returns the innermost statement around n, or n itself, that stands in a list.
func (p Pass) Line(n ast.Node) ast.Stmt {
	for ; n != nil; n = p.Flow.Parent(n) {
		if stmt, ok := n.(ast.Stmt); ok && slices.Contains(rule.Statements(p.Flow.Parent(n)), stmt) {
			return stmt
		}
	}
	return nil
}

// After returns the statements that follow n's Line in its list.
func (p Pass) After(n ast.Node) []ast.Stmt {
	stmt := p.Line(n)
	list := rule.Statements(p.Flow.Parent(stmt))
	return list[slices.Index(list, stmt)+1:]
}

// Target returns the variable that the first value of e is assigned to, or nil.
func (p Pass) Target(e ast.Expr) *types.Var {
	if targets := p.Flow.Targets(e); len(targets) > 0 && !Blank(targets[0]) {
		return p.Flow.Var(targets[0])
	}
	return nil
}

// Declares returns the local variable that the first value of e declares, and
// the statement that does so, if that has no other value and stands in a list.
func (p Pass) Declares(e ast.Expr) (*types.Var, ast.Stmt) {
	v := p.Target(e)
	if v == nil || flow.Global(v) {
		return nil, nil
	}
	if init, _ := p.Flow.Init(v); init != e {
		return nil, nil
	}
	switch stmt := p.Line(e).(type) {
	case *ast.AssignStmt:
		if len(stmt.Rhs) == 1 && ast.Unparen(stmt.Rhs[0]) == e {
			return v, stmt
		}
	case *ast.DeclStmt:
		specs := stmt.Decl.(*ast.GenDecl).Specs
		if spec, ok := specs[0].(*ast.ValueSpec); ok && len(specs) == 1 && len(spec.Values) == 1 && spec.Type == nil {
			return v, stmt
		}
	}
	return nil, nil
}

// Blank reports whether e is the blank identifier.
func Blank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}

// Failing returns the variable err if stmt is `if err != nil { ... }` with no else.
func (p Pass) Failing(stmt ast.Stmt) *types.Var {
	check, ok := stmt.(*ast.IfStmt)
	if !ok || check.Else != nil {
		return nil
	}
	cond, ok := ast.Unparen(check.Cond).(*ast.BinaryExpr)
	if !ok || cond.Op != token.NEQ || !p.TypesInfo.Types[cond.Y].IsNil() || !flow.IsError(p.TypesInfo.TypeOf(cond.X)) {
		return nil
	}
	return p.Flow.Var(cond.X)
}

// ErrorCheck returns the `if err != nil` that tests the last result of call at
// once: the next statement, or the one whose first clause holds the call.
func (p Pass) ErrorCheck(call ast.Expr) *ast.IfStmt {
	targets := p.Flow.Targets(call)
	if len(targets) == 0 {
		return nil
	}
	err := p.Flow.Var(targets[len(targets)-1])
	stmt := p.Line(call)
	if check, ok := stmt.(*ast.IfStmt); ok {
		if err != nil && p.Failing(check) == err {
			return check
		}
	} else if rest := p.After(call); err != nil && len(rest) > 0 && p.Failing(rest[0]) == err && rest[0].(*ast.IfStmt).Init == nil {
		return rest[0].(*ast.IfStmt)
	}
	return nil
}

// Strands reports whether deleting the nodes would leave a local variable or a
// label unused, which does not compile.
func (p Pass) Strands(nodes ...ast.Node) bool {
	gone := func(n ast.Node) bool {
		return slices.ContainsFunc(nodes, func(outer ast.Node) bool { return flow.Within(n, outer) })
	}
	stranded := func(id *ast.Ident) bool {
		obj := p.TypesInfo.Uses[id]
		v, isVar := obj.(*types.Var)
		if _, isLabel := obj.(*types.Label); !isLabel && (!isVar || v.Kind() != types.LocalVar) {
			return false
		}
		if def := p.Flow.Def(obj); def != nil && gone(def) {
			return false
		}
		return !slices.ContainsFunc(p.Flow.Uses(obj), func(use *ast.Ident) bool { return !gone(use) && !p.Flow.Assigned(use) })
	}
	return slices.ContainsFunc(nodes, func(n ast.Node) bool { return Any(n, stranded) })
}

// Commented reports whether a comment stands in n, at the end of its last line or just above it.
func (p Pass) Commented(n ast.Node) bool {
	first, last := p.Fset.Position(n.Pos()).Line, p.Fset.Position(n.End()).Line
	return slices.ContainsFunc(p.File(n.Pos()).Comments, func(c *ast.CommentGroup) bool {
		return p.Fset.Position(c.End()).Line >= first-1 && p.Fset.Position(c.Pos()).Line <= last
	})
}

// Succeed replaces a call that gives a value and an error by a value that cannot
// fail, and takes away the error's handling where nothing else needs it.
func (p Pass) Succeed(d *rule.Draft, call *ast.CallExpr, value string) {
	switch stmt := p.Flow.Parent(call).(type) {
	case *ast.ReturnStmt:
		d.Replace(call, value+", "+d.Builtin("nil"))
	case *ast.AssignStmt:
		p.succeedIn(d, stmt, value)
	default:
		d.Refuse("the call's two results are used in a way that the edit cannot follow")
	}
}

func (p Pass) succeedIn(d *rule.Draft, stmt *ast.AssignStmt, value string) {
	declares := func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return ok && !Blank(id) && p.TypesInfo.Defs[id] != nil
	}
	result, err, call := stmt.Lhs[0], stmt.Lhs[1], stmt.Rhs[0]
	check := p.ErrorCheck(call)
	needless := declares(err) && check != nil && check.Init == nil && !p.Strands(err, check) && !p.HasComment(check) &&
		!slices.ContainsFunc(p.Flow.Uses(p.Flow.Var(err)), func(id *ast.Ident) bool { return !flow.Within(id, check) })
	switch {
	case Blank(err) || needless:
		operator := " = "
		if declares(result) {
			operator = " := "
		}
		d.ReplaceRange(result.End(), call.End(), operator+value)
		if needless {
			d.Delete(check)
		}
	case declares(err):
		d.Replace(call, value+", "+d.Builtin("error")+"("+d.Builtin("nil")+")")
	default:
		d.Replace(call, value+", "+d.Builtin("nil"))
	}
}

// Zero returns the zero value of t.
func Zero(d *rule.Draft, t types.Type) string {
	if rule.Is[*types.TypeParam](types.Unalias(t)) {
		return "*" + d.Builtin("new") + "(" + d.Type(t) + ")"
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return d.Type(t) + "{}"
	case *types.Basic:
		switch {
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsBoolean != 0:
			return "false"
		}
		return "0"
	}
	return "nil"
}

// Waits reports whether n itself sleeps, uses a channel, starts a goroutine or waits for one or for a process.
func (p Pass) Waits(n ast.Node) bool {
	return Any(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SelectStmt, *ast.SendStmt:
			return true
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.RangeStmt:
			return rule.Is[*types.Chan](p.Under(n.X))
		case *ast.CallExpr:
			name := p.Called(n)
			return name == "time.Sleep" || strings.HasPrefix(name, "os/exec.") || strings.HasSuffix(name, ".Wait")
		}
		return false
	})
}
