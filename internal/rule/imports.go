package rule

import (
	"cmp"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/patch/edit"
)

func importName(imp edit.Import) string { return cmp.Or(imp.Name, path.Base(imp.Path)) }

// mayImport keeps edits to the standard library free of import cycles.
func (p *Pass) mayImport(importPath string) bool {
	first, _, _ := strings.Cut(p.Pkg.Path(), "/")
	inModule := p.Module != nil && p.Module.Path != "" && p.Module.Path != "std"
	if inModule || strings.Contains(first, ".") {
		return true
	}
	if p.Pkg.Name() == "main" || first == "command-line-arguments" {
		return true
	}
	return p.imports(importPath) || p.imports("fmt") && analysis.StandardPackage(importPath).Is(analysis.BesideFmt)
}

// imports reports whether the package, without its tests, has an import.
func (p *Pass) imports(importPath string) bool {
	return analysis.Cached(p.Package, "imports", nil, func() map[string]bool {
		paths := map[string]bool{}
		for spec := range analysis.Nodes[*ast.ImportSpec](p.Package) {
			if !p.InTest(spec) {
				paths[strings.Trim(spec.Path.Value, "\"`")] = true
			}
		}
		return paths
	})[importPath]
}

// lastMentions holds the last place outside the tests that names each import.
func (p *Pass) lastMentions() map[*types.Package]*ast.Ident {
	return analysis.Cached(p.Package, "last mentions", nil, func() map[*types.Package]*ast.Ident {
		last := map[*types.Package]*ast.Ident{}
		for id := range analysis.Nodes[*ast.Ident](p.Package) {
			if name, ok := p.TypesInfo.Uses[id].(*types.PkgName); ok && !p.InTest(id) {
				last[name.Imported()] = id
			}
		}
		return last
	})
}

// checkImports holds a fix to account for the imports that it adds, and for those
// that it may leave unused. written is all of its new text.
//
// Packages are initialised in the order of their paths, each as soon as its imports
// have been. So one import more or less can move a package past another.
func (d *Draft) checkImports(written string) {
	p := d.p
	unwritten := func(imp edit.Import) bool { return !strings.Contains(written, importName(imp)+".") }
	d.fix.Change.Imports = slices.DeleteFunc(d.fix.Change.Imports, unwritten)
	for _, imp := range d.fix.Change.Imports {
		if !p.DependsOn(imp.Path) && p.StartsVisibly() {
			d.Review("importing %s may delay this package's start-up; check that no other package needs it to come first", imp.Path)
		}
	}
	for _, span := range d.replaced {
		for _, id := range p.Idents(span) {
			obj := p.TypesInfo.Uses[id]
			pkg, isImport := obj.(*types.PkgName)
			switch {
			case isImport && !strings.Contains(written, id.Name+"."):
				d.checkDropped(pkg, id)
			case obj != nil && obj.Pkg() != p.Pkg && analysis.Global(obj):
				if p.Lookup(id.Pos(), id.Name) == obj && !strings.Contains(written, id.Name) {
					d.Refuse("a dot import may be left unused")
				}
			}
		}
	}
}

// checkDropped is for one mention of an import that a fix takes away. Other fixes may take the rest,
// so where start-up needs the import, no safe fix takes the package's last mention of it.
func (d *Draft) checkDropped(name *types.PkgName, mention *ast.Ident) {
	p, pkg := d.p, name.Imported()
	harmless := p.importsQuietly(pkg)
	switch {
	case !harmless && name.Name() != path.Base(pkg.Path()):
		d.Refuse("the import of %s may be left unused", pkg.Path())
	case !harmless:
		d.Review("a use of %s goes, and with the last its import; check that nothing needs what its start-up does", pkg.Path())
	case mention == p.lastMentions()[pkg] && p.StartsVisibly():
		d.Review("if the import of %s goes, this package may start earlier; check that it needs no other package to come first", pkg.Path())
	}
}

// importsQuietly reports whether it is known that importing a package does nothing by itself.
func (p *Pass) importsQuietly(pkg *types.Package) bool {
	if p.IsStandard(pkg) {
		return !analysis.StandardPackage(pkg.Path()).Is(analysis.Registers)
	}
	return pkg.Path() == "golang.org/x/exp/slices" || strings.HasPrefix(pkg.Path(), "golang.org/x/sync/")
}
