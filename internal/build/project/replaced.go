package project

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// isReplaced reports whether a replace line takes a package's module from a folder.
func (p *Project) isReplaced(pkg *gotool.Package) bool {
	if pkg.Module == nil || pkg.Module.Main {
		return false
	}
	// A vendored module has no folder of its own.
	return pkg.Module.Dir != "" && !tree.Within(p.Go.GOMODCACHE, pkg.Dir)
}

// listReplaced adds to Own the modules that it imports from a folder. All of their
// packages are added, since the tests of any may be those that catch a wrong edit.
func (p *Project) listReplaced(ctx context.Context) error {
	own := map[string]bool{}
	for _, pkg := range p.Own {
		own[pkg.ImportPath] = true
	}
	add := func(pkg *gotool.Package) {
		if !own[pkg.ImportPath] {
			own[pkg.ImportPath], p.Own = true, append(p.Own, pkg)
		}
	}
	imported, err := p.listImported(ctx, own)
	if err != nil {
		return err
	}
	modules := map[string]bool{} // by folder
	for _, pkg := range slices.Concat(p.Named, imported) {
		if p.isReplaced(pkg) {
			modules[pkg.Module.Dir] = true
			add(pkg)
		}
	}
	if len(modules) == 0 {
		return nil
	}
	args := slices.Concat(p.Flags, allBelow(slices.Sorted(maps.Keys(modules))))
	all, err := p.Go.List(ctx, args...)
	if err != nil {
		return err
	}
	incomplete, err := p.listIncomplete(ctx, args)
	if err != nil {
		return err
	}
	for _, pkg := range all {
		switch {
		case pkg.Name == "" || own[pkg.ImportPath] || !p.isReplaced(pkg):
		case incomplete[pkg.ImportPath]:
			p.Unbuildable = append(p.Unbuildable, pkg)
		default:
			add(pkg)
		}
	}
	return nil
}

// listImported returns what the user's packages and their tests import from other modules, with all that those import.
func (p *Project) listImported(ctx context.Context, own map[string]bool) ([]*gotool.Package, error) {
	foreign := map[string]bool{}
	for _, pkg := range p.Own {
		for _, path := range slices.Concat(pkg.Imports, pkg.TestImports, pkg.XTestImports) {
			foreign[path] = true
		}
	}
	maps.DeleteFunc(foreign, func(path string, _ bool) bool {
		_, err := os.Stat(filepath.Join(p.Go.GOROOT, "src", path))
		return err == nil || path == "C" || own[path]
	})
	if len(foreign) == 0 {
		return nil, nil
	}
	return p.Go.List(ctx, slices.Concat(p.Flags, []string{"-deps"}, slices.Sorted(maps.Keys(foreign)))...)
}

// listIncomplete returns the import paths of the packages that lack a dependency, or whose tests do.
// The main module's go.mod and go.sum cover only what it imports.
func (p *Project) listIncomplete(ctx context.Context, args []string) (map[string]bool, error) {
	type state struct {
		ImportPath string
		Incomplete bool
		// Unless it is asked for this, the go command does not look at dependencies.
		DepsErrors []struct{ Err string }
	}
	states, err := gotool.ListAs[state](ctx, p.Go, append([]string{"-test"}, args...))
	incomplete := map[string]bool{}
	for _, s := range states {
		if s.Incomplete {
			incomplete[strings.TrimSuffix(s.ImportPath, ".test")] = true
		}
	}
	return incomplete, err
}
