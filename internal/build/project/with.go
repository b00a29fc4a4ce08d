package project

import (
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

// With returns a project that has pkgs in place of its own packages with their import paths, or beside them.
func (p *Project) With(pkgs []*gotool.Package) *Project {
	other := &Project{
		Go: p.Go, Root: p.Root, Origin: p.Origin, Module: p.Module, Flags: p.Flags, Patterns: p.Patterns,
		Named: slices.Clone(p.Named), Own: slices.Clone(p.Own), Unbuildable: p.Unbuildable, Native: p.Native, Overlay: p.Overlay,
	}
	for _, pkg := range pkgs {
		replaced := p.Package(pkg.ImportPath)
		if replaced == nil {
			other.Own = append(other.Own, pkg)
			continue
		}
		for _, list := range [][]*gotool.Package{other.Named, other.Own} {
			if i := slices.Index(list, replaced); i >= 0 {
				list[i] = pkg
			}
		}
	}
	return other
}
