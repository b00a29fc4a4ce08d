package analysis

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
)

// Walk yields, nearest first, what next leads to from the roots, each once and with its number of steps.
func Walk[K comparable](roots []K, next func(K) []K) iter.Seq2[K, int] {
	return func(yield func(K, int) bool) {
		seen := map[K]bool{}
		for steps, frontier := 0, roots; len(frontier) > 0; steps++ {
			var further []K
			for _, k := range frontier {
				if seen[k] {
					continue
				}
				seen[k] = true
				if !yield(k, steps) {
					return
				}
				further = append(further, next(k)...)
			}
			frontier = further
		}
	}
}

// A graph says which of a package's functions and variables refer to which.
// A call through an interface refers to all the methods of that name.
type graph struct {
	all         []types.Object // in source order
	refs, users map[types.Object][]types.Object
	cycle       map[types.Object]types.Object   // the same for those that lead to each other
	members     map[types.Object][]types.Object // of each cycle
}

type lists = map[types.Object][]types.Object

func (p *Package) graph() *graph { return Cached(p, "graph", nil, p.newGraph) }

func (p *Package) newGraph() *graph {
	g := &graph{refs: lists{}, users: lists{}}
	// One node for each name stands between the callers and the methods, so that the edges stay few.
	byName := map[string]types.Object{}
	for _, id := range p.idents {
		if obj := p.TypesInfo.Defs[id]; p.isFuncOrVar(obj) && !isInterfaceMethod(obj) {
			g.all = append(g.all, obj)
			g.link(obj, p.refs(p.Parent(id))...)
		}
		method := origin(p.TypesInfo.Uses[id])
		if !isInterfaceMethod(method) || g.refs[method] != nil {
			continue
		}
		if byName[id.Name] == nil {
			byName[id.Name] = types.NewLabel(token.NoPos, nil, id.Name)
			for _, target := range p.methods[id.Name] {
				if !isInterfaceMethod(target) {
					g.link(byName[id.Name], target)
				}
			}
		}
		g.link(method, byName[id.Name])
	}
	g.findCycles()
	return g
}

func (g *graph) link(from types.Object, to ...types.Object) {
	g.refs[from] = append(g.refs[from], to...)
	for _, obj := range to {
		g.users[obj] = append(g.users[obj], from)
	}
}

// findCycles is Kosaraju's algorithm.
func (g *graph) findCycles() {
	g.cycle, g.members = map[types.Object]types.Object{}, lists{}
	var finished []types.Object
	seen := map[types.Object]bool{}
	var visit func(objs []types.Object)
	visit = func(objs []types.Object) {
		for _, obj := range objs {
			if !seen[obj] {
				seen[obj] = true
				visit(g.refs[obj])
				finished = append(finished, obj)
			}
		}
	}
	visit(g.all)
	var claim func(first types.Object, objs ...types.Object)
	claim = func(first types.Object, objs ...types.Object) {
		for _, obj := range objs {
			if g.cycle[obj] == nil {
				g.cycle[obj], g.members[first] = first, append(g.members[first], obj)
				claim(first, g.users[obj]...)
			}
		}
	}
	for _, first := range slices.Backward(finished) {
		claim(first, first)
	}
}

func (p *Package) isFuncOrVar(obj types.Object) bool {
	if obj == nil || obj.Pkg() != p.Pkg {
		return false
	}
	v, isVar := obj.(*types.Var)
	return Is[*types.Func](obj) || isVar && v.Kind() == types.PackageVar // _ too, which is in no scope
}

// refs lists the package's functions and variables that n names, and the methods of interfaces.
func (p *Package) refs(n ast.Node) (refs []types.Object) {
	for _, id := range p.Idents(n) {
		if obj := origin(p.TypesInfo.Uses[id]); p.isFuncOrVar(obj) || isInterfaceMethod(obj) {
			refs = append(refs, obj)
		}
	}
	return refs
}

// Reaches returns a function or variable of the package that n leads to, directly
// or through others, and that passes a test. It is nil if there is none. The test is
// given each declaration once, so that a question must always come with the same one.
func (p *Package) Reaches(n ast.Node, question string, test func(obj types.Object, decl ast.Node) bool) types.Object {
	return p.ReachesAny(n, question, nil, func() []types.Object {
		return slices.DeleteFunc(slices.Clone(p.graph().all), func(obj types.Object) bool { return !test(obj, p.Parent(p.Def(obj))) })
	})
}

// ReachesAny is Reaches for a list of functions and variables, which is made once for each question, as in Cached.
func (p *Package) ReachesAny(n ast.Node, question string, about any, list func() []types.Object) types.Object {
	leadsTo := Cached(p, "reaches "+question, about, func() map[types.Object]types.Object {
		leadsTo := map[types.Object]types.Object{}
		targets, users := list(), p.graph().users
		for _, target := range targets {
			leadsTo[target] = target
		}
		for obj := range Walk(targets, func(obj types.Object) []types.Object { return users[obj] }) {
			for _, user := range users[obj] {
				leadsTo[user] = cmp.Or(leadsTo[user], leadsTo[obj])
			}
		}
		return leadsTo
	})
	for _, obj := range p.refs(n) {
		if leadsTo[obj] != nil {
			return leadsTo[obj]
		}
	}
	return nil
}

// ReachesUse returns a function or variable that n leads to, and whose declaration mentions obj; or nil.
func (p *Package) ReachesUse(n ast.Node, obj types.Object) types.Object {
	return p.ReachesAny(n, "a use", obj, func() []types.Object { return p.Owners(p.Uses(obj)) })
}

// ReachesVariable returns one of the package's variables that n leads to, or nil.
func (p *Package) ReachesVariable(n ast.Node) types.Object {
	return p.Reaches(n, "a variable", func(obj types.Object, _ ast.Node) bool { return Is[*types.Var](obj) })
}

// Owners lists the Owner of each name that has one.
func (p *Package) Owners(ids []*ast.Ident) (owners []types.Object) {
	for _, id := range ids {
		if owner := p.Owner(id); owner != nil {
			owners = append(owners, owner)
		}
	}
	return owners
}

// LeadsBack reports whether n leads to owner, the function or variable whose declaration it is part of.
func (p *Package) LeadsBack(n ast.Node, owner types.Object) bool {
	cycle := p.graph().cycle
	return slices.ContainsFunc(p.refs(n), func(obj types.Object) bool { return cycle[obj] == cycle[owner] })
}

// Recursive reports whether the function around n may be on the stack many times over.
func (p *Package) Recursive(n ast.Node) bool {
	// A literal can call itself only through a variable or a field that is assigned after its declaration.
	for lit := Enclosing[*ast.FuncLit](p, n); lit != nil; lit = Enclosing[*ast.FuncLit](p, lit) {
		if stmt, ok := p.Parent(lit).(*ast.AssignStmt); ok && stmt.Tok == token.ASSIGN {
			return true
		}
	}
	fn := p.Func(n)
	return fn != nil && Cached(p, "recursive", fn, func() bool {
		if p.LeadsBack(p.Top(n), p.Owner(n)) || p.leadsBackByValue(p.Owner(n)) {
			return true
		}
		// An interpreter's steps call each other through variables of their own type.
		return Any(fn, func(call *ast.CallExpr) bool {
			if p.Called(call) == "" {
				return types.Identical(p.Under(call.Fun), p.Signature(fn))
			}
			return p.mayCallBack(call)
		})
	})
}

// mayCallBack reports whether a method hands a value of its own type to another package, which may call it through an interface.
func (p *Package) mayCallBack(call *ast.CallExpr) bool {
	method, ok := p.Owner(call).(*types.Func)
	if !ok || method.Signature().Recv() == nil || !method.Exported() {
		return false
	}
	if callee := p.Callee(call); callee == nil || p.Decl(callee) != nil {
		return false
	}
	own := NamedOf(method.Signature().Recv().Type())
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return NamedOf(p.TypeOf(arg)) == own })
}

// leadsBackByValue reports whether owner may lead to itself, if the call of a
// function value leads to all that the package uses as a value of that type.
func (p *Package) leadsBackByValue(owner types.Object) bool {
	g := Cached(p, "graph with function values", nil, func() *graph {
		g := p.newGraph()
		// One node for each type stands between the calls and the values.
		ofType := func(e ast.Expr) types.Object {
			typ := p.Canonical(p.Under(e))
			return Cached(p, "node of a type", typ, func() types.Object { return types.NewLabel(token.NoPos, nil, typ.String()) })
		}
		for call := range InFuncs[*ast.CallExpr](p) {
			if p.Called(call) == "" && p.Converted(call) == nil && !Is[*ast.FuncLit](call.Fun) {
				g.link(p.Owner(call), ofType(call.Fun))
			}
		}
		for lit := range Nodes[*ast.FuncLit](p) {
			if call, _ := p.Call(p.Parent(lit)); call == nil || call.Fun != lit {
				g.link(ofType(lit), p.refs(lit)...)
			}
		}
		for _, id := range p.idents {
			if fn, ok := p.TypesInfo.Uses[id].(*types.Func); ok && p.Decl(fn) != nil && p.CallOf(id) == nil {
				g.link(ofType(p.Whole(id)), fn.Origin())
			}
		}
		g.findCycles()
		return g
	})
	return len(g.members[g.cycle[owner]]) > 1
}
