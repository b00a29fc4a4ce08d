package repeatedconstantwork

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// fewKeys reports whether a run's key looks like a name for something in the
// program, and not like data.
func (f *finder) fewKeys(r *run, w weight) bool {
	if w < heavy {
		return f.AlwaysConstant(r.key) && analysis.Shares(r.value.Type())
	}
	return f.fixedKeys(r) || kindOf(r.value.Type()) == "Template" || slices.ContainsFunc(r.stmts, func(stmt ast.Stmt) bool {
		return f.picks(stmt, r.key, 0)
	})
}

// picks reports whether n uses key to choose from a package's table or embedded files.
func (f *finder) picks(n ast.Node, key *types.Var, depth int) bool {
	return depth < 3 && analysis.Any(n, func(e ast.Expr) bool {
		if index, ok := e.(*ast.IndexExpr); ok {
			table := f.Var(index.X)
			return table != nil && analysis.Global(table) && f.Var(index.Index) == key
		}
		call, name := f.Call(e)
		if call == nil || !f.Mentions(call, key) {
			return false
		}
		decl, param := f.passedAs(call, key)
		return name == "embed.FS.ReadFile" || decl != nil && f.picks(decl.Body, param, depth+1)
	})
}

// passedAs returns the package's function that call hands key to, and the parameter that takes it.
func (f *finder) passedAs(call *ast.CallExpr, key *types.Var) (*ast.FuncDecl, *types.Var) {
	fn := f.Callee(call)
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return f.Var(arg) == key })
	if f.Decl(fn) == nil || i < 0 || fn.Signature().Variadic() || f.Reassigned(fn.Signature().Params().At(i)) {
		return nil, nil
	}
	return f.Decl(fn), fn.Signature().Params().At(i)
}

// fixedKeys reports whether a run can succeed for only a fixed set of keys.
func (f *finder) fixedKeys(r *run) bool {
	basic := r.key.Type().Underlying().(*types.Basic)
	if basic.Kind() == types.Bool || basic.Kind() == types.Uint8 || f.AlwaysConstant(r.key) {
		return true
	}
	list, i := f.Siblings(r.stmts[0])
	return !f.Reassigned(r.key) && f.rejectsOthers(list[:i+len(r.stmts)], r.key, 0)
}

// rejectsOthers reports whether the statements give up with an error unless key is in a fixed map:
//
//	text, ok := assets[key]
//	if !ok { return nil, errUnknown }
//
// They may leave that to a function whose error they return.
func (f *finder) rejectsOthers(stmts []ast.Stmt, key *types.Var, depth int) bool {
	for i := 0; i+1 < len(stmts) && depth < 3; i++ {
		assign, isAssign := stmts[i].(*ast.AssignStmt)
		check, isCheck := stmts[i+1].(*ast.IfStmt)
		if !isAssign || !isCheck || len(assign.Lhs) != 2 || !f.givesUp(check) {
			if !isAssign && f.maySucceed(stmts[i]) {
				return false
			}
			continue
		}
		switch e := assign.Rhs[0].(type) {
		case *ast.IndexExpr:
			table, flag := f.Var(e.X), f.Var(assign.Lhs[1])
			not, ok := check.Cond.(*ast.UnaryExpr)
			missing := ok && not.Op == token.NOT && flag != nil
			fixed := table != nil && f.Fixed(table) && f.Var(e.Index) == key
			if missing && fixed && f.Var(not.X) == flag {
				return true
			}
		case *ast.CallExpr:
			if decl, param := f.passedAs(e, key); decl != nil && f.ErrorCheck(e) == check && f.rejectsOthers(decl.Body.List, param, depth+1) {
				return true
			}
		}
	}
	return false
}

func (f *finder) givesUp(check *ast.IfStmt) bool {
	return f.Leaves(check.Body) && analysis.Has[*ast.ReturnStmt](check.Body) && !f.maySucceed(check)
}

func (f *finder) maySucceed(n ast.Node) bool {
	return analysis.Any(n, func(ret *ast.ReturnStmt) bool { return !f.Fails(ret) })
}
