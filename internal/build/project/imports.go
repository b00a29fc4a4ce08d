package project

import (
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

// An index finds the user's packages in constant time, since a module may have thousands.
type index struct {
	byDir, byPath map[string]*gotool.Package
	// imported holds the import paths that the named packages or their tests are or import.
	imported map[string]bool
}

func (p *Project) indexed() *index {
	p.indexOnce.Do(func() {
		p.index = index{map[string]*gotool.Package{}, map[string]*gotool.Package{}, map[string]bool{}}
		for _, pkg := range p.Own {
			p.index.byDir[pkg.Dir], p.index.byPath[pkg.ImportPath] = pkg, pkg
		}
		for _, pkg := range p.Named {
			for _, path := range withTestImports(pkg) {
				p.index.noteImported(path)
			}
		}
	})
	return &p.index
}

func (x *index) noteImported(path string) {
	if x.imported[path] {
		return // and so is all that it imports
	}
	x.imported[path] = true
	if pkg := x.byPath[path]; pkg != nil {
		for _, dep := range pkg.Deps {
			x.imported[dep] = true
		}
	}
}

func withTestImports(pkg *gotool.Package) []string {
	return slices.Concat([]string{pkg.ImportPath}, pkg.TestImports, pkg.XTestImports)
}

// PackageOf returns the user's package that holds the file at an absolute path, or nil.
func (p *Project) PackageOf(file string) *gotool.Package {
	return p.indexed().byDir[filepath.Dir(filepath.FromSlash(file))]
}

// Package returns the user's package with the given import path, or nil.
func (p *Project) Package(importPath string) *gotool.Package { return p.indexed().byPath[importPath] }

// Reaches reports whether pkg or its tests are, or import, one of the changed import paths.
func (p *Project) Reaches(pkg *gotool.Package, changed map[string]bool) bool {
	isChanged := func(path string) bool { return changed[path] }
	return slices.ContainsFunc(withTestImports(pkg), func(path string) bool {
		if own := p.Package(path); own != nil && slices.ContainsFunc(own.Deps, isChanged) {
			return true
		}
		return changed[path]
	})
}

// IsImportedByNamed reports whether a named package or its tests import pkg.
func (p *Project) IsImportedByNamed(pkg *gotool.Package) bool {
	return p.indexed().imported[pkg.ImportPath]
}
