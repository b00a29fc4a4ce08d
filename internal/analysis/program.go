package analysis

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"

	goanalysis "golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/variant"
)

// A Program is packages that were loaded together, with syntax and types.
type Program struct {
	read     func(path string) ([]byte, error)
	loaded   map[*types.Package]*packages.Package
	packages map[*types.Package]*Package
	byFile   map[string]*types.Package
	imports  importIndex
}

// Load loads the packages with the given import paths. The user's packages that
// they import are read from source too, so that a Program has their summaries.
func Load(ctx context.Context, v variant.Variant, importPaths ...string) ([]*packages.Package, error) {
	named, wanted := map[string]bool{}, map[string]bool{}
	for _, path := range importPaths {
		named[path], wanted[path] = true, true
		if pkg := v.Project.Package(path); pkg != nil && !pkg.Standard {
			for _, dep := range pkg.Deps {
				if v.Project.Package(dep) != nil {
					wanted[dep] = true
				}
			}
		}
	}
	pkgs, err := v.Load(ctx, false, slices.Sorted(maps.Keys(wanted))...)
	return slices.DeleteFunc(pkgs, func(pkg *packages.Package) bool { return wanted[pkg.PkgPath] && !named[pkg.PkgPath] }), err
}

// NewProgram returns the program that pkgs and their imports make. read must give the source that was loaded.
func NewProgram(pkgs []*packages.Package, read func(path string) ([]byte, error)) *Program {
	prog := &Program{read: read, loaded: map[*types.Package]*packages.Package{}, packages: map[*types.Package]*Package{}, byFile: map[string]*types.Package{}, imports: importIndex{}}
	for pkg := range packages.Postorder(pkgs) {
		if !pkg.IllTyped && len(pkg.Syntax) > 0 {
			prog.loaded[pkg.Types] = pkg
			for _, path := range pkg.GoFiles {
				prog.byFile[path] = pkg.Types
			}
		}
	}
	return prog
}

// Package returns the answers for one package, or nil unless it has source that type-checks.
func (prog *Program) Package(pkg *types.Package) *Package {
	if prog.packages[pkg] == nil && prog.loaded[pkg] != nil {
		prog.packages[pkg] = newPackage(prog.loaded[pkg], prog.read, prog.summaryOf)
		prog.packages[pkg].imports = prog.imports
	}
	return prog.packages[pkg]
}

// Packages returns all that have source.
func (prog *Program) Packages() (all []*Package) {
	for pkg := range prog.loaded {
		all = append(all, prog.Package(pkg))
	}
	return all
}

// OnLine returns the package of a file, and the nodes that have a part on one of its lines, the outer ones first.
func (prog *Program) OnLine(path string, line int) (p *Package, nodes []ast.Node) {
	if p = prog.Package(prog.byFile[path]); p == nil {
		return nil, nil
	}
	for _, file := range p.Files {
		ast.Inspect(file, func(n ast.Node) bool {
			if n == nil {
				return false
			}
			from, to := p.Fset.Position(n.Pos()), p.Fset.Position(n.End())
			holds := from.Filename == path && from.Line <= line && line <= to.Line
			if holds {
				nodes = append(nodes, n)
			}
			return holds
		})
	}
	return p, nodes
}

// At returns the package of a file, and the innermost node at a position in it, or nil.
func (prog *Program) At(path string, line, column int) (*Package, ast.Node) {
	p := prog.Package(prog.byFile[path])
	if p == nil {
		return nil, nil
	}
	for c := range p.Tree.Children() {
		file := p.Fset.File(c.Node().Pos())
		if file.Name() == path && min(line, column) > 0 && line <= file.LineCount() {
			pos := file.LineStart(line) + token.Pos(column-1)
			if inner, ok := c.FindByPos(pos, pos+1); ok {
				return p, inner.Node()
			}
		}
	}
	return p, nil
}

// summaryOf works a summary out when it is asked for, where Analyzer must have them all ready.
func (prog *Program) summaryOf(obj types.Object) *Summary {
	if pkg := prog.loaded[obj.Pkg()]; pkg == nil || !isUsers(pkg.Module) {
		return nil
	}
	return prog.Package(obj.Pkg()).summarize(obj)
}

// isUsers reports whether a module is the user's own: the main one, one of its
// workspace, or one that a replace line takes from a folder.
func isUsers(m *packages.Module) bool {
	if m == nil || m.Path == "" || m.Path == "std" {
		return false
	}
	return m.Version == "" || m.Replace != nil && m.Replace.Version == ""
}

// Analyzer does the work of a Program under a go/analysis driver, where summaries
// travel as facts. Its result is a func() *Package, since most packages are only imported.
var Analyzer = &goanalysis.Analyzer{
	Name:       "pitstopanalysis",
	Doc:        "summarize what a package's functions do",
	FactTypes:  []goanalysis.Fact{new(Summary)},
	ResultType: reflect.TypeFor[func() *Package](),
	Run:        analyze,
}

func analyze(pass *goanalysis.Pass) (any, error) {
	pkg := &packages.Package{Fset: pass.Fset, Syntax: pass.Files, Types: pass.Pkg, TypesInfo: pass.TypesInfo, TypesSizes: pass.TypesSizes}
	if m := pass.Module; m != nil {
		pkg.Module = &packages.Module{Path: m.Path, Version: m.Version, Main: m.Main, GoVersion: m.GoVersion}
	}
	read := func(path string) ([]byte, error) {
		if data, err := pass.ReadFile(path); err == nil {
			return data, nil
		}
		return os.ReadFile(path) // a driver hands out only the files of this build
	}
	imported := func(obj types.Object) *Summary {
		if s := new(Summary); pass.ImportObjectFact(obj, s) {
			return s
		}
		return nil
	}
	result := sync.OnceValue(func() *Package { return newPackage(pkg, read, imported) })
	if isUsers(pkg.Module) {
		p := result()
		for _, id := range p.idents {
			if obj := p.TypesInfo.Defs[id]; obj != nil && obj.Exported() {
				pass.ExportObjectFact(obj, p.summarize(obj))
			}
		}
	}
	return result, nil
}
