package escape

import (
	"go/ast"
	"go/types"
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

// A holder is a variable that is the memory, or a parameter that points to it.
type holder struct {
	*rule.Pass
	v         *types.Var
	isPointer bool
}

func (x *local) copyWhereKept() *rule.Draft {
	if x.isPointer || analysis.HoldsLock(x.typ) {
		return nil
	}
	d := x.Draft(x.Def(x.v), "copy %s on the rare path that needs it on the heap; nothing changes it after that", x.v.Name())
	c := &copying{main: d, others: map[*analysis.Package]*rule.Draft{x.Package: d}, done: map[*types.Var]keeping{}}
	if _, ok := c.settle(holder{x.Pass, x.v, false}, 0); !ok {
		return nil
	}
	for _, other := range c.order {
		d.Include(other)
	}
	return d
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
	c.done[h.v] = withError // for a function that calls itself
	if h.Captured(h.v) || h.HasGoto(h.Func(h.Def(h.v))) || depth > deepest {
		return never, false
	}
	copies := map[ast.Stmt]string{}
	for _, l := range loansOf(h.Pass, h.v, h.isPointer) {
		keeps, ok := c.copyHere(h, l, copies)
		if !ok {
			keeps, ok = c.copyInCallee(h, l, depth)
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
		if !h.isLeftAlone(stmt, stmt) {
			return never, false
		}
		how = h.keepingOf(stmt)
	}
	d := c.draft(h.Pass, stmt)
	if slice, isSlice := h.Under(l.id).(*types.Slice); isSlice && h.isPointer {
		d.Replace(l.id, d.Builtin("append")+"("+d.Type(h.v.Type())+"(nil), "+l.id.Name+"...)")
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
	return h.afterCall(l.call, how)
}

// afterCall reports whether the code after a call could not tell that the callee kept a copy, and how that is passed on.
func (h holder) afterCall(call *ast.CallExpr, how keeping) (keeping, bool) {
	stmt := h.Line(call)
	if how == never {
		return never, true
	}
	if check := h.ErrorCheck(call); how == withError && check != nil && len(check.Body.List) > 0 {
		body := check.Body.List
		return h.keepingOf(body[len(body)-1]), h.isLeftAlone(body[0], nil)
	}
	if ret, ok := stmt.(*ast.ReturnStmt); ok && ast.Unparen(ret.Results[len(ret.Results)-1]) == ast.Expr(call) {
		return how, true
	}
	return anyhow, h.isLeftAlone(stmt, stmt)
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
		passedOn, ok := h.afterCall(call, how)
		return !ok || h.isPointer && h.v != param && !c.suitsEveryCaller(p, h.v, passedOn, depth+1)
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
	if v == nil || analysis.Global(v) || v.Kind() == types.ResultVar || hops > 0 {
		return holder{}, false
	}
	if analysis.IsAddress(ast.Unparen(operand)) || !isPointerOrSlice(p.TypeOf(place)) {
		return holder{p, v, false}, true
	}
	isParameter := v.Kind() == types.ParamVar || v.Kind() == types.RecvVar
	return holder{p, v, true}, isParameter && p.Var(place) == v && !p.Reassigned(v)
}

// keepingOf says how a function passes on what a statement keeps.
func (h holder) keepingOf(stmt ast.Stmt) keeping {
	rest := append([]ast.Stmt{stmt}, h.After(stmt)...)
	ret, ok := rest[len(rest)-1].(*ast.ReturnStmt)
	results := h.Signature(h.Func(stmt)).Results()
	if !ok || len(ret.Results) == 0 || !analysis.IsError(results.At(results.Len()-1).Type()) {
		return anyhow
	}
	// A pointer or a struct in an interface is never nil.
	err := ret.Results[len(ret.Results)-1]
	if h.Fails(ret) || !h.IsNil(err) && !types.IsInterface(h.TypeOf(err)) || h.alwaysFails(err) {
		return withError
	}
	return anyhow
}

// alwaysFails reports whether e calls one of the package's functions that only makes an error.
func (h holder) alwaysFails(e ast.Expr) bool {
	decl := h.CalledDecl(e)
	if decl == nil || h.Recursive(decl.Body) {
		return false
	}
	return !analysis.Any(decl.Body, func(ret *ast.ReturnStmt) bool { return h.keepingOf(ret) != withError })
}

// isRare reports whether stmt runs only on some of the paths from the variable's declaration.
func (h holder) isRare(stmt ast.Stmt) bool {
	def := h.Def(h.v)
	for n := ast.Node(stmt); !analysis.Within(def, n); n = h.Parent(n) {
		outer := h.Parent(n)
		if analysis.Is[*ast.CaseClause](outer) || analysis.Is[*ast.IfStmt](outer) && analysis.Is[*ast.BlockStmt](n) && !analysis.Within(def, outer) {
			return true
		}
	}
	// What follows the early returns of the usual cases is rare too, if it is a failure.
	list, i := h.Siblings(stmt)
	leavesEarlier := slices.ContainsFunc(list[:i], func(earlier ast.Stmt) bool {
		return earlier.Pos() > def.Pos() && (analysis.Has[*ast.ReturnStmt](earlier) || analysis.Has[*ast.BranchStmt](earlier))
	})
	fails := h.keepingOf(stmt) == withError || h.HasCall(stmt, "panic")
	return leavesEarlier && fails
}

// isLeftAlone reports whether the code from a statement on could not tell a copy of the memory from the memory itself.
// It may be that nothing mentions the variable again, or that nothing changes a value of its type. keeper may be nil.
func (h holder) isLeftAlone(from, keeper ast.Stmt) bool {
	later := h.laterCode(from)
	isUsed := slices.ContainsFunc(later, func(n ast.Node) bool {
		if n == keeper {
			return len(h.UsesIn(h.v, n)) > 1
		}
		return h.Mentions(n, h.v)
	})
	isDeferred := slices.ContainsFunc(h.Uses(h.v), func(id *ast.Ident) bool { return h.runsLater(id) })
	if !isUsed && !isDeferred && !h.isPointer && !h.isShared(later) {
		return true
	}
	keptAgain := slices.ContainsFunc(loansOf(h.Pass, h.v, h.isPointer), func(l loan) bool {
		isLater := slices.ContainsFunc(later, func(n ast.Node) bool { return analysis.Within(l.id, n) })
		return l.fate > lent && isLater && h.Line(l.id) != keeper
	})
	typ := h.v.Type()
	if h.isPointer {
		typ = typ.Underlying().(interface{ Elem() types.Type }).Elem()
	}
	return !isDeferred && !keptAgain && !slices.ContainsFunc(later, func(n ast.Node) bool { return h.MayChange(n, typ) })
}

// isShared reports whether the later code holds the variable's own loop, which sets it again.
func (h holder) isShared(later []ast.Node) bool {
	return slices.ContainsFunc(later, func(n ast.Node) bool { return analysis.DeclaredIn(h.v, n) })
}

// laterCode lists what may run from a statement on, for as long as the variable lasts.
func (h holder) laterCode(from ast.Stmt) []ast.Node {
	def, later := h.Def(h.v), []ast.Node{from}
	for n := ast.Node(from); ; n = h.Parent(n) {
		if list, i := h.Siblings(n); list != nil && !analysis.Is[*ast.CaseClause](n) {
			for _, stmt := range list[i+1:] {
				later = append(later, stmt)
			}
			if h.endsFunction(list[len(list)-1]) && !slices.ContainsFunc(later, analysis.Has[*ast.BranchStmt]) {
				return later
			}
		}
		outer := h.Parent(n)
		isLoop := analysis.Is[*ast.ForStmt](outer) || analysis.Is[*ast.RangeStmt](outer)
		// Each round of a range has its own variables from Go 1.22. A for clause hands its own on to the next round.
		ownsRound := analysis.Is[*ast.RangeStmt](outer) && analysis.Within(def, outer) && h.GoAtLeast(def, "go1.22")
		fallsThrough := analysis.Is[*ast.CaseClause](n) && analysis.Has[*ast.BranchStmt](n)
		if isLoop && !ownsRound || fallsThrough {
			later = append(later, outer)
		}
		if analysis.Within(def, outer) {
			return later
		}
	}
}

func (h holder) endsFunction(stmt ast.Stmt) bool {
	alone, ok := stmt.(*ast.ExprStmt)
	return analysis.Is[*ast.ReturnStmt](stmt) || ok && h.Called(alone.X) == "panic"
}
