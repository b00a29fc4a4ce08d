package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Var returns the variable that e names, or nil. Fields are not variables.
func (p *Package) Var(e ast.Expr) *types.Var {
	e = ast.Unparen(e)
	if sel, ok := e.(*ast.SelectorExpr); ok {
		e = sel.Sel
	}
	if id, ok := e.(*ast.Ident); ok {
		if v, ok := p.TypesInfo.ObjectOf(id).(*types.Var); ok && !v.IsField() {
			return v
		}
	}
	return nil
}

// Global reports whether obj is declared at the top level of a package.
func Global(obj types.Object) bool {
	return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope()
}

// Root returns the variable at the base of a place such as v.f[i], or nil, and
// the number of pointers, slices and maps that lie between the two.
func (p *Package) Root(place ast.Expr) (v *types.Var, hops int) {
	for {
		if v := p.Var(place); v != nil {
			return v, hops
		}
		switch e := ast.Unparen(place).(type) {
		case *ast.SelectorExpr:
			if sel := p.TypesInfo.Selections[e]; sel != nil && sel.Indirect() {
				hops++
			}
			place = e.X
		case *ast.IndexExpr:
			if !isA[*types.Array](p.TypeOf(e.X)) {
				hops++
			}
			place = e.X
		case *ast.StarExpr:
			hops++
			place = e.X
		default:
			return nil, hops
		}
	}
}

// Reassigned reports whether v, or a field or array element of it, may be set
// after its declaration. Taking its address counts; writing to what it points
// to does not.
func (p *Package) Reassigned(v *types.Var) bool {
	exposed := v != nil && Global(v) && p.exposed(v)
	return exposed || len(p.Setters(v)) > 0
}

// Setters lists the mentions of v that Sets holds for.
func (p *Package) Setters(v *types.Var) []*ast.Ident {
	return Cached(p, "setters", v, func() []*ast.Ident {
		return slices.DeleteFunc(slices.Clone(p.Uses(v)), func(id *ast.Ident) bool { return !p.Sets(id) })
	})
}

// AssignedValue returns x if place is the whole left side of place = x, and otherwise nil.
func (p *Package) AssignedValue(place ast.Expr) ast.Expr {
	if stmt, ok := p.Parent(place).(*ast.AssignStmt); ok && len(stmt.Lhs) == 1 && p.Assigned(place) {
		return stmt.Rhs[0]
	}
	return nil
}

// visible reports whether other packages can name obj.
func (p *Package) visible(obj types.Object) bool {
	if obj.Pkg() != p.Pkg || p.linkNames()[obj.Name()] {
		return true
	}
	return obj.Exported() && p.Pkg.Name() != "main"
}

// exposed reports whether other packages, or the files of another build, may change a package variable.
func (p *Package) exposed(v *types.Var) bool {
	if v.Pkg() != p.Pkg || p.InOtherBuilds(v) {
		return true
	}
	return p.visible(v) && !p.trusts
}

// Sets reports whether this mention of a place assigns to it or to a part of
// it, or takes its address.
func (p *Package) Sets(place ast.Expr) bool {
	if p.Assigned(place) {
		return true
	}
	isArray := isA[*types.Array](p.TypeOf(place))
	switch outer := p.Parent(place).(type) {
	case *ast.UnaryExpr:
		return outer.Op == token.AND
	case *ast.SliceExpr:
		return isArray && ast.Unparen(outer.X) == place
	case *ast.IndexExpr:
		return isArray && ast.Unparen(outer.X) == place && p.Sets(outer)
	case *ast.SelectorExpr:
		sel := p.TypesInfo.Selections[outer]
		switch {
		case outer.Sel == place:
			return p.Sets(outer)
		case sel == nil || isA[*types.Pointer](p.TypeOf(place)):
			return false
		case sel.Kind() == types.FieldVal:
			return !sel.Indirect() && p.Sets(outer)
		}
		return pointerReceiver(sel.Obj().(*types.Func))
	}
	return false
}

// Assigned reports whether e is what a statement assigns to, counts up or counts down.
func (p *Package) Assigned(e ast.Expr) bool {
	whole, _ := p.outermost(e).(ast.Expr)
	return slices.Contains(assignedBy(p.parent(whole)), whole)
}

func assignedBy(stmt ast.Node) []ast.Expr {
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		return stmt.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{stmt.X}
	case *ast.RangeStmt:
		return slices.DeleteFunc([]ast.Expr{stmt.Key, stmt.Value}, func(e ast.Expr) bool { return e == nil })
	}
	return nil
}

// Init returns the expression that v is declared with, or nil. Where one
// expression gives several values, nth says which of them v takes.
func (p *Package) Init(v *types.Var) (init ast.Expr, nth int) {
	id := p.Def(v)
	names, values := Sides(p.parent(id))
	nth = slices.Index(names, ast.Expr(id))
	switch len(values) {
	case 0:
		return nil, 0
	case 1:
		return ast.Unparen(values[0]), nth
	}
	return ast.Unparen(values[nth]), 0
}

// Source follows e back through variables that are set only where they are
// declared, and returns the expression that made its value. For the first
// result of a call with several, that is the call.
func (p *Package) Source(e ast.Expr) ast.Expr {
	for {
		e = ast.Unparen(e)
		v := p.Var(e)
		if v == nil || p.Reassigned(v) || p.SetByLinker(v) {
			return e
		}
		init, nth := p.Init(v)
		if init == nil || nth != 0 {
			return e
		}
		e = init
	}
}

// Targets returns what a statement or declaration assigns the values of e to:
// one expression, or several if e has several values. It is nil if e is not assigned.
func (p *Package) Targets(e ast.Expr) []ast.Expr {
	whole, _ := p.outermost(e).(ast.Expr)
	if stmt, ok := p.parent(whole).(*ast.AssignStmt); ok && stmt.Tok != token.ASSIGN && stmt.Tok != token.DEFINE {
		return nil
	}
	left, right := Sides(p.parent(whole))
	i := slices.Index(right, whole)
	switch {
	case i < 0:
		return nil
	case len(left) == len(right):
		return left[i : i+1]
	}
	return left
}

// Fixed reports whether a variable keeps the value that it is declared with,
// and nothing that the value refers to changes either.
func (p *Package) Fixed(v *types.Var) bool {
	return Cached(p, "fixed", v, func() bool { return p.isFixed(v) })
}

func (p *Package) isFixed(v *types.Var) bool {
	switch {
	case v.Pkg() != p.Pkg:
		return IsError(v.Type()) || packageOf(v).Is(Computes)
	case Global(v) && IsError(v.Type()):
		// A sentinel is exported to be compared with, not to be replaced.
		return len(p.Setters(v)) == 0
	case Global(v) && p.exposed(v):
		return false
	case !Shares(v.Type()):
		return !p.Reassigned(v)
	}
	init, _ := p.Init(v)
	if init == nil && !Global(v) {
		return false // a parameter, whose caller has a share in it
	}
	if init != nil && !p.madeAfresh(init) {
		return false
	}
	return p.UsageOfVar(v)&^(Compared|PassedToIO) == 0
}

// madeAfresh reports whether nothing that can change has a share in e's value.
func (p *Package) madeAfresh(e ast.Expr) bool {
	if p.Effects(e)&(Unknown|ReadsGlobals) != 0 {
		return false
	}
	return !slices.ContainsFunc(p.Free(e), func(v *types.Var) bool { return (Shares(v.Type()) || p.refersTo(e, v)) && !p.Fixed(v) })
}

// refersTo reports whether e's value may lead to v itself, by a pointer or a closure, and not to a copy.
func (p *Package) refersTo(e ast.Expr, v *types.Var) bool {
	return slices.ContainsFunc(p.UsesIn(v, e), func(id *ast.Ident) bool { return p.Sets(id) || Within(p.Func(id), e) })
}

// Free lists the local variables that n mentions and does not declare.
func (p *Package) Free(n ast.Node) (free []*types.Var) {
	seen := map[*types.Var]bool{}
	for _, id := range p.Idents(n) {
		v, ok := p.TypesInfo.Uses[id].(*types.Var)
		if !ok || v.IsField() || Global(v) {
			continue
		}
		if !seen[v] && !DeclaredIn(v, n) {
			seen[v], free = true, append(free, v)
		}
	}
	return free
}

// Mentions reports whether obj is used in n.
func (p *Package) Mentions(n ast.Node, obj types.Object) bool { return len(p.UsesIn(obj, n)) > 0 }

// Shares reports whether copies of a value of type t may share memory that can change.
func Shares(t types.Type) bool {
	if results, ok := t.(*types.Tuple); ok {
		return slices.ContainsFunc(slices.Collect(results.Variables()), func(v *types.Var) bool { return Shares(v.Type()) })
	}
	return t != nil && !describesType(t) && anyPart(t, func(part types.Type) bool {
		if basic, ok := part.(*types.Basic); ok {
			return basic.Kind() == types.UnsafePointer
		}
		return !Is[*types.Array](part) && !Is[*types.Struct](part)
	})
}

func isA[T types.Type](t types.Type) bool { return t != nil && Is[T](t.Underlying()) }

// IsError reports whether t is the type error.
func IsError(t types.Type) bool {
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}

func pointerReceiver(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	return recv != nil && isA[*types.Pointer](recv.Type())
}

// Target returns the variable that the first value of e is assigned to, or nil.
func (p *Package) Target(e ast.Expr) *types.Var {
	if targets := p.Targets(e); len(targets) > 0 && !Blank(targets[0]) {
		return p.Var(targets[0])
	}
	return nil
}

// Declares returns the local variable that the first value of e declares, and
// the statement that does so, if that has no other value and stands in a list.
func (p *Package) Declares(e ast.Expr) (*types.Var, ast.Stmt) {
	v := p.Target(e)
	if v == nil || Global(v) {
		return nil, nil
	}
	if init, _ := p.Init(v); init != e {
		return nil, nil
	}
	switch stmt := p.Line(e).(type) {
	case *ast.AssignStmt:
		if len(stmt.Rhs) == 1 && ast.Unparen(stmt.Rhs[0]) == e {
			return v, stmt
		}
	case *ast.DeclStmt:
		specs := stmt.Decl.(*ast.GenDecl).Specs
		spec, ok := specs[0].(*ast.ValueSpec)
		alone := ok && len(specs) == 1 && len(spec.Values) == 1
		if alone && spec.Type == nil {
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

// IsLocal reports whether v, which may be nil, gets its value from its own function and not from a caller.
func IsLocal(v *types.Var) bool {
	return v != nil && (v.Kind() == types.LocalVar || v.Kind() == types.ResultVar)
}

// StartsZero reports whether a local variable is declared without a value.
func (p *Package) StartsZero(v *types.Var) bool {
	spec, ok := p.Parent(p.Def(v)).(*ast.ValueSpec)
	return ok && spec.Values == nil || v.Kind() == types.ResultVar
}
