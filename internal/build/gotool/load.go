package gotool

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A compiled is what go list says of a package that it has compiled.
type compiled struct {
	ImportPath, Name, Dir, ForTest, Export string
	DepOnly                                bool
	Module                                 *packages.Module
	GoFiles, CgoFiles, CompiledGoFiles     []string
	IgnoredGoFiles, SFiles, Imports        []string
	ImportMap                              map[string]string
	Error                                  *struct{ Err string }
}

// A loader type-checks what one go list has compiled.
type loader struct {
	*Tool
	read func(path string) ([]byte, error)
	fset *token.FileSet
	// byID and check are by go list's name of a package, such as "p [p.test]". check runs once.
	byID  map[string]*packages.Package
	check map[string]func() error

	mu       sync.Mutex                // reading export data fills in any of the packages that it mentions
	imported map[string]*types.Package // those that are not checked from source, by import path
}

// Load compiles the packages that args name, after the build flags, and
// type-checks the source that read gives. Their imports come from export data.
// It fails unless every package is well typed.
//
// packages.Load cannot do this: it runs the first go on pitstop's own PATH,
// and with an overlay it checks the whole standard library from source.
func (t *Tool) Load(ctx context.Context, read func(path string) ([]byte, error), args ...string) ([]*packages.Package, error) {
	if err := t.checkVersion(); err != nil {
		return nil, err
	}
	listed, err := ListAs[compiled](ctx, t, slices.Concat([]string{"-export", "-compiled", "-deps"}, args))
	if err != nil {
		return nil, err
	}
	l := &loader{
		Tool: t, read: read, fset: token.NewFileSet(),
		byID: map[string]*packages.Package{}, check: map[string]func() error{}, imported: map[string]*types.Package{},
	}
	var roots []*packages.Package
	var broken error
	for _, c := range listed { // a package comes after those that it imports
		if c.Error != nil && broken == nil {
			broken = problem.New("%s does not build", pathOf(c.ImportPath)).Showing(c.Error.Err).
				Advise("Mend the errors, then run pitstop again.").Try("go vet %s", problem.Quote(cmp.Or(c.ForTest, c.ImportPath)))
		}
		if pkg := l.add(c); !c.DepOnly && !pkg.IllTyped {
			roots = append(roots, pkg)
		}
	}
	err = l.readGenericMethods()
	var group errgroup.Group
	for _, pkg := range roots {
		group.Go(l.check[pkg.ID])
	}
	// One broken package must not hide that the rest cannot be read.
	if err = cmp.Or(err, group.Wait()); err != nil {
		return nil, t.unreadable(err)
	}
	if broken != nil {
		return nil, broken
	}
	return roots, nil
}

func pathOf(id string) string {
	path, _, _ := strings.Cut(id, " ")
	return path
}

// add makes the package for c, and notes where its types will come from.
func (l *loader) add(c *compiled) *packages.Package {
	inDir := func(names ...[]string) (paths []string) {
		for _, name := range slices.Concat(names...) {
			if !filepath.IsAbs(name) { // what cgo generates is in the build cache
				name = filepath.Join(c.Dir, name)
			}
			paths = append(paths, name)
		}
		return paths
	}
	pkg := &packages.Package{
		ID: c.ImportPath, PkgPath: pathOf(c.ImportPath), Name: c.Name, Dir: c.Dir, ForTest: c.ForTest, Module: c.Module, ExportFile: c.Export,
		GoFiles: inDir(c.GoFiles, c.CgoFiles), CompiledGoFiles: inDir(c.CompiledGoFiles), IgnoredFiles: inDir(c.IgnoredGoFiles), OtherFiles: inDir(c.SFiles),
		Fset: l.fset, TypesSizes: types.SizesFor("gc", l.GOARCH), Imports: map[string]*packages.Package{}, IllTyped: c.Error != nil,
	}
	pkg.Types = types.NewPackage(pkg.PkgPath, pkg.Name)
	written := map[string]string{}
	for path, id := range c.ImportMap {
		written[id] = path
	}
	// Export data cannot refer to the types of a package that is checked from source.
	fromSource := !c.DepOnly
	for _, id := range c.Imports {
		if imported := l.byID[id]; imported != nil { // "C" is no package
			pkg.Imports[cmp.Or(written[id], id)] = imported
			pkg.IllTyped = pkg.IllTyped || imported.IllTyped
			fromSource = fromSource || l.imported[imported.PkgPath] != imported.Types
		}
	}
	check := l.readExportData
	switch {
	case pkg.ID == "unsafe":
		pkg.Types, check = types.Unsafe, func(*packages.Package) error { return nil }
		l.imported[pkg.PkgPath] = pkg.Types
	case fromSource:
		check = func(pkg *packages.Package) error { return l.checkSource(pkg, !c.DepOnly) }
	default:
		l.imported[pkg.PkgPath] = pkg.Types
	}
	l.byID[pkg.ID], l.check[pkg.ID] = pkg, sync.OnceValue(func() error { return check(pkg) })
	return pkg
}

func (l *loader) readExportData(pkg *packages.Package) error {
	file, err := os.Open(pkg.ExportFile)
	if err != nil {
		return err
	}
	defer file.Close()
	//lint:ignore SA1019 Up to Go 1.27, go list -export names an archive, which Read does not take.
	data, err := gcexportdata.NewReader(file)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err = gcexportdata.Read(data, l.fset, l.imported, pkg.PkgPath)
	return err
}

// checkSource parses and type-checks a package. Without bodies it has only what its importers need.
func (l *loader) checkSource(pkg *packages.Package, bodies bool) error {
	for _, imported := range pkg.Imports {
		if err := l.check[imported.ID](); err != nil {
			return err
		}
	}
	for _, path := range pkg.CompiledGoFiles {
		source, err := l.read(path)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(l.fset, path, source, parser.ParseComments)
		if err != nil {
			return err
		}
		file.GoVersion = readAs(file.GoVersion)
		pkg.Syntax = append(pkg.Syntax, file)
	}
	pkg.TypesInfo = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{}, Scopes: map[ast.Node]*types.Scope{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	config := &types.Config{Importer: importsOf(pkg.Imports), Sizes: pkg.TypesSizes, IgnoreFuncBodies: !bodies, GoVersion: readAs(l.language())}
	if pkg.Module != nil {
		// The go command takes a go.mod without a go line for 1.16.
		config.GoVersion = readAs("go" + cmp.Or(pkg.Module.GoVersion, "1.16"))
	}
	return types.NewChecker(config, l.fset, pkg.Types, pkg.TypesInfo).Files(pkg.Syntax)
}

// importsOf is an importer of packages that have their types.
type importsOf map[string]*packages.Package

func (imports importsOf) Import(path string) (*types.Package, error) {
	if imports[path] == nil {
		return nil, errors.New("go list does not name this import")
	}
	return imports[path].Types, nil
}
