package analysis

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// InFuncs yields the nodes of type T in the functions of the package, leaving out its tests.
func InFuncs[T ast.Node](p *Package) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range Nodes[T](p) {
			if p.Func(n) != nil && !p.InTest(n) && !yield(n) {
				return
			}
		}
	}
}

// InTest reports whether n is in a test file.
func (p *Package) InTest(n ast.Node) bool {
	return strings.HasSuffix(p.Fset.File(n.Pos()).Name(), "_test.go")
}

// Any reports whether n holds a node of type T for which ok is true.
func Any[T ast.Node](n ast.Node, ok func(T) bool) bool {
	for t := range Inside[T](n) {
		if ok(t) {
			return true
		}
	}
	return false
}

// Called returns the name of the function that n calls, as Call gives it.
func (p *Package) Called(n ast.Node) string {
	_, name := p.Call(n)
	return name
}

// KnownString is StringValue, also for a variable that only ever holds one constant.
func (p *Package) KnownString(e ast.Expr) (string, bool) { return p.StringValue(p.Source(e)) }

// KnownInt is KnownString for integers.
func (p *Package) KnownInt(e ast.Expr) (int64, bool) { return p.IntValue(p.Source(e)) }

// Top returns the package-level declaration that holds n.
func (p *Package) Top(n ast.Node) ast.Decl {
	for !Is[*ast.File](p.Parent(n)) {
		n = p.Parent(n)
	}
	return n.(ast.Decl)
}

// Owner returns the function or package variable whose declaration holds n.
func (p *Package) Owner(n ast.Node) (owner types.Object) {
	for ; n != nil; n = p.Parent(n) {
		switch decl := n.(type) {
		case *ast.FuncDecl:
			owner = p.TypesInfo.Defs[decl.Name]
		case *ast.ValueSpec:
			owner = p.TypesInfo.Defs[decl.Names[0]]
		}
	}
	return owner
}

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
		return fn.Recv == nil && (obj.Name() == "init" || obj.Name() == "main" && p.Pkg.Name() == "main") ||
			len(uses) == 1 && !obj.Exported() && fn.Recv == nil && p.runOnce(uses[0], fn)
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
	if _, literal := fn.(*ast.FuncLit); literal || p.Func(call) == nil || outer != nil && outer != fn && outer.Name.Name == "init" {
		return p.RunsOnce(call)
	}
	return false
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
	if fn.Exported() || p.folder().inCode[fn.Name()] {
		return false // there may be calls out of sight
	}
	i := ParamIndex(fn, key)
	return i >= 0 && len(p.Uses(fn)) > 0 && p.OnlyCalled(fn) && !slices.ContainsFunc(p.Calls(fn), func(call *ast.CallExpr) bool {
		return i >= len(call.Args) || !p.IsConstant(call.Args[i])
	})
}

// ParamIndex returns the position of v among the parameters of fn, or else -1, which is also that of the Receiver.
func ParamIndex(fn *types.Func, v *types.Var) int {
	return slices.Index(slices.Collect(fn.Signature().Params().Variables()), v)
}

// OnlyCalled reports whether the package never uses fn as a value.
func (p *Package) OnlyCalled(fn *types.Func) bool { return len(p.Calls(fn)) == len(p.Uses(fn)) }
