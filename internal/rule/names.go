package rule

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// names holds the names that fixes have taken, so that any of them can be applied together.
type names struct {
	mu      sync.Mutex
	written map[string]bool // every identifier in the package's folder
	outer   map[string]bool // those that a file there declares at package level
	global  map[string]bool
	local   map[string][]*types.Scope
	shared  sync.Map // declarations that several fixes may need, by what they are for
}

// LocalName returns the first wanted name, or else the last with a number, that
// can be declared just before at without hiding or colliding with anything.
// Each call takes its name for good, so alternatives should share one call.
func (p *Pass) LocalName(at ast.Node, wanted ...string) string {
	n := &p.src.names
	n.mu.Lock()
	defer n.mu.Unlock()
	scope := p.scopeAt(at.Pos())
	if p.TypesInfo.Scopes[at] == scope {
		scope = scope.Parent()
	}
	mentioned := map[string]bool{}
	around, _ := p.Root.FindByPos(scope.Pos(), scope.End())
	for c := range around.Preorder((*ast.Ident)(nil)) {
		mentioned[c.Node().(*ast.Ident).Name] = true
	}
	nests := func(other *types.Scope) bool { return other.Contains(scope.Pos()) || scope.Contains(other.Pos()) }
	name := firstFree(wanted, func(name string) bool {
		return !mentioned[name] && p.Lookup(at.Pos(), name) == nil && !n.global[name] && !slices.ContainsFunc(n.local[name], nests)
	})
	if n.local == nil {
		n.local = map[string][]*types.Scope{}
	}
	n.local[name] = append(n.local[name], scope)
	return name
}

// GlobalName is LocalName for a package-level declaration. The name appears in
// no file of the package's folder, tests and other systems' files included.
func (p *Pass) GlobalName(wanted ...string) string {
	n := &p.src.names
	n.mu.Lock()
	defer n.mu.Unlock()
	p.readFolder()
	name := firstFree(wanted, func(name string) bool {
		return !n.written[name] && !n.global[name] && n.local[name] == nil && name != "init" && name != "main"
	})
	n.global[name] = true
	return name
}

func firstFree(wanted []string, free func(string) bool) string {
	for i := 0; ; i++ {
		name := wanted[min(i, len(wanted)-1)]
		if i >= len(wanted) {
			name += strconv.Itoa(i - len(wanted) + 2)
		}
		if !token.IsKeyword(name) && types.Universe.Lookup(name) == nil && free(name) {
			return name
		}
	}
}

// declaredElsewhere reports whether any file of the package's folder, in this
// build or not, declares name at package level. An import of that name would collide.
func (p *Pass) declaredElsewhere(name string) bool {
	n := &p.src.names
	n.mu.Lock()
	defer n.mu.Unlock()
	p.readFolder()
	return n.outer[name]
}

func (p *Pass) readFolder() {
	n := &p.src.names
	if n.written != nil {
		return
	}
	n.written, n.outer, n.global = map[string]bool{}, map[string]bool{}, map[string]bool{}
	loaded, dirs := map[string]bool{}, map[string]bool{}
	for _, f := range p.Files {
		n.note(f)
		if name := p.Fset.Position(f.Package).Filename; strings.HasSuffix(name, ".go") {
			loaded[name], dirs[filepath.Dir(name)] = true, true
		}
	}
	for dir := range dirs {
		// What cannot be read or parsed cannot be compiled either.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if !strings.HasSuffix(name, ".go") || loaded[name] {
				continue
			}
			if data, err := p.src.read(name); err == nil {
				f, _ := parser.ParseFile(token.NewFileSet(), name, data, parser.SkipObjectResolution)
				n.note(f)
			}
		}
	}
}

func (n *names) note(file *ast.File) {
	for node := range ast.Preorder(file) {
		if id, ok := node.(*ast.Ident); ok {
			n.written[id.Name] = true
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			n.outer[node.Name.Name] = n.outer[node.Name.Name] || node.Recv == nil
		case *ast.TypeSpec:
			n.outer[node.Name.Name] = true
		case *ast.ValueSpec:
			for _, id := range node.Names {
				n.outer[id.Name] = true
			}
		}
		return false
	})
}
