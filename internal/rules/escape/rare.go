package escape

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// deepest is how many calls an address is followed through.
const deepest = 4

// A copying is a fix that gives a copy to each rare path that needs memory on the heap:
//
//	return &EventError{Event: ev}   =>   kept := *ev
//	                                     return &EventError{Event: &kept}
type copying struct {
	main *rule.Draft
	// others holds the parts of the fix in other packages.
	others map[*analysis.Package]*rule.Draft
	order  []*rule.Draft
	done   map[*types.Var]keeping
}

// keeping says how a function lets an address outlive its call.
type keeping int

const (
	never keeping = iota
	withError
	anyhow
)

func (x *local) copyWhereKept() *rule.Draft {
	if analysis.HoldsLock(x.typ) {
		return nil
	}
	d := x.Draft(x.Def(x.v), "copy %s on the rare path that needs it on the heap; nothing changes it after that", x.v.Name())
	c := &copying{main: d, others: map[*analysis.Package]*rule.Draft{x.Package: d}, done: map[*types.Var]keeping{}}
	if _, ok := c.settle(holder{x.Pass, x.v, x.isPointer}, 0); !ok {
		return nil
	}
	for _, other := range c.order {
		d.Include(other)
	}
	return d
}

// trial returns a copying that knows what c does, and whose edits go nowhere.
func (c *copying) trial(h holder) *copying {
	return &copying{main: h.Draft(h.Def(h.v), ""), others: map[*analysis.Package]*rule.Draft{}, done: maps.Clone(c.done)}
}

func (c *copying) draft(p *rule.Pass, at ast.Node) *rule.Draft {
	if c.others[p.Package] == nil {
		c.others[p.Package] = p.Draft(at, "")
		c.order = append(c.order, c.others[p.Package])
	}
	c.others[p.Package].Move(at)
	return c.others[p.Package]
}

// settle takes away every loan that puts the memory on the heap, and reports whether it could.
func (c *copying) settle(h holder, depth int) (how keeping, ok bool) {
	if how, done := c.done[h.v]; done {
		return how, true
	}
	c.done[h.v] = anyhow // the worst, for a function that calls itself
	if h.Captured(h.v) || h.HasGoto(h.Func(h.Def(h.v))) || depth > deepest {
		return never, false
	}
	copies := map[ast.Stmt]string{}
	for _, l := range loansOf(h.Pass, h.v, h.isPointer) {
		// The deeper the copy is made, the more rarely. A trial leaves no edit behind if it fails.
		keeps, ok := c.trial(h).copyInCallee(h, l, depth)
		if ok {
			c.copyInCallee(h, l, depth)
		} else {
			keeps, ok = c.copyHere(h, l, copies)
		}
		if !ok {
			return never, false
		}
		how = max(how, keeps)
	}
	c.done[h.v] = how
	return how, true
}

// copyHere is for a loan on a rare path. copies holds the name of the copy above each statement.
func (c *copying) copyHere(h holder, l loan, copies map[ast.Stmt]string) (how keeping, ok bool) {
	stmt := h.Host(l.id)
	if stmt == nil || !h.isRare(stmt) || analysis.Is[*ast.BinaryExpr](h.Parent(l.address)) {
		return never, false
	}
	if h.isPointer && h.Sets(l.id) || h.runsLater(l.id) {
		return never, false
	}
	acts := func(arg ast.Expr) bool { return !h.Quiet(arg) }
	onlyPrints := l.call != nil && l.prints() && !slices.ContainsFunc(l.call.Args, acts)
	if !onlyPrints {
		if !h.isLeftAlone(c.main, stmt, stmt) {
			return never, false
		}
		how = h.keepingOf(stmt)
	}
	d := c.draft(h.Pass, stmt)
	if slice, isSlice := h.Under(l.id).(*types.Slice); isSlice && h.isPointer {
		d.NeedGo("go1.21")
		d.Replace(l.id, d.Qualify("slices", "Clone")+"("+l.id.Name+")") // unlike append, it keeps nil and empty apart
		_, isWhole := l.address.(*ast.Ident)
		return how, isWhole && !analysis.HoldsLock(slice.Elem())
	}
	if copies[stmt] == "" {
		copies[stmt] = analysis.Cached(h.Package, "name of a copy", [2]any{stmt, h.v}, func() string {
			return h.LocalName(stmt, "kept", h.v.Name()+"Copy")
		})
		original := h.v.Name()
		if h.isPointer {
			original = "*" + original
		}
		d.AddAbove(stmt, copies[stmt]+" := "+original+" // a copy, so that only this path allocates")
	}
	switch outer := h.Parent(l.id); {
	case !h.isPointer, analysis.Is[*ast.SelectorExpr](outer):
		d.Replace(l.id, copies[stmt])
	case l.address == ast.Expr(l.id):
		d.Replace(l.id, "&"+copies[stmt])
	default:
		d.Replace(l.id, "(&"+copies[stmt]+")")
	}
	return how, true
}

// runsLater reports whether n is part of a go or a defer statement.
func (h holder) runsLater(n ast.Node) bool {
	stmt := analysis.Enclosing[ast.Stmt](h, n)
	return analysis.Is[*ast.DeferStmt](stmt) || analysis.Is[*ast.GoStmt](stmt)
}

// copyInCallee is for a loan to one of the module's functions that keeps the address only on a rare path.
func (c *copying) copyInCallee(h holder, l loan, depth int) (keeping, bool) {
	if l.call == nil {
		return never, false
	}
	home, param := l.parameter()
	if param == nil {
		return never, false
	}
	how, ok := c.settle(holder{home, param, true}, depth+1)
	if !ok || !c.suitsEveryCaller(home, param, how, 0) {
		return never, false
	}
	return h.afterCall(c.main, l.call, how)
}

// afterCall reports whether the code after a call could not tell that the callee kept a copy, and how that is passed on.
func (h holder) afterCall(d *rule.Draft, call *ast.CallExpr, how keeping) (keeping, bool) {
	stmt := h.Line(call)
	if how == never {
		return never, true
	}
	if check := h.ErrorCheck(call); how == withError && check != nil && len(check.Body.List) > 0 {
		body := check.Body.List
		return h.keepingOf(body[len(body)-1]), h.isLeftAlone(d, body[0], nil)
	}
	if ret, ok := stmt.(*ast.ReturnStmt); ok && ast.Unparen(ret.Results[len(ret.Results)-1]) == ast.Expr(call) {
		return how, true
	}
	return anyhow, h.isLeftAlone(d, stmt, stmt)
}

// suitsEveryCaller reports whether each call hands param memory of its own, which it then leaves alone.
func (c *copying) suitsEveryCaller(p *rule.Pass, param *types.Var, how keeping, depth int) bool {
	decl, ok := p.Func(p.Def(param)).(*ast.FuncDecl)
	if !ok || depth > deepest {
		return false
	}
	fn := p.TypesInfo.Defs[decl.Name].(*types.Func)
	isPointer := analysis.Is[*types.Pointer](param.Type().Underlying())
	if how == never {
		if isPointer {
			c.main.Prove("%s must not be nil where %s prints it", param.Name(), fn.Name())
		}
		return true
	}
	switch {
	case !p.OnlyCalled(fn), p.InOtherBuilds(fn), isPublic(p, fn):
		return false // its callers may count on getting their own pointer back
	case fn.Exported() || decl.Recv != nil && p.InInterface(fn.Name()):
		c.main.Review("%s now keeps a copy; check that none of its other callers compares the pointer, or changes the value afterwards", fn.Name())
	case p.MentionedElsewhere(fn):
		c.main.Prove("%s now keeps a copy, also when a test calls it", fn.Name())
	}
	return !slices.ContainsFunc(p.Calls(fn), func(call *ast.CallExpr) bool {
		i := analysis.ParamIndex(fn, param)
		if i >= len(call.Args) || p.InTest(call) {
			return !p.InTest(call)
		}
		h, ok := holderOf(p, analysis.Operand(call, i))
		if !ok || h.Captured(h.v) || h.runsLater(call) {
			return true
		}
		passedOn, ok := h.afterCall(c.main, call, how)
		isCallers := !h.ownsMemory() && h.v != param
		return !ok || isCallers && !c.suitsEveryCaller(p, h.v, passedOn, depth+1)
	})
}

// isPublic reports whether other modules can call fn by its name.
func isPublic(p *rule.Pass, fn *types.Func) bool {
	if recv := fn.Signature().Recv(); recv != nil && !analysis.NamedOf(recv.Type()).Obj().Exported() {
		return false
	}
	return fn.Exported() && !p.IsInternal()
}

// holderOf returns the local variable that an operand points into, or the parameter that it is.
func holderOf(p *rule.Pass, operand ast.Expr) (holder, bool) {
	place := analysis.Pointee(operand)
	if cut, ok := place.(*ast.SliceExpr); ok {
		place = cut.X
	}
	v, hops := p.Root(place)
	if v == nil || analysis.Global(v) {
		return holder{}, false
	}
	if v.Kind() == types.ResultVar || hops > 0 {
		return holder{}, false
	}
	if analysis.IsAddress(ast.Unparen(operand)) || !isPointerOrSlice(p.TypeOf(place)) {
		return holder{p, v, false}, true
	}
	isParameter := v.Kind() == types.ParamVar || v.Kind() == types.RecvVar
	own := localOf(p, v)
	isNew := own != nil && own.isPointer
	isSteady := p.Var(place) == v && !p.Reassigned(v)
	return holder{p, v, true}, (isParameter || isNew) && isSteady
}
