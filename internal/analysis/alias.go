package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// MayAffect reports whether running n could change the value of e, other than
// by assigning to a Private variable.
func (p *Package) MayAffect(n ast.Node, e ast.Expr) bool {
	for part := range Inside[ast.Expr](e) {
		tv := p.TypesInfo.Types[part]
		if !tv.IsValue() || p.Settled(part) {
			continue
		}
		index, _ := part.(*ast.IndexExpr)
		if Is[*ast.CallExpr](part) || index != nil && Is[*types.Map](p.Under(index.X)) {
			return !p.Quiet(n)
		}
		if p.MayChange(n, tv.Type) {
			return true
		}
	}
	return false
}

// MayChange reports whether running n could change any value of type t that
// already exists outside maps and Private variables. It goes by types alone, and
// follows calls into the package's functions.
func (p *Package) MayChange(n ast.Node, t types.Type) bool { return p.MayDisturb(n, Watch{Type: t}) }

// A Watch is the memory that MayDisturb asks about.
type Watch struct {
	Type types.Type
	// Field, if set, is the only field of Type that matters.
	Field string
	// Except lists assigned places and calls that are known to do no harm. Their operands still count.
	Except []ast.Node
}

// MayDisturb is MayChange for a narrower question.
func (p *Package) MayDisturb(n ast.Node, w Watch) bool {
	if w.Except != nil {
		return (&aliases{p, w}).changes(n)
	}
	return cachedIfLarge(p, "disturbs", n, [2]any{p.Canonical(w.Type), w.Field}, func() bool { return (&aliases{p, w}).changes(n) })
}

type aliases struct {
	*Package
	Watch
}

// calleeChanges is changes for a function's body. Its answer serves every later question about the same memory.
func (a *aliases) calleeChanges(decl *ast.FuncDecl) bool {
	type question struct {
		cycle   types.Object
		watched types.Type
		field   string
	}
	// Functions that call each other share one answer, which is false while it is worked out.
	g := a.graph()
	cycle := g.cycle[a.TypesInfo.Defs[decl.Name]]
	inner := &aliases{a.Package, Watch{Type: a.Type, Field: a.Field}}
	return Cached(a.Package, "changes", question{cycle, a.Canonical(a.Type), a.Field}, func() bool {
		return slices.ContainsFunc(g.members[cycle], func(obj types.Object) bool {
			member, ok := a.Parent(a.Def(obj)).(*ast.FuncDecl)
			return ok && (member.Body == nil || inner.changes(member.Body))
		})
	})
}

func (a *aliases) changes(root ast.Node) bool {
	for n := range ast.Preorder(root) {
		if slices.Contains(a.Except, n) {
			continue
		}
		if e, ok := n.(ast.Expr); ok && a.Assigned(e) && a.overlaps(e) {
			return true
		}
		// Whatever synchronises lets other goroutines' writes in.
		switch n := n.(type) {
		case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
			return true
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		case *ast.RangeStmt:
			if over := a.Under(n.X); Is[*types.Chan](over) || Is[*types.Signature](over) && !a.libraryIterator(n.X) {
				return true
			}
		case *ast.CallExpr:
			if a.callChanges(n) {
				return true
			}
		}
	}
	return false
}

func (a *aliases) libraryIterator(e ast.Expr) bool {
	return a.CallIs(e, Computes) && a.Quiet(e)
}

func (a *aliases) overlaps(place ast.Expr) bool {
	if root, hops := a.Root(place); hops == 0 && a.Private(root) {
		return false
	}
	t := a.TypeOf(place)
	switch place := ast.Unparen(place).(type) {
	case *ast.Ident:
		return a.TypesInfo.Uses[place] != nil && holds(t, a.Type) // a declaration or a _ overwrites nothing
	case *ast.IndexExpr:
		return !Is[*types.Map](a.Under(place.X)) && a.elementOverlaps(t)
	case *ast.SelectorExpr:
		if sel := a.TypesInfo.Selections[place]; sel != nil && len(sel.Index()) == 1 {
			owner := sel.Recv()
			if ptr, ok := owner.Underlying().(*types.Pointer); ok {
				owner = ptr.Elem()
			}
			if a.Field != "" && mayBeSame(owner, a.Type) {
				return place.Sel.Name == a.Field
			}
			return holds(t, a.Type) || holds(a.Type, owner)
		}
	}
	return holds(t, a.Type) || holds(a.Type, t)
}

func (a *aliases) elementOverlaps(elem types.Type) bool {
	return holds(elem, a.Type) || anyPart(a.Type, func(part types.Type) bool {
		array, ok := part.(*types.Array)
		return ok && holds(array.Elem(), elem)
	})
}

func (a *aliases) callChanges(call *ast.CallExpr) bool {
	switch name := a.Called(call); name {
	case "append", "copy", "clear":
		slice, ok := a.Under(call.Args[0]).(*types.Slice)
		if !ok {
			return !Is[*types.Map](a.Under(call.Args[0]))
		}
		return a.elementOverlaps(slice.Elem()) && (name != "append" || !a.OnlyGrows(call.Args[0]))
	case "delete", "strings.Builder.Write", "strings.Builder.WriteString", "strings.Builder.WriteByte", "strings.Builder.WriteRune":
		return false
	}
	if a.Converted(call) != nil {
		return false
	}
	if decl := a.CalledDecl(call); decl != nil {
		return a.calleeChanges(decl)
	}
	return !a.Quiet(call) && a.Builtin(call) == "" || a.Builtin(call) == "close"
}

// OnlyGrows reports whether e is a slice that its function made and never cuts,
// so that appending to it overwrites nothing.
func (p *Package) OnlyGrows(e ast.Expr) bool {
	v := p.Var(p.AppendBase(e))
	if !p.Private(v) || !IsLocal(v) {
		return false
	}
	init, _ := p.Init(v)
	if !p.StartsZero(v) && p.Called(init) != "make" && !Is[*ast.CompositeLit](init) {
		return false
	}
	return Cached(p, "only grows", v, func() bool {
		return !slices.ContainsFunc(p.Setters(v), func(id *ast.Ident) bool { return p.Var(p.AppendBase(p.AssignedValue(id))) != v })
	})
}

// AppendBase returns x for append(append(x, ...), ...), and any other expression as it is.
func (p *Package) AppendBase(e ast.Expr) ast.Expr {
	for call, name := p.Call(e); name == "append"; call, name = p.Call(e) {
		e = call.Args[0]
	}
	return ast.Unparen(e)
}

// holds reports whether a value of type outer may be, or have within it, one of type inner.
func holds(outer, inner types.Type) bool {
	return Is[*types.TypeParam](types.Unalias(inner)) || anyPart(outer, func(part types.Type) bool {
		return mayBeSame(part, inner.Underlying())
	})
}

// mayBeSame reports whether two types are identical, or could be in some instance of generic code.
func mayBeSame(a, b types.Type) bool {
	a, b = types.Unalias(a), types.Unalias(b)
	if types.IdenticalIgnoreTags(a, b) || Is[*types.TypeParam](a) || Is[*types.TypeParam](b) {
		return true
	}
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch a := a.(type) {
	case *types.Named:
		other := b.(*types.Named)
		return a.Origin() == other.Origin() && slices.EqualFunc(slices.Collect(a.TypeArgs().Types()), slices.Collect(other.TypeArgs().Types()), mayBeSame)
	case *types.Struct:
		sameField := func(f, g *types.Var) bool { return f.Name() == g.Name() && mayBeSame(f.Type(), g.Type()) }
		return slices.EqualFunc(slices.Collect(a.Fields()), slices.Collect(b.(*types.Struct).Fields()), sameField)
	case *types.Map:
		return mayBeSame(a.Key(), b.(*types.Map).Key()) && mayBeSame(a.Elem(), b.(*types.Map).Elem())
	case *types.Array:
		return a.Len() == b.(*types.Array).Len() && mayBeSame(a.Elem(), b.(*types.Array).Elem())
	case container:
		return mayBeSame(a.Elem(), b.(container).Elem())
	}
	return false
}

type container interface{ Elem() types.Type }

func anyPart(t types.Type, match func(underlying types.Type) bool) bool {
	if Is[*types.TypeParam](types.Unalias(t)) || match(t.Underlying()) {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		return anyPart(u.Elem(), match)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return anyPart(f.Type(), match) })
	}
	return false
}

// Exposed reports whether code could look at v after a panic has interrupted its function.
func (p *Package) Exposed(v *types.Var) bool {
	if !p.Private(v) || p.Captured(v) {
		return true
	}
	return v.Kind() == types.ResultVar && p.Defers(p.Func(p.Def(v)))
}

// HoldsInterface reports whether comparing or hashing values of type t may panic.
func HoldsInterface(t types.Type) bool { return anyPart(t, types.IsInterface) }

// Canonical returns one value for all the types that are identical to t.
func (p *Package) Canonical(t types.Type) types.Type {
	known := Cached(p, "types", nil, func() *typeutil.Map { return new(typeutil.Map) })
	if known.At(t) == nil {
		known.Set(t, t)
	}
	return known.At(t).(types.Type)
}

// Defers reports whether there is a defer statement in a function.
func (p *Package) Defers(fn ast.Node) bool {
	return AnyIn(p, "defers", fn, func(*ast.DeferStmt) bool { return true })
}

// HoldsPointers reports whether a value of type t can keep other memory alive.
func HoldsPointers(t types.Type) bool {
	return Shares(t) || anyPart(t, func(part types.Type) bool { return part == types.Typ[types.String] })
}

// LeadsToSliceOf reports whether code that has a value of type t may come by a slice or an array of elem that it shares.
func LeadsToSliceOf(t, elem types.Type) bool {
	return Shares(t) && hasPart(t, map[types.Type]bool{}, func(part types.Type) (found, goOn bool) {
		switch u := part.Underlying().(type) {
		case *types.Slice:
			return mayBeSame(u.Elem(), elem), true
		case *types.Array:
			return mayBeSame(u.Elem(), elem), true
		case *types.Interface, *types.Signature:
			return true, false
		}
		return false, true
	})
}

// HoldsLock reports whether a value of type t has a part from package sync, and so must not be copied.
func HoldsLock(t types.Type) bool {
	return hasPart(t, map[types.Type]bool{}, func(part types.Type) (found, goOn bool) {
		named, ok := part.(*types.Named)
		isLock := ok && named.Obj().Pkg() != nil && strings.HasPrefix(named.Obj().Pkg().Path()+"/", "sync/")
		return isLock, isA[*types.Struct](part) || isA[*types.Array](part)
	})
}
