package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A Trail is what becomes of some memory that belongs to a stretch of code.
// Storing it in a variable from outside that stretch counts as Kept.
type Trail struct {
	Usage
	// Exprs are all the expressions of the package that may refer to it.
	Exprs []ast.Expr

	region ast.Node
}

// Follow returns the trail of the value of e, which belongs to region.
func (p *Package) Follow(e ast.Expr, region ast.Node) Trail {
	return p.follow(p.Func(e), region, func(t *tracker) { t.value(e) })
}

// FollowVar returns the trail of a local variable and of all that it refers to.
func (p *Package) FollowVar(v *types.Var, region ast.Node) Trail {
	return p.follow(p.Func(p.Def(v)), region, func(t *tracker) { t.variable(v, true) })
}

func (p *Package) follow(home, region ast.Node, start func(*tracker)) Trail {
	// What is remembered of parameters would keep the tracker out of their functions.
	fresh := *p
	fresh.params, fresh.trail = map[*types.Var]Usage{}, &Trail{region: region}
	t := fresh.track(home)
	start(t)
	fresh.trail.Usage = t.usage
	return *fresh.trail
}

func (t *tracker) note(e ast.Expr) {
	if t.trail != nil {
		t.trail.Exprs = append(t.trail.Exprs, e)
	}
}

// leavesRegion reports whether assigning to target, a part of v, takes the memory out of its region.
func (t *tracker) leavesRegion(target ast.Expr, v *types.Var) bool {
	return t.trail != nil && Within(target, t.trail.region) && !DeclaredIn(v, t.trail.region)
}

// LeavesPackage reports whether another package of the user's, or a file for another build, may get the memory that e gives or names.
func (p *Package) LeavesPackage(e ast.Expr) bool {
	imported := p.Pkg.Name() != "main" || len(p.folder().inCode) > 0
	v, _ := p.Root(e)
	if v != nil && (v != p.Var(e) || !IsLocal(v)) {
		return imported // it belongs to more than this function
	}
	// With no function of its own, a result is followed into the callers, and is Kept if they are out of sight.
	trail := p.follow(nil, Span{}, func(t *tracker) {
		if v != nil {
			t.variable(v, true)
		} else {
			t.value(e)
		}
	})
	if imported && trail.Usage&Kept != 0 {
		return true
	}
	return slices.ContainsFunc(trail.Exprs, func(e ast.Expr) bool {
		call, ok := p.Parent(e).(*ast.CallExpr)
		if !ok || p.Builtin(call) != "" || p.Converted(call) != nil {
			return false
		}
		fn := p.Callee(call)
		if fn == nil {
			return imported && !Is[*ast.FuncLit](p.Source(call.Fun))
		}
		ownCode := p.Decl(fn) != nil || p.IsStandard(fn.Pkg())
		return !ownCode && p.UsageOf(e) != 0
	})
}

// KeepsString reports whether the memory of the string e may be in use after its function returns.
func (p *Package) KeepsString(e ast.Expr) bool {
	if to := p.Targets(e); to != nil {
		v := p.Var(to[0])
		if v == nil || v.Kind() != types.LocalVar || p.Captured(v) {
			return !Blank(to[0])
		}
		return Cached(p, "keeps a string", v, func() bool {
			return slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return !p.Assigned(id) && p.KeepsString(id) })
		})
	}
	switch outer := p.Parent(e).(type) {
	case *ast.RangeStmt, *ast.SwitchStmt, *ast.CaseClause, *ast.ExprStmt:
		return false
	case *ast.IndexExpr:
		return p.Assigned(outer) // as a key
	case *ast.SliceExpr:
		return p.KeepsString(outer)
	case *ast.BinaryExpr:
		// A sum is a copy, unless all but one of its parts are empty.
		left, _ := p.StringValue(outer.X)
		right, _ := p.StringValue(outer.Y)
		return outer.Op == token.ADD && left+right == "" && p.KeepsString(outer)
	case *ast.CallExpr:
		return p.callKeepsString(outer)
	}
	return true
}

func (p *Package) callKeepsString(call *ast.CallExpr) bool {
	name := p.Called(call)
	switch {
	case name == "len", name == "copy", name == "append" && call.Ellipsis.IsValid():
		return false
	case strings.HasPrefix(name, "fmt."), strings.HasSuffix(name, ".WriteString"), name == "strings.Clone":
		return false
	case p.Converted(call) == nil && !p.CallIs(call, OnlyReads):
		return true
	case p.IsBasic(call, types.IsString):
		return p.KeepsString(call)
	}
	return p.Converted(call) == nil && !Is[*types.Basic](p.Under(call)) || isA[*types.Interface](p.TypeOf(call))
}
