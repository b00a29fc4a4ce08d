package flow

import (
	"go/ast"
	"go/types"
	"slices"
)

// Reach returns the package's functions and variables that n refers to,
// directly or through others. It is how the compiler orders initialisers.
func (p *Package) Reach(n ast.Node) map[types.Object]bool {
	return p.reach(n, false)
}

// reach also takes in, if dynamic, every method of each type that it meets.
func (p *Package) reach(root ast.Node, dynamic bool) map[types.Object]bool {
	found := map[types.Object]bool{}
	queue := []ast.Node{root}
	var add func(types.Object)
	add = func(obj types.Object) {
		if obj = origin(obj); obj == nil || obj.Pkg() != p.pkg || found[obj] || p.Def(obj) == nil {
			return
		}
		_, isType := obj.(*types.TypeName)
		if _, isFunc := obj.(*types.Func); !isFunc && !Global(obj) || isType && !dynamic {
			return
		}
		found[obj] = true
		queue = append(queue, p.parents[p.Def(obj)])
		if named, ok := obj.Type().(*types.Named); ok && isType {
			for method := range named.Methods() {
				add(method)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for n := range ast.Preorder(queue[0]) {
			if id, ok := n.(*ast.Ident); ok {
				add(p.info.Uses[id])
			}
		}
	}
	return found
}

// RunsEarly reports whether a package variable's initialiser may call fn in a
// way that the compiler does not see, through an interface. A variable that fn
// uses could then still be zero.
func (p *Package) RunsEarly(fn types.Object) bool {
	return slices.ContainsFunc(p.activeInitialisers(), func(init ast.Expr) bool {
		return p.reach(init, true)[fn] && !p.Reach(init)[fn]
	})
}

// OrdersStartUp reports whether giving fn a new package variable could change
// the order of initialisers that have effects, by making one of them wait for it.
func (p *Package) OrdersStartUp(fn types.Object) bool {
	active := p.activeInitialisers()
	return len(active) > 1 && slices.ContainsFunc(active, func(init ast.Expr) bool { return p.Reach(init)[fn] })
}

// activeInitialisers lists those that do more than compute a value from fixed ones.
func (p *Package) activeInitialisers() []ast.Expr {
	var active []ast.Expr
	for _, init := range p.info.InitOrder {
		if _, literal := init.Rhs.(*ast.FuncLit); !literal && p.Effects(init.Rhs) != 0 {
			active = append(active, init.Rhs)
		}
	}
	return active
}
