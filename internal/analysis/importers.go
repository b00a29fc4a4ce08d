package analysis

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Summaries travel from a package to its importers, never back, and only in one
// build. So importers are read from the module's folder, as syntax alone.

// An importIndex holds, for the root of each module, the files that import each path.
type importIndex map[string]map[string][]string

// An importer is a file of the module that imports this package, directly or not.
type importer struct {
	*ast.File
	path string // from the module's root, with slashes
	fset *token.FileSet
}

// importers lists them for every build, with the tests of other packages.
func (p *Package) importers() []importer {
	return Cached(p, "importers", nil, func() (all []importer) {
		root := p.moduleRoot()
		if root == "" {
			return nil
		}
		if p.imports[root] == nil {
			p.imports[root] = readImports(root)
		}
		fset, seen := token.NewFileSet(), map[string]bool{}
		next := func(importPath string) (further []string) {
			for _, name := range p.imports[root][importPath] {
				data, err := p.ReadFile(filepath.Join(root, name))
				if err != nil || seen[name] {
					continue
				}
				seen[name] = true
				// What cannot be parsed cannot be compiled either.
				if file, err := parser.ParseFile(fset, name, data, parser.SkipObjectResolution); err == nil {
					all = append(all, importer{file, name, fset})
					further = append(further, path.Join(p.Module.Path, path.Dir(name)))
				}
			}
			return further
		}
		for range Walk([]string{p.Pkg.Path()}, next) {
		}
		return all
	})
}

// moduleRoot returns the folder of the package's go.mod, or "".
func (p *Package) moduleRoot() string {
	if !isUsers(p.Module) || len(p.Files) == 0 {
		return ""
	}
	dir := filepath.Dir(p.Fset.Position(p.Files[0].Package).Filename)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}

// readImports returns the files below root by each path that they import.
func readImports(root string) map[string][]string {
	byImport := map[string][]string{}
	// The go command cannot build what cannot be read, so that is passed over.
	fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return nil
		case entry.IsDir() && holdsNoPackages(entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !strings.HasSuffix(name, ".go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly|parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		for _, spec := range file.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			byImport[importPath] = append(byImport[importPath], name)
		}
		return nil
	})
	return byImport
}

func holdsNoPackages(dir string) bool {
	switch dir {
	case "testdata", "vendor", "node_modules":
		return true
	}
	return dir[0] == '.' || dir[0] == '_'
}
