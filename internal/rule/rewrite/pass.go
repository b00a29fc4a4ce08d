// Package rewrite is the kit of the rules that move work or memory out of a
// call: it writes the package-level values,
// pools and error handling that their edits share.
package rewrite

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
)

// A Pass is a rule's pass with this package's methods.
type Pass struct{ *rule.Pass }

// New is rule.New for a rule that uses them.
func New(r rule.Rule, find func(Pass)) *rule.Rule {
	return rule.New(r, func(p *rule.Pass) { find(Pass{p}) })
}

// Nodes yields the nodes of type T in the functions of the package, leaving out its tests.
func Nodes[T ast.Node](p Pass) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range rule.Nodes[T](p.Pass) {
			if p.Flow.Func(n) != nil && !p.InTest(n) && !yield(n) {
				return
			}
		}
	}
}

// InTest reports whether n is in a test file.
func (p Pass) InTest(n ast.Node) bool {
	return strings.HasSuffix(p.Fset.File(n.Pos()).Name(), "_test.go")
}

// Any reports whether n holds a node of type T for which ok is true.
func Any[T ast.Node](n ast.Node, ok func(T) bool) bool {
	for t := range rule.Inside[T](n) {
		if ok(t) {
			return true
		}
	}
	return false
}

// Called returns the name of the function that n calls, as Call gives it.
func (p Pass) Called(n ast.Node) string {
	_, name := p.Call(n)
	return name
}

// String is StringValue, also for a variable that only ever holds one constant.
func (p Pass) String(e ast.Expr) (string, bool) { return p.StringValue(p.Flow.Source(e)) }

// Int is String for integers.
func (p Pass) Int(e ast.Expr) (int64, bool) { return p.IntValue(p.Flow.Source(e)) }

// Top returns the package-level declaration that holds n.
func (p Pass) Top(n ast.Node) ast.Decl {
	for {
		outer := p.Flow.Parent(n)
		if _, ok := outer.(*ast.File); ok {
			return n.(ast.Decl)
		}
		n = outer
	}
}

// Owner returns the function or package variable whose declaration holds n.
func (p Pass) Owner(n ast.Node) types.Object {
	switch top := p.Top(n).(type) {
	case *ast.FuncDecl:
		return p.TypesInfo.Defs[top.Name]
	case *ast.GenDecl:
		for _, spec := range top.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && flow.Within(n, spec) {
				return p.TypesInfo.Defs[spec.Names[0]]
			}
		}
	}
	return nil
}

// RunsOnce reports whether n plainly runs at most once: in main, in init, at
// start-up or under a sync.Once, and in no loop.
func (p Pass) RunsOnce(n ast.Node) bool {
	if p.Flow.Loop(n) != nil {
		return false
	}
	switch fn := p.Flow.Func(n).(type) {
	case *ast.FuncDecl:
		obj := p.TypesInfo.Defs[fn.Name]
		uses := p.Flow.Uses(obj)
		return fn.Recv == nil && (obj.Name() == "init" || obj.Name() == "main" && p.Pkg.Name() == "main") ||
			len(uses) == 1 && !obj.Exported() && fn.Recv == nil && p.runOnce(uses[0], fn)
	case *ast.FuncLit:
		return p.runOnce(fn, fn)
	}
	return true
}

// runOnce reports whether a mention of the function fn leads to one call at most.
func (p Pass) runOnce(mention ast.Expr, fn ast.Node) bool {
	call, ok := p.Flow.Parent(mention).(*ast.CallExpr)
	if !ok {
		return false
	}
	if ast.Unparen(call.Fun) != mention {
		return strings.HasPrefix(p.Called(call), "sync.Once")
	}
	outer, _ := p.Flow.Func(call).(*ast.FuncDecl)
	if _, literal := fn.(*ast.FuncLit); literal || p.Flow.Func(call) == nil || outer != nil && outer != fn && outer.Name.Name == "init" {
		return p.RunsOnce(call)
	}
	return false
}

// Repeated reports whether a loop of this package runs n, in n's own function
// or by way of calls.
func (p Pass) Repeated(n ast.Node) bool {
	seen := map[ast.Node]bool{}
	for queue := []ast.Node{n}; len(queue) > 0; queue = queue[1:] {
		if p.Flow.Loop(queue[0]) != nil {
			return true
		}
		fn := p.Flow.Func(queue[0])
		if fn == nil || seen[fn] {
			continue
		}
		seen[fn] = true
		var named types.Object
		if decl, ok := fn.(*ast.FuncDecl); ok {
			named = p.TypesInfo.Defs[decl.Name]
		} else if queue = append(queue, fn); p.Target(fn.(ast.Expr)) != nil {
			named = p.Target(fn.(ast.Expr))
		}
		for _, id := range p.Flow.Uses(named) {
			queue = append(queue, id)
		}
	}
	return false
}

// Outermost returns the outermost loop around n, within n's function, for which
// ok and that of every loop between is true. It is nil if there is none.
func (p Pass) Outermost(n ast.Node, ok func(loop ast.Stmt) bool) ast.Stmt {
	var outermost ast.Stmt
	for loop := p.Flow.Loop(n); loop != nil && ok(loop); loop = p.Flow.Loop(loop) {
		outermost = loop
	}
	return outermost
}

// AlwaysConstant reports whether key is a parameter that is only ever given constants.
func (p Pass) AlwaysConstant(key *types.Var) bool {
	decl, ok := p.Flow.Func(p.Flow.Def(key)).(*ast.FuncDecl)
	if !ok || key.Kind() != types.ParamVar || decl.Recv != nil || decl.Name.IsExported() || p.Flow.Reassigned(key) {
		return false
	}
	fn := p.TypesInfo.Defs[decl.Name].(*types.Func)
	i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), key)
	calls := p.Flow.Calls(fn)
	return i >= 0 && len(calls) > 0 && len(calls) == len(p.Flow.Uses(fn)) && !slices.ContainsFunc(calls, func(call *ast.CallExpr) bool {
		return i >= len(call.Args) || !p.IsConstant(call.Args[i])
	})
}
