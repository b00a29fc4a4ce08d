package codegraph

import (
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Users returns, for each key, the declarations that mention it. A method that
// can be called through an interface is also used by whatever makes or takes its type.
func (g *Graph) Users() map[string][]string {
	users, dynamic := map[string][]string{}, map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(g.Decls)) {
		for _, ref := range g.Decls[key].Refs {
			if ref != key {
				users[ref] = append(users[ref], key)
			}
		}
		for _, name := range g.Decls[key].Dynamic {
			dynamic[name] = true
		}
	}
	for owner, methods := range g.methods {
		outsiders := slices.DeleteFunc(slices.Clone(users[owner]), func(user string) bool { return strings.HasPrefix(user, owner+".") })
		for _, method := range methods {
			if name := method.Obj.Name(); dynamic[name] || token.IsExported(name) {
				users[method.Key] = append(users[method.Key], outsiders...)
			}
		}
	}
	return users
}

// Distances returns how many uses lie between the given keys and each declaration that may lead to them.
func Distances(users map[string][]string, keys map[string]bool) map[string]int {
	return maps.Collect(analysis.Walk(slices.Collect(maps.Keys(keys)), func(key string) []string { return users[key] }))
}

// Live returns the new side's declarations that what both sides have can lead to. The rest, such as
// a new function that nothing calls yet, has no behaviour to keep.
func Live(old, next *Graph) map[string]int {
	var roots []string
	for key, d := range next.Decls {
		if old.Decls[key] != nil || key == d.Pkg.PkgPath+".init" || key == d.Pkg.PkgPath+"._" {
			roots = append(roots, key)
		}
	}
	// Libraries look for these methods without being asked to.
	sought := slices.Concat(observed, discovered, slices.Concat(slices.Collect(maps.Values(upgrades))...))
	return next.Reach(roots, sought...)
}

// NewSignatures returns the import paths of the packages in which something exported is gone or has another type.
func NewSignatures(old, next *Graph) map[string]bool {
	paths := map[string]bool{}
	for key, before := range old.Decls {
		after := next.Decls[key]
		exported := before.Obj != nil && before.Obj.Exported() && next.Packages[before.Pkg.PkgPath] != nil
		if exported && (after == nil || after.Obj.Type().String() != before.Obj.Type().String()) {
			paths[before.Pkg.PkgPath] = true
		}
	}
	return paths
}
