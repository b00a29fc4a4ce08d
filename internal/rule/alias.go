package rule

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// MayAffect reports whether running n could change the value of e, other than
// by assigning to a Private variable.
func (p *Pass) MayAffect(n ast.Node, e ast.Expr) bool {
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
func (p *Pass) MayChange(n ast.Node, t types.Type) bool { return p.MayDisturb(n, Watch{Type: t}) }

// A Watch is the memory that MayDisturb asks about.
type Watch struct {
	Type types.Type
	// Field, if set, is the only field of Type that matters.
	Field string
	// Except lists assigned places and calls that are known to do no harm. Their operands still count.
	Except []ast.Node
}

// MayDisturb is MayChange for a narrower question.
func (p *Pass) MayDisturb(n ast.Node, w Watch) bool {
	return (&aliases{Pass: p, watched: w.Type, field: w.Field, except: w.Except, seen: map[ast.Node]bool{}}).changes(n)
}

type aliases struct {
	*Pass
	watched types.Type
	field   string
	except  []ast.Node
	seen    map[ast.Node]bool
}

func (a *aliases) changes(root ast.Node) bool {
	if a.seen[root] {
		return false
	}
	a.seen[root] = true
	for n := range ast.Preorder(root) {
		if slices.Contains(a.except, n) {
			continue
		}
		if e, ok := n.(ast.Expr); ok && a.Flow.Assigned(e) && a.overlaps(e) {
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
	call, _ := a.Call(e)
	return call != nil && a.Flow.Callee(call) != nil && a.Flow.Callee(call).Pkg() != a.Pkg && a.Quiet(call)
}

func (a *aliases) overlaps(place ast.Expr) bool {
	if root, hops := a.Flow.Root(place); hops == 0 && a.Private(root) {
		return false
	}
	t := a.TypesInfo.TypeOf(place)
	switch place := ast.Unparen(place).(type) {
	case *ast.Ident:
		return place.Name != "_" && a.TypesInfo.Defs[place] == nil && t != nil && holds(t, a.watched)
	case *ast.IndexExpr:
		return !Is[*types.Map](a.Under(place.X)) && a.elementOverlaps(t)
	case *ast.SelectorExpr:
		if sel := a.TypesInfo.Selections[place]; sel != nil && len(sel.Index()) == 1 {
			owner := sel.Recv()
			if ptr, ok := owner.Underlying().(*types.Pointer); ok {
				owner = ptr.Elem()
			}
			if a.field != "" && types.Identical(owner, a.watched) {
				return place.Sel.Name == a.field
			}
			return holds(t, a.watched) || holds(a.watched, owner)
		}
	}
	return holds(t, a.watched) || holds(a.watched, t)
}

func (a *aliases) elementOverlaps(elem types.Type) bool {
	return holds(elem, a.watched) || anyPart(a.watched, func(part types.Type) bool {
		array, ok := part.(*types.Array)
		return ok && holds(array.Elem(), elem)
	})
}

func (a *aliases) callChanges(call *ast.CallExpr) bool {
	switch _, name := a.Call(call); name {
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
	if decl := a.Flow.Decl(a.Flow.Callee(call)); decl != nil {
		return a.changes(decl.Body)
	}
	return !a.Quiet(call) && a.Flow.Builtin(call) == "" || a.Flow.Builtin(call) == "close"
}

// OnlyGrows reports whether e is a slice that its function made and never cuts,
// so that appending to it overwrites nothing.
func (p *Pass) OnlyGrows(e ast.Expr) bool {
	v := p.Flow.Var(p.AppendBase(e))
	if !p.Private(v) || v.Kind() != types.LocalVar && v.Kind() != types.ResultVar {
		return false
	}
	init, _ := p.Flow.Init(v)
	if _, name := p.Call(init); name != "make" && !Is[*ast.CompositeLit](init) && (init != nil || v.Kind() == types.LocalVar && !Is[*ast.ValueSpec](p.Flow.Parent(p.Flow.Def(v)))) {
		return false
	}
	return !slices.ContainsFunc(p.Flow.Uses(v), func(id *ast.Ident) bool {
		stmt, ok := p.Flow.Parent(id).(*ast.AssignStmt)
		return p.Flow.Assigned(id) && (!ok || len(stmt.Lhs) > 1 || p.Flow.Var(p.AppendBase(stmt.Rhs[0])) != v)
	})
}

// AppendBase returns x for append(append(x, ...), ...), and any other expression as it is.
func (p *Pass) AppendBase(e ast.Expr) ast.Expr {
	for call, name := p.Call(e); name == "append"; call, name = p.Call(e) {
		e = call.Args[0]
	}
	return ast.Unparen(e)
}

// holds reports whether a value of type outer may be, or have within it, one of type inner.
func holds(outer, inner types.Type) bool {
	return Is[*types.TypeParam](types.Unalias(inner)) || anyPart(outer, func(part types.Type) bool {
		return types.IdenticalIgnoreTags(part, inner.Underlying())
	})
}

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
func (p *Pass) Exposed(v *types.Var) bool {
	if !p.Private(v) || p.Captured(v) {
		return true
	}
	return v.Kind() == types.ResultVar && Has[*ast.DeferStmt](p.Flow.Func(p.Flow.Def(v)))
}

// HoldsInterface reports whether comparing or hashing values of type t may panic.
func HoldsInterface(t types.Type) bool { return anyPart(t, types.IsInterface) }
