// Package codegraph says which declarations mention which, and so what a call
// can reach: changed code, or the world outside the process. It errs on the
// side of reaching too much.
package codegraph

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// mostLoads bounds how often a Graph goes back to the go command for dependencies.
const mostLoads = 8

// A Decl is a package-level function, method, variable, constant or type.
type Decl struct {
	// Key is the import path, a dot, and the name; for a method, its type's key, a dot, and the name.
	Key   string
	Pkg   *packages.Package
	Obj   types.Object
	Nodes []ast.Node // several for init
	// Refs holds the keys of what it mentions outside the harmless standard library.
	Refs []string
	// Dynamic holds the names of the methods that it may call through interfaces.
	Dynamic []string

	fingerprint string
	external    bool   // its body or its value comes from a file that is not Go
	hazard      string // the first thing that it mentions that leaves the process
}

// A Graph is one side's declarations.
type Graph struct {
	Decls    map[string]*Decl
	Packages map[string]*packages.Package

	variant  variant.Variant
	roots    []string            // the packages that were asked for
	methods  map[string][]*Decl  // by their type's key
	pkgOf    map[string]string   // for each key that is mentioned
	standard map[string]bool     // by import path
	setters  map[string][]string // see settersOf; nil until it is needed
	loads    int
}

// Load reads the packages with the given import paths. Those that they import are read when needed.
func Load(ctx context.Context, v variant.Variant, importPaths []string) (*Graph, error) {
	g := &Graph{
		Decls: map[string]*Decl{}, Packages: map[string]*packages.Package{},
		variant: v, roots: importPaths, standard: map[string]bool{}, methods: map[string][]*Decl{}, pkgOf: map[string]string{},
	}
	// A package that the change adds or removes is on one side only.
	present := slices.DeleteFunc(slices.Clone(importPaths), func(path string) bool { return v.Project.Package(path) == nil })
	return g, g.load(ctx, present)
}

func (g *Graph) load(ctx context.Context, importPaths []string) error {
	g.loads++
	g.setters = nil
	pkgs, err := g.variant.Load(ctx, false, importPaths...)
	if err != nil {
		return err
	}
	for _, pkg := range pkgs {
		g.Packages[pkg.PkgPath] = pkg
	}
	for _, pkg := range pkgs {
		g.add(pkg)
	}
	return nil
}

// Key returns the key of a package-level object or a method, and "" for anything else.
func Key(obj types.Object) string {
	if obj == nil || obj.Pkg() == nil {
		return ""
	}
	fn, isFunc := obj.(*types.Func)
	if !isFunc && !analysis.Global(obj) {
		return ""
	}
	if isFunc && fn.Signature().Recv() != nil && analysis.NamedOf(fn.Signature().Recv().Type()) == nil {
		return "" // a method of an interface that has no name
	}
	return analysis.Name(obj)
}

// Reach returns what the roots lead to, with the number of steps to each. A
// method is also reached if its type is, and its name is in dynamic or is called
// through an interface by something that is reached.
func (g *Graph) Reach(roots []string, dynamic ...string) map[string]int {
	called := map[string]bool{}
	waiting := map[string][]string{} // the methods of the types reached so far, by a name that would call them
	call := func(names []string) (next []string) {
		for _, name := range names {
			called[name] = true
			next = append(next, waiting[name]...)
			delete(waiting, name)
		}
		return next
	}
	call(dynamic)
	return maps.Collect(analysis.Walk(roots, func(key string) []string {
		d := g.Decls[key]
		if d == nil {
			return nil
		}
		next := slices.Concat(d.Refs, call(d.Dynamic))
		for _, method := range g.methods[key] {
			names := []string{method.Obj.Name()}
			if method.Obj.Exported() {
				names = append(names, EveryMethod)
			}
			for _, name := range names {
				if called[name] {
					next = append(next, method.Key)
				} else {
					waiting[name] = append(waiting[name], method.Key)
				}
			}
		}
		return next
	}))
}

// Hazard says how the roots can reach the file system, the network or another
// process. It returns "" if they cannot.
func (g *Graph) Hazard(ctx context.Context, roots []string, dynamic ...string) (string, error) {
	for {
		reached := g.Reach(roots, slices.Concat(dynamic, observed)...)
		missing, known := map[string]bool{}, len(roots)
		for _, key := range slices.Sorted(maps.Keys(reached)) {
			switch d := g.Decls[key]; {
			case d != nil && d.hazard != "":
				return "can reach " + d.hazard, nil
			case d == nil && g.pkgOf[key] != "" && g.Packages[g.pkgOf[key]] == nil:
				missing[g.pkgOf[key]] = true
			case d != nil && IsVar(d.Obj) && analysis.HoldsCode(d.Obj.Type()):
				// It may be a registry, where an initialiser leaves code that others call without naming it.
				for _, path := range g.unreadImporters(d.Pkg.PkgPath) {
					missing[path] = true
				}
				for _, setter := range g.settersOf(key) {
					if _, ok := reached[setter]; !ok {
						roots = append(slices.Clip(roots), setter)
					}
				}
			}
		}
		if len(roots) > known {
			continue
		}
		paths := slices.Sorted(maps.Keys(missing))
		if len(paths) == 0 {
			return "", nil
		}
		if g.loads == mostLoads {
			return fmt.Sprintf("can reach %s, which was not examined", paths[0]), nil
		}
		if err := g.load(ctx, paths); err != nil {
			return "", err
		}
	}
}

// HazardOf is Hazard for one object, which may be in a package that has not been read.
func (g *Graph) HazardOf(ctx context.Context, obj types.Object, dynamic ...string) (string, error) {
	var d Decl
	if g.mention(&d, obj); d.hazard != "" {
		return "can reach " + d.hazard, nil
	}
	return g.Hazard(ctx, d.Refs, slices.Concat(dynamic, d.Dynamic)...)
}

// Changed returns the keys of the declarations in the given packages that one
// graph lacks or that differ. In the packages marked true, a file that is not Go changed too.
func Changed(old, next *Graph, pkgs map[string]bool) map[string]bool {
	changed := map[string]bool{}
	for _, g := range []*Graph{old, next} {
		for key, d := range g.Decls {
			otherFiles, listed := pkgs[d.Pkg.PkgPath]
			before, after := old.Decls[key], next.Decls[key]
			differs := before == nil || after == nil || before.fingerprint != after.fingerprint
			fromOtherFile := d.external && otherFiles
			if listed && (differs || fromOtherFile) {
				changed[key] = true
			}
		}
	}
	return changed
}
