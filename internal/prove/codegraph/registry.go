package codegraph

import (
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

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
			if d := g.Decls[key]; key == d.Pkg.PkgPath+".init" || IsVar(d.Obj) && slices.ContainsFunc(d.Nodes, analysis.CallsAtOnce) {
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
