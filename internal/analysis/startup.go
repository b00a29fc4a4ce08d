package analysis

import (
	"go/ast"
	"go/types"
	"slices"
)

// Package variables are set in the order in which their initialisers refer to
// each other. The compiler does not see a reference through an interface, as
// when fmt calls a String method, so such code may find a variable still zero.

type startUp struct {
	// early holds what an initialiser may reach through an interface.
	early map[types.Object]bool
	// ordered holds what those initialisers use whose place in the order matters.
	ordered map[types.Object]bool
}

// RunsEarly reports whether a package variable's initialiser may call fn in a
// way that the compiler does not see. A variable that fn uses could then still be zero.
func (p *Package) RunsEarly(fn types.Object) bool {
	return Cached(p, "start-up", nil, p.readStartUp).early[fn]
}

// OrdersStartUp reports whether giving fn a new package variable could change what
// start-up does, by making an initialiser wait for it.
func (p *Package) OrdersStartUp(fn types.Object) bool {
	return Cached(p, "start-up", nil, p.readStartUp).ordered[fn]
}

func (p *Package) readStartUp() startUp {
	var active, calling []types.Object
	for _, init := range p.TypesInfo.InitOrder {
		if !Is[*ast.FuncLit](init.Rhs) && p.Effects(init.Rhs) != 0 {
			active = append(active, init.Lhs[0])
		} else if CallsAtOnce(init.Rhs) {
			calling = append(calling, init.Lhs[0])
		}
	}
	// The initialisers of other builds are known only by the names in their files.
	var elsewhere []types.Object
	for name := range p.folder().atStartUp {
		if obj := p.Pkg.Scope().Lookup(name); obj != nil {
			elsewhere = append(elsewhere, obj)
		}
	}
	active = append(active, elsewhere...)

	hidden := p.methodsMet(active)
	// fmt.Errorf counts as having no effect, yet it calls the Error method of its operand.
	for _, method := range p.methodsMet(calling) {
		if method.Name() == "Error" || method.Name() == "Format" {
			hidden = append(hidden, method)
		}
	}
	s := startUp{early: map[types.Object]bool{}, ordered: map[types.Object]bool{}}
	refs := func(obj types.Object) []types.Object { return p.graph().refs[obj] }
	var ordered []types.Object
	for obj := range Walk(hidden, refs) {
		s.early[obj] = true
		if Is[*types.Var](obj) {
			ordered = append(ordered, obj) // if it is set later, the early code finds it zero
		}
	}
	if len(active) > 1 {
		ordered = append(ordered, active...)
	}
	// The compiler orders only by what it sees.
	seenRefs := func(obj types.Object) []types.Object {
		return slices.DeleteFunc(slices.Clone(refs(obj)), isInterfaceMethod)
	}
	for obj := range Walk(ordered, seenRefs) {
		s.ordered[obj] = true
	}
	return s
}

// methodsMet lists the methods that an interface could call, of every type that the roots lead to.
func (p *Package) methodsMet(roots []types.Object) (methods []types.Object) {
	next := func(obj types.Object) (next []types.Object) {
		if obj.Pkg() != p.Pkg || p.Def(obj) == nil {
			return nil
		}
		for _, id := range p.Idents(p.Parent(p.Def(obj))) {
			if used := origin(p.TypesInfo.Uses[id]); Is[*types.Func](used) || used != nil && Global(used) {
				next = append(next, used)
			}
		}
		named, ok := types.Unalias(obj.Type()).(*types.Named)
		if !ok {
			return next
		}
		// A constant in a group has a type that its own line does not name.
		next = append(next, named.Obj())
		if obj == named.Obj() {
			for method := range named.Methods() {
				if method.Exported() || p.InInterface(method.Name()) {
					methods, next = append(methods, method), append(next, method)
				}
			}
		}
		return next
	}
	for range Walk(roots, next) {
	}
	return methods
}

// CallsAtOnce reports whether n makes a call, and does not just hold a function that makes one.
func CallsAtOnce(n ast.Node) (calls bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		calls = calls || Is[*ast.CallExpr](n)
		return !calls && !Is[*ast.FuncLit](n)
	})
	return calls
}

// StartsVisibly reports whether other packages could tell when this one is initialised:
// its start-up changes something of theirs, or reads what theirs may change.
func (p *Package) StartsVisibly() bool {
	// Package main comes last, whatever it imports.
	return p.Pkg.Name() != "main" && Cached(p, "starts visibly", nil, func() bool {
		if p.folder().redeclared["init"] {
			return true // what another build's init does is not known
		}
		var code []ast.Node
		for _, init := range p.TypesInfo.InitOrder {
			if !Is[*ast.FuncLit](init.Rhs) {
				code = append(code, init.Rhs)
			}
		}
		for decl := range Nodes[*ast.FuncDecl](p) {
			if decl.Recv == nil && decl.Name.Name == "init" {
				code = append(code, decl)
			}
		}
		return slices.ContainsFunc(code, func(n ast.Node) bool {
			if p.InTest(n) || p.Effects(n)&^Varies == 0 {
				return false
			}
			return p.usesOthersState(nil, n) || p.Reaches(n, "the state of other packages", p.usesOthersState) != nil
		})
	})
}

// usesOthersState reports whether n names a function or variable of another package that may have state.
func (p *Package) usesOthersState(_ types.Object, n ast.Node) bool {
	return slices.ContainsFunc(p.Idents(n), func(id *ast.Ident) bool {
		obj := p.TypesInfo.Uses[id]
		if obj == nil || obj.Pkg() == p.Pkg || !Global(obj) {
			return false
		}
		if s := p.imported(obj); s != nil && s.Effect == 0 {
			return false
		}
		return (Is[*types.Func](obj) || Is[*types.Var](obj)) && !Standard(obj).Is(Computes)
	})
}

// DependsOn reports whether a package is known to be initialised before this one already.
func (p *Package) DependsOn(importPath string) bool {
	return Cached(p, "depends on", importPath, func() bool {
		for pkg := range Walk([]*types.Package{p.Pkg}, (*types.Package).Imports) {
			if pkg.Path() == importPath || pkg.Path() == "fmt" && StandardPackage(importPath).Is(UnderFmt) {
				return true
			}
		}
		return false
	})
}
