package calls

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// notGetters holds the methods that move on or finish, however they are written.
var notGetters = regexp.MustCompile(`^(Next|Pop|Read|Scan|Close|Flush|Wait|Run|Take|Recv|Reset|Clone|Copy|Stop|Start)`)

// findViews says what can be seen of the types that the targets take and return.
func (p *planner) findViews() {
	p.Views = map[string]harness.View{}
	p.addViews(slices.Sorted(maps.Keys(p.Reach(p.old))))
}

// Views says what can be seen of all the types in the packages that both graphs have.
func Views(ctx context.Context, old, next *codegraph.Graph, confined bool) map[string]harness.View {
	p := &planner{Plan: &Plan{Views: map[string]harness.View{}}, ctx: ctx, old: old, next: next, confined: confined}
	p.addViews(slices.DeleteFunc(slices.Sorted(maps.Keys(old.Decls)), func(key string) bool { return next.Decls[key] == nil }))
	return p.Views
}

func (p *planner) addViews(keys []string) {
	for _, key := range keys {
		d := p.old.Decls[key]
		if d == nil {
			continue
		}
		t := definedType(d.Obj)
		if t == nil || p.counterpart(d.Obj) == nil {
			continue
		}
		_, isStruct := t.Underlying().(*types.Struct)
		if !isStruct && identity(t.Underlying()) == identity(p.counterpart(d.Obj).Type().Underlying()) {
			continue
		}
		p.Views[key] = p.view(t)
	}
}

// view shows a public type's exported fields and getters, and the data in a private type.
func (p *planner) view(t *types.Named) harness.View {
	var view harness.View
	private := !t.Obj().Exported() && t.Obj().Pkg() == p.host
	for _, f := range p.commonFields(t) {
		inner, _ := f.Type().(*types.Named)
		switch {
		case f.Exported() || private && isData(f.Type()):
			view.Fields = append(view.Fields, f.Name())
		case f.Embedded() && inner != nil:
			for _, promoted := range p.commonFields(inner) {
				if promoted.Exported() {
					view.Fields = append(view.Fields, promoted.Name())
				}
			}
		}
	}
	if under, ok := t.Underlying().(*types.Struct); ok && under.NumFields() == len(view.Fields) {
		return view
	}
	for fn := range t.Methods() {
		if p.isGetter(t, fn) {
			view.Getters = append(view.Getters, fn.Name())
		}
	}
	return view
}

// isGetter reports whether a method only tells something of a t, and can be called on both sides.
func (p *planner) isGetter(t *types.Named, fn *types.Func) bool {
	if sig := fn.Signature(); !fn.Exported() || sig.Params().Len() != 0 || sig.Results().Len() != 1 {
		return false
	}
	if notGetters.MatchString(fn.Name()) || aboutCapacity.MatchString(fn.Name()) {
		return false
	}
	return p.difference(&Routine{fn: fn, owner: t}) == "" && p.hazard(fn) == "" && onlyReads(p.old, codegraph.Key(fn), map[string]bool{})
}

// isData reports whether a private field can hold a result, and not just a library's working state.
func isData(t types.Type) bool {
	named := analysis.NamedOf(t)
	switch t.Underlying().(type) {
	case *types.Signature, *types.Chan:
		return false
	case *types.Interface:
		return named == nil || !named.Obj().Exported()
	}
	return named == nil || named.Obj().Pkg().Path() != "sync"
}

// onlyReads reports whether a method, and those that it calls, leave their receiver as it is and do not wait.
func onlyReads(g *codegraph.Graph, key string, seen map[string]bool) bool {
	d := g.Decls[key]
	if d == nil || seen[key] {
		return true
	}
	seen[key] = true
	decl, ok := d.Nodes[0].(*ast.FuncDecl)
	if !ok || decl.Recv == nil {
		return true
	}
	isField := func(e ast.Expr) bool {
		for node := range ast.Preorder(e) {
			switch node.(type) {
			case *ast.SelectorExpr, *ast.StarExpr:
				return true
			}
		}
		return false
	}
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			ok = ok && !slices.ContainsFunc(node.Lhs, isField)
		case *ast.IncDecStmt:
			ok = ok && !isField(node.X)
		case *ast.UnaryExpr:
			ok = ok && node.Op != token.ARROW
		case *ast.SelectorExpr:
			ok = ok && !notGetters.MatchString(node.Sel.Name) && !slices.Contains([]string{"Add", "AddInt64", "AddUint64", "Store", "Swap"}, node.Sel.Name)
		case *ast.GoStmt, *ast.SendStmt:
			ok = false
		}
	}
	return ok && !slices.ContainsFunc(d.Refs, func(ref string) bool { return !onlyReads(g, ref, seen) })
}

// findSentinels lists the host's errors that a caller can test for.
func (p *planner) findSentinels() {
	for _, name := range p.host.Scope().Names() {
		obj := p.host.Scope().Lookup(name)
		if IsSentinel(obj) && IsSentinel(p.counterpart(obj)) {
			p.sentinels = append(p.sentinels, name)
		}
	}
}

// findVariables lists the host's exported variables that are changed, or that the targets mention.
func (p *planner) findVariables() {
	if p.host.Name() == "main" {
		return // no other package can see them
	}
	before, after := p.Reach(p.old), p.Reach(p.next)
	for _, name := range p.host.Scope().Names() {
		obj := p.host.Scope().Lookup(name)
		other := p.counterpart(obj)
		if !obj.Exported() || !codegraph.IsVar(obj) || !codegraph.IsVar(other) {
			continue
		}
		// Those that are errors are seen where they are returned.
		if identity(obj.Type()) != identity(other.Type()) || isErrorVariable(obj) {
			continue
		}
		key := codegraph.Key(obj)
		_, usedBefore := before[key]
		_, usedAfter := after[key]
		if usedBefore || usedAfter || p.changed[key] {
			p.variables = append(p.variables, name)
		}
	}
}

// IsSentinel reports whether obj is an error that other packages can test for. It may be nil.
func IsSentinel(obj types.Object) bool { return isErrorVariable(obj) && obj.Exported() }

func isErrorVariable(obj types.Object) bool {
	return obj != nil && codegraph.IsVar(obj) && obj.Type().String() == "error"
}
