package analysis

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// A folder holds what is written in the files beside a package's own that this
// build leaves out: those for other systems or tags, and perhaps the tests.
type folder struct {
	written  map[string]bool // every name, in a file of any package
	declared map[string]bool // those declared at package level there
	inTests  map[string]bool // the names in the package's own tests
	inCode   map[string]bool // the names in its files for other builds
	// redeclared holds what those files declare, with a method as "Type.Method".
	redeclared map[string]bool
	// atStartUp holds the names in those of them that call something to initialise a variable.
	atStartUp map[string]bool
}

func (p *Package) folder() *folder { return Cached(p, "folder", nil, p.readFolder) }

func (p *Package) readFolder() *folder {
	f := &folder{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	loaded, dirs := map[string]bool{}, map[string]bool{}
	for _, file := range p.Files {
		if name := p.Fset.Position(file.Package).Filename; strings.HasSuffix(name, ".go") {
			loaded[name], dirs[filepath.Dir(name)] = true, true
		}
	}
	for dir := range dirs {
		// What cannot be read or parsed cannot be compiled either.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if loaded[path] || !strings.HasSuffix(path, ".go") {
				continue
			}
			if data, err := p.ReadFile(path); err == nil {
				file, _ := parser.ParseFile(token.NewFileSet(), path, data, parser.SkipObjectResolution)
				f.add(file, file.Name.Name == p.Pkg.Name(), strings.HasSuffix(path, "_test.go"))
			}
		}
	}
	return f
}

func (f *folder) add(file *ast.File, own, test bool) {
	written, declared := map[string]bool{}, map[string]bool{}
	for id := range Inside[*ast.Ident](file) {
		written[id.Name] = true
	}
	calls := false
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			prefix := ""
			if n.Recv != nil && len(n.Recv.List) == 1 {
				prefix = word.FindString(types.ExprString(n.Recv.List[0].Type)) + "."
			}
			declared[prefix+n.Name.Name] = true
		case *ast.TypeSpec:
			declared[n.Name.Name] = true
		case *ast.ValueSpec:
			calls = calls || CallsAtOnce(n)
			for _, id := range n.Names {
				declared[id.Name] = true
			}
		}
		return Is[*ast.File](n) || Is[*ast.GenDecl](n)
	})
	maps.Copy(f.written, written)
	maps.Copy(f.declared, declared)
	switch {
	case !own:
	case test:
		maps.Copy(f.inTests, written)
	default:
		maps.Copy(f.inCode, written)
		maps.Copy(f.redeclared, declared)
		if calls {
			maps.Copy(f.atStartUp, written)
		}
	}
}

// MentionedElsewhere reports whether code that is out of sight may name obj:
// another package, a test, or a file for another build.
func (p *Package) MentionedElsewhere(obj types.Object) bool {
	return p.visible(obj) || p.InOtherBuilds(obj) || p.folder().inTests[obj.Name()]
}

// InOtherBuilds reports whether a file that this build leaves out may name obj.
func (p *Package) InOtherBuilds(obj types.Object) bool { return p.folder().inCode[obj.Name()] }

// WrittenInFolder reports whether any file of the package's folder, in this build or not, has the name.
func (p *Package) WrittenInFolder(name string) bool {
	return p.byName[name] != nil || p.folder().written[name]
}

// DeclaredInFolder reports whether any of those files declares the name at package level.
func (p *Package) DeclaredInFolder(name string) bool {
	return p.Pkg.Scope().Lookup(name) != nil || p.folder().declared[name]
}
