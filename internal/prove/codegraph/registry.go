package codegraph

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// holdsCode reports whether a variable of type t can be a registry: a place where
// an initialiser leaves a function or an implementation, which others call without naming it.
func (g *Graph) holdsCode(t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); seen[t] {
		return false
	}
	seen[t] = true
	if named, ok := t.(*types.Named); ok {
		pkg := named.Obj().Pkg()
		if pkg == nil {
			return false // error
		}
		if _, isStruct := t.Underlying().(*types.Struct); isStruct && g.IsStandard(pkg.Path()) {
			return slices.Contains([]string{"Map", "Value", "Pointer", "List", "ServeMux"}, named.Obj().Name())
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Signature, *types.Interface:
		return true
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return g.holdsCode(f.Type(), seen) })
	case interface{ Elem() types.Type }:
		return g.holdsCode(t.Elem(), seen)
	}
	return false
}

// unreadImporters lists the user's packages that are linked with the roots, import path, and have not been read.
func (g *Graph) unreadImporters(path string) (unread []string) {
	for _, root := range g.roots {
		pkg := g.variant.Project.Package(root)
		if pkg == nil {
			continue
		}
		for _, dep := range pkg.Deps {
			if own := g.variant.Project.Package(dep); own != nil && g.Packages[dep] == nil && slices.Contains(own.Deps, path) {
				unread = append(unread, dep)
			}
		}
	}
	return unread
}

// settersOf returns the initialisers, of any package that has been read, that lead to a variable.
func (g *Graph) settersOf(variable string) []string {
	if g.setters == nil {
		g.setters = map[string][]string{}
		for _, key := range slices.Sorted(maps.Keys(g.Decls)) {
			if d := g.Decls[key]; key == d.Pkg.PkgPath+".init" || IsVar(d.Obj) && slices.ContainsFunc(d.Nodes, callsAtOnce) {
				for reached := range g.Reach(d.Refs) {
					if target := g.Decls[reached]; target != nil && IsVar(target.Obj) {
						g.setters[reached] = append(g.setters[reached], key)
					}
				}
			}
		}
	}
	return g.setters[variable]
}

// callsAtOnce reports whether a variable's value comes from a call, and not just holds a function that makes one.
func callsAtOnce(spec ast.Node) (calls bool) {
	ast.Inspect(spec, func(node ast.Node) bool {
		_, isCall := node.(*ast.CallExpr)
		_, isLater := node.(*ast.FuncLit)
		calls = calls || isCall
		return !calls && !isLater
	})
	return calls
}
