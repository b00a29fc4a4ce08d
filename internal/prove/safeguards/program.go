package safeguards

import (
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A program is one side's functions.
type program struct {
	funcs  map[string]*function
	sorted []*function // in the order of the source
	// owners names the type, or the variable of an unnamed type, that each field of the user's belongs to.
	owners map[*types.Var]string
}

// A function is a declared function, all the init functions of a package, or the initial value of a variable.
type function struct {
	key  string // the same on both sides
	name string // as in a report: "(*Journal).Append"
	pkg  *packages.Package
	code []ast.Node
	text string
	// isEntry is set if it can be called from code that is not known: it is exported, or the runtime calls it.
	isEntry  bool
	isMethod bool
	// atStart is set for init and for a variable's value.
	atStart bool

	sites   []site
	refs    []ref
	callers []*function
	// escapes is set if it is started with go, or used as a value.
	escapes bool
}

func read(pkgs []*packages.Package) *program {
	p := &program{funcs: map[string]*function{}, owners: map[*types.Var]string{}}
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				p.declare(pkg, decl)
			}
		}
	}
	for _, f := range p.sorted {
		for _, node := range f.code {
			p.scan(f, node)
		}
		for _, r := range f.refs {
			if r.to != f && !slices.Contains(r.to.callers, f) {
				r.to.callers = append(r.to.callers, f)
			}
		}
	}
	return p
}

func (p *program) declare(pkg *packages.Package, decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		fn, ok := pkg.TypesInfo.Defs[decl.Name].(*types.Func)
		if !ok || decl.Body == nil {
			return
		}
		f := p.add(pkg, fn, decl.Body)
		f.isMethod = decl.Recv != nil
		f.atStart = !f.isMethod && fn.Name() == "init"
		importable := pkg.Name != "main" || f.isMethod
		f.isEntry = fn.Exported() && importable || f.atStart || fn.Name() == "main"
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			p.declareSpec(pkg, spec)
		}
	}
}

func (p *program) declareSpec(pkg *packages.Package, spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		p.noteFields(pkg, spec.Name.Name, spec)
	case *ast.ValueSpec:
		p.noteFields(pkg, spec.Names[0].Name, spec)
		for i, name := range spec.Names {
			if v, ok := pkg.TypesInfo.Defs[name].(*types.Var); ok && len(spec.Values) > 0 {
				f := p.add(pkg, v, spec.Values[min(i, len(spec.Values)-1)])
				f.atStart, f.isEntry = true, v.Exported()
			}
		}
	}
}

func (p *program) noteFields(pkg *packages.Package, owner string, spec ast.Spec) {
	for node := range ast.Preorder(spec) {
		if name, ok := node.(*ast.Ident); ok {
			if field, ok := pkg.TypesInfo.Defs[name].(*types.Var); ok && field.IsField() {
				p.owners[field] = pkg.PkgPath + "." + owner
			}
		}
	}
}

func (p *program) add(pkg *packages.Package, object types.Object, code ast.Node) *function {
	key := keyOf(object)
	f := p.funcs[key]
	if f == nil {
		f = &function{key: key, name: strings.ReplaceAll(key, pkg.PkgPath+".", ""), pkg: pkg}
		p.funcs[key], p.sorted = f, append(p.sorted, f)
	}
	var text strings.Builder
	printer.Fprint(&text, token.NewFileSet(), code) // with no positions, layout makes no difference
	f.code, f.text = append(f.code, code), f.text+text.String()
	return f
}

// keyOf names a function, a method or something that a package declares: "(*os.File).Sync", "os.O_SYNC". It is "" for anything else.
func keyOf(object types.Object) string {
	if fn, ok := object.(*types.Func); ok {
		return fn.Origin().FullName()
	}
	if object == nil || object.Pkg() == nil {
		return ""
	}
	// A package's scope does not hold a variable called _.
	if object.Parent() != object.Pkg().Scope() && object.Name() != "_" {
		return ""
	}
	return object.Pkg().Path() + "." + object.Name()
}

// has reports whether any function has a guard.
func (p *program) has(g guard) bool {
	return slices.ContainsFunc(p.sorted, func(f *function) bool {
		return slices.ContainsFunc(f.sites, func(s site) bool { return s.guard == g })
	})
}

func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

// contains reports whether a node, or one within it, is as test wants.
func contains(root ast.Node, test func(ast.Node) bool) bool {
	if root == nil {
		return false
	}
	for node := range ast.Preorder(root) {
		if test(node) {
			return true
		}
	}
	return false
}

// packageOf returns the import path of the package that declares a type, through pointers; "" if there is none.
func packageOf(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path()
	}
	return ""
}

func hasMethod(t types.Type, name string) bool {
	if t == nil {
		return false
	}
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := found.(*types.Func)
	return ok
}
