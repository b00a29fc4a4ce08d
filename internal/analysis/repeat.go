package analysis

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// RunsOnce reports whether n plainly runs at most once: in main, in init, at
// start-up or under a sync.Once, and in no loop.
func (p *Package) RunsOnce(n ast.Node) bool {
	if p.Loop(n) != nil {
		return false
	}
	switch fn := p.Func(n).(type) {
	case *ast.FuncDecl:
		obj := p.TypesInfo.Defs[fn.Name]
		uses := p.Uses(obj)
		switch {
		case fn.Recv != nil || obj.Exported():
			return false // it may have callers out of sight
		case obj.Name() == "init", obj.Name() == "main" && p.Pkg.Name() == "main":
			return true
		}
		return len(uses) == 1 && p.runOnce(uses[0], fn)
	case *ast.FuncLit:
		return p.runOnce(fn, fn)
	}
	return true
}

// runOnce reports whether a mention of the function fn leads to one call at most.
func (p *Package) runOnce(mention ast.Expr, fn ast.Node) bool {
	call, ok := p.Parent(mention).(*ast.CallExpr)
	if !ok {
		return false
	}
	if ast.Unparen(call.Fun) != mention {
		return strings.HasPrefix(p.Called(call), "sync.Once")
	}
	outer, _ := p.Func(call).(*ast.FuncDecl)
	atStartUp := p.Func(call) == nil || outer != nil && outer.Name.Name == "init"
	return (Is[*ast.FuncLit](fn) || atStartUp) && p.RunsOnce(call)
}

// Repeated reports whether a loop of this package runs n, in n's own function
// or by way of calls.
func (p *Package) Repeated(n ast.Node) bool {
	if p.Loop(n) != nil {
		return true
	}
	fn := p.Func(n)
	return fn != nil && Cached(p, "repeated", fn, func() bool {
		var named types.Object
		if decl, ok := fn.(*ast.FuncDecl); ok {
			named = p.TypesInfo.Defs[decl.Name]
		} else if v := p.Target(fn.(ast.Expr)); v != nil {
			named = v
		}
		return p.Repeated(fn) || slices.ContainsFunc(p.Uses(named), func(id *ast.Ident) bool { return p.Repeated(id) })
	})
}

// Outermost returns the outermost loop around n, within n's function, for which
// ok and that of every loop between is true. It is nil if there is none.
func (p *Package) Outermost(n ast.Node, ok func(loop ast.Stmt) bool) ast.Stmt {
	var outermost ast.Stmt
	for loop := p.Loop(n); loop != nil && ok(loop); loop = p.Loop(loop) {
		outermost = loop
	}
	return outermost
}

// AlwaysConstant reports whether key is a parameter that is only ever given constants.
func (p *Package) AlwaysConstant(key *types.Var) bool {
	decl, ok := p.Func(p.Def(key)).(*ast.FuncDecl)
	if !ok || decl.Recv != nil || p.Reassigned(key) {
		return false
	}
	fn := p.TypesInfo.Defs[decl.Name].(*types.Func)
	if fn.Exported() || p.InOtherBuilds(fn) {
		return false // there may be calls out of sight
	}
	i := ParamIndex(fn, key)
	called := len(p.Uses(fn)) > 0 && p.OnlyCalled(fn)
	return i >= 0 && called && !slices.ContainsFunc(p.Calls(fn), func(call *ast.CallExpr) bool {
		return i >= len(call.Args) || !p.IsConstant(call.Args[i])
	})
}

// ParamIndex returns the position of v among the parameters of fn, or else -1, which is also that of the Receiver.
func ParamIndex(fn *types.Func, v *types.Var) int {
	return slices.Index(slices.Collect(fn.Signature().Params().Variables()), v)
}

// OnlyCalled reports whether the package never uses fn as a value.
func (p *Package) OnlyCalled(fn *types.Func) bool { return len(p.Calls(fn)) == len(p.Uses(fn)) }
