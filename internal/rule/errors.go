package rule

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Strands reports whether deleting the nodes would leave a local variable or a
// label unused, which does not compile.
func (p *Pass) Strands(nodes ...ast.Node) bool {
	gone := func(n ast.Node) bool {
		return slices.ContainsFunc(nodes, func(outer ast.Node) bool { return analysis.Within(n, outer) })
	}
	stranded := func(id *ast.Ident) bool {
		obj := p.TypesInfo.Uses[id]
		v, isVar := obj.(*types.Var)
		if _, isLabel := obj.(*types.Label); !isLabel && (!isVar || v.Kind() != types.LocalVar) {
			return false
		}
		if def := p.Def(obj); def != nil && gone(def) {
			return false
		}
		return !slices.ContainsFunc(p.Uses(obj), func(use *ast.Ident) bool { return !gone(use) && !p.Assigned(use) })
	}
	return slices.ContainsFunc(nodes, func(n ast.Node) bool { return slices.ContainsFunc(p.Idents(n), stranded) })
}

// Tidy is for a fix that takes the nodes away. It takes with them the local variables that nothing else uses.
func (p *Pass) Tidy(d *Draft, gone ...ast.Node) {
	for i := 0; i < len(gone); i++ {
		for _, v := range p.Free(gone[i]) {
			init, _ := p.Init(v)
			stmt := p.Declaration(p.Def(v))
			isUsed := slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool {
				return !slices.ContainsFunc(gone, func(n ast.Node) bool { return analysis.Within(id, n) })
			})
			canGo := stmt != nil && init != nil && p.Quiet(init)
			if canGo && !isUsed && !slices.Contains(gone, ast.Node(stmt)) {
				gone = append(gone, stmt)
				d.Delete(stmt)
			}
		}
	}
	if p.Strands(gone...) {
		d.Refuse("a variable would be left unused")
	}
}

// Succeed replaces a call that gives a value and an error by a value that cannot
// fail, and takes away the error's handling where nothing else needs it.
func (p *Pass) Succeed(d *Draft, call *ast.CallExpr, value string) {
	switch stmt := p.Parent(call).(type) {
	case *ast.ReturnStmt:
		d.Replace(call, value+", "+d.Builtin("nil"))
	case *ast.AssignStmt:
		p.succeedIn(d, stmt, value)
	default:
		d.Refuse("the call's two results are used in a way that the edit cannot follow")
	}
}

func (p *Pass) succeedIn(d *Draft, stmt *ast.AssignStmt, value string) {
	declares := func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return ok && !analysis.Blank(id) && p.TypesInfo.Defs[id] != nil
	}
	result, err, call := stmt.Lhs[0], stmt.Lhs[1], stmt.Rhs[0]
	check := p.ErrorCheck(call)
	needless := declares(err) && check != nil && p.canDrop(check, err)
	switch {
	case analysis.Blank(err) || needless:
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
func Zero(d *Draft, t types.Type) string {
	if analysis.Is[*types.TypeParam](types.Unalias(t)) {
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

// canDrop reports whether the check of an error that is always nil can go, along with the declaration of err.
func (p *Pass) canDrop(check *ast.IfStmt, err ast.Expr) bool {
	if check.Init != nil || p.HasComment(check) {
		return false
	}
	// An import would go with its last use, and what its start-up does with it.
	for _, id := range p.Idents(check) {
		if name, ok := p.TypesInfo.Uses[id].(*types.PkgName); ok && !p.importsQuietly(name.Imported()) {
			return false
		}
	}
	return p.usedOnlyIn(p.Var(err), check) && !p.Strands(err, check)
}
