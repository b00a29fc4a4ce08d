package rule

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A Lease is a local variable whose memory an edit wants to use again once the
// variable's block has ended.
type Lease struct {
	*Pass
	analysis.Trail
	Holder *types.Var
	Stmt   ast.Stmt // declares Holder, and stands in a list
}

// Lease follows the memory of v, which stmt declares.
func (p *Pass) Lease(v *types.Var, stmt ast.Stmt) *Lease {
	return &Lease{p, p.FollowVar(v, p.Rest(stmt)), v, stmt}
}

// Rest returns the span from stmt to the end of its list.
func (p *Pass) Rest(stmt ast.Stmt) analysis.Span {
	return analysis.Span{From: stmt.Pos(), To: p.Parent(p.Labelled(stmt)).End()}
}

// Escapes reports whether the memory is seen to be in use after its block.
func (l *Lease) Escapes() bool { return l.Usage&(analysis.Returned|analysis.Kept) != 0 }

// Guard holds a fix to account for using the memory again.
func (l *Lease) Guard(d *Draft) {
	name := l.Holder.Name()
	switch {
	case l.Escapes():
		d.Refuse("%s is returned, stored or given to a goroutine, so there is no telling when it is free again", name)
	case l.Usage&analysis.Compared != 0:
		d.Refuse("%s is compared by address", name)
	case l.HasGoto(l.Func(l.Stmt)):
		d.Refuse("a goto may run the declaration again")
	case l.Loop(l.Stmt) != nil && slices.ContainsFunc(l.Exprs, l.deferred):
		d.Refuse("a deferred call uses %s after its turn of the loop", name)
	case l.Usage&analysis.OutOfSight != 0:
		d.Review("%s is handed to code out of sight and is now used again; check that nothing keeps it after the call", name)
	}
}

func (l *Lease) deferred(e ast.Expr) bool {
	stmt := analysis.Enclosing[*ast.DeferStmt](l, e)
	return stmt != nil && l.Func(stmt) == l.Func(l.Stmt)
}

// LastMention returns the last statement from first on, in its list, that holds one of the expressions.
func (p *Pass) LastMention(first ast.Stmt, exprs []ast.Expr) ast.Stmt {
	last := first
	for _, e := range exprs {
		if stmt := analysis.Holding(p.After(first), e); stmt != nil && stmt.Pos() > last.Pos() {
			last = stmt
		}
	}
	return last
}

// Return adds the call that gives the memory back: deferred, or in a loop after
// the last use. A turn that ends early then leaves it to the collector.
func (l *Lease) Return(d *Draft, after ast.Stmt, call string) {
	if l.Loop(l.Stmt) == nil {
		d.AddBelow(after, "defer "+call)
		return
	}
	last := l.LastMention(after, l.Exprs)
	if analysis.Is[*ast.ReturnStmt](last) {
		d.Refuse("%s is in use until the function returns", l.Holder.Name())
	}
	d.AddBelow(last, call)
}

// Pools reports whether n makes a value for a sync.Pool, or for when one is empty.
func (p *Pass) Pools(n ast.Expr) bool {
	fn := p.Func(n)
	if field, ok := p.Parent(fn).(*ast.KeyValueExpr); ok {
		return analysis.TypeName(p.TypeOf(p.Parent(field).(ast.Expr))) == "sync.Pool"
	}
	made := p.TypeOf(n)
	if results, ok := made.(*types.Tuple); ok && results.Len() > 0 {
		made = results.At(0).Type()
	}
	return slices.ContainsFunc(p.Named("Get", fn), func(get *ast.Ident) bool {
		taken, ok := p.Parent(p.CallOf(get)).(*ast.TypeAssertExpr)
		return ok && p.Called(taken.X) == "sync.Pool.Get" && types.Identical(p.TypeOf(taken), made)
	})
}

// EmptyInterface returns the empty interface as n's file may write it.
func (p *Pass) EmptyInterface(n ast.Node) string {
	if p.GoAtLeast(n, "go1.18") && p.Pkg.Scope().Lookup("any") == nil {
		return "any"
	}
	return "interface{}"
}

// DeclarePool adds a pool whose new values come from an expression, and returns its name.
func (p *Pass) DeclarePool(d *Draft, at ast.Node, v *types.Var, fresh string) string {
	name := p.NameAfter(at, v, "Pool")
	p.GuardStartUp(d, at)
	d.Declare(at, "var "+name+" = "+Std("sync.Pool")+"{New: func() "+p.EmptyInterface(at)+" { return "+fresh+" }}")
	return name
}

// EndsWithBlock reports whether nothing refers to the memory of a local map or slice once its block has ended.
// What the elements refer to may go anywhere.
func (p *Pass) EndsWithBlock(v *types.Var) bool {
	if v.Kind() != types.LocalVar || p.Def(v) == nil {
		return false
	}
	return analysis.Cached(p.Package, "ends with its block", v, func() bool {
		return !slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return p.outlivesBlock(id, v) || p.runsLater(id, v) })
	})
}

// outlivesBlock reports whether e, which is v or a part of it, may give the memory another name.
func (p *Pass) outlivesBlock(e ast.Expr, v *types.Var) bool {
	if p.Assigned(e) {
		value := p.AppendBase(p.AssignedValue(e))
		if cut, ok := value.(*ast.SliceExpr); ok {
			value = cut.X
		}
		if call, _ := p.Call(value); call != nil && len(call.Args) > 0 && p.CallIs(call, analysis.OnlyReads) {
			value = call.Args[0] // as in strconv.AppendInt and slices.Compact
		}
		return p.Var(value) != v
	}
	if to := p.Targets(e); len(to) == 1 && p.Var(to[0]) == v {
		return false
	}
	switch outer := p.Parent(e).(type) {
	case *ast.IndexExpr:
		return analysis.Is[*types.Slice](p.Under(e)) && p.takesAddress(outer)
	case *ast.RangeStmt, *ast.BinaryExpr, *ast.ExprStmt:
		return false
	case *ast.SliceExpr:
		return p.outlivesBlock(outer, v)
	case *ast.CallExpr:
		name := p.Called(outer)
		switch isFirst := len(outer.Args) > 0 && ast.Unparen(outer.Args[0]) == e; {
		case name == "append" && isFirst, name == "slices.Compact":
			return p.outlivesBlock(outer, v)
		case name == "append":
			return !outer.Ellipsis.IsValid()
		case p.Builtin(outer) != "":
			return name == "panic"
		case strings.HasPrefix(name, "slices.Sort"), strings.HasPrefix(name, "sort.Slice"), name == "slices.Clone", name == "maps.Clone":
			return false
		}
	}
	return p.Follow(e, analysis.Span{From: v.Pos(), To: v.Parent().End()}).Outlives()
}

// takesAddress reports whether the address of a place, or of a part of it, is taken.
func (p *Pass) takesAddress(place ast.Expr) bool {
	if !p.Sets(place) || p.Assigned(place) {
		return false
	}
	switch outer := p.Parent(place).(type) {
	case *ast.SelectorExpr:
		return !analysis.Is[*types.Var](p.TypesInfo.Uses[outer.Sel]) || p.takesAddress(outer)
	case *ast.IndexExpr:
		return p.takesAddress(outer)
	}
	return true
}

// runsLater reports whether a mention of v is deferred, is in a goroutine, or is in a closure that may outlive v's block.
func (p *Pass) runsLater(id *ast.Ident, v *types.Var) bool {
	for n := p.Parent(id); !analysis.DeclaredIn(v, n); n = p.Parent(n) {
		switch n := n.(type) {
		case *ast.DeferStmt, *ast.GoStmt:
			return true
		case *ast.FuncLit:
			sorts := strings.HasPrefix(p.Called(p.Parent(n)), "sort.")
			if !sorts && p.Follow(n, analysis.Span{From: v.Pos(), To: v.Parent().End()}).Outlives() {
				return true
			}
		}
	}
	return false
}
