package sites

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"hash/crc32"
	"slices"
	"strings"
)

// tapName is what rewritten files import package tap as.
const tapName = "pitstopTap"

// A rewriter works out the new text of one site.
type rewriter struct {
	*finder
	site *Site
	call *ast.CallExpr
	sig  *types.Signature
	id   int
}

func (r *rewriter) replace(from, to token.Pos, text string) {
	offset := r.loaded.Fset.File(from).Offset
	r.site.edits = append(r.site.edits, insertion{offset(from), offset(to), text})
}

func (r *rewriter) literal() string {
	s := r.site
	return fmt.Sprintf("%s.Site{Callee: %q, Place: %q, Method: %t, Dynamic: %t, Indirect: %t}", tapName, s.Callee, s.Place, s.Method, s.Dynamic, s.Indirect)
}

// wrapper is the beginning of the call of the site's function in shapes.go.
func (r *rewriter) wrapper() string {
	s := shape{r.site.Method, r.sig.Params().Len(), r.sig.Results().Len(), r.sig.Variadic()}
	return fmt.Sprintf("%s.%s(%s, ", tapName, s.name(), r.literal())
}

func (r *rewriter) rewriteFunc() {
	fun := r.call.Fun
	if !r.instantiate(ast.Unparen(fun)) {
		r.site.Skipped = "its test cannot name the types that it is called with"
		return
	}
	r.replace(fun.Pos(), fun.Pos(), r.wrapper())
	r.replace(fun.End(), fun.End(), ")")
}

// instantiate spells out the type arguments that a call leaves to inference, since the function becomes a value.
func (r *rewriter) instantiate(fun ast.Expr) bool {
	var given []ast.Expr
	switch index := fun.(type) {
	case *ast.IndexExpr:
		fun, given = index.X, []ast.Expr{index.Index}
	case *ast.IndexListExpr:
		fun, given = index.X, index.Indices
	}
	name, _ := fun.(*ast.Ident)
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	args := r.loaded.TypesInfo.Instances[name].TypeArgs
	var missing []string
	for i := len(given); i < args.Len(); i++ {
		text, ok := r.spell(args.At(i))
		if !ok {
			return false
		}
		missing = append(missing, text)
	}
	switch list := strings.Join(missing, ", "); {
	case list == "":
	case given == nil:
		r.replace(fun.End(), fun.End(), "["+list+"]")
	default:
		last := given[len(given)-1].End()
		r.replace(last, last, ", "+list)
	}
	return true
}

func (r *rewriter) rewriteMethod(selector *ast.SelectorExpr) {
	selection := r.loaded.TypesInfo.Selections[selector]
	recv, address := selection.Recv(), ""
	if types.NewMethodSet(recv).Lookup(r.site.Func.Pkg(), selector.Sel.Name) == nil {
		recv, address = types.NewPointer(recv), "&"
	}
	text, ok := r.spell(recv)
	if !ok && selector.Sel.IsExported() {
		// A constructor may return a type that is private to its package.
		method := types.NewFunc(token.NoPos, nil, selector.Sel.Name, types.NewSignatureType(nil, nil, nil, r.sig.Params(), r.sig.Results(), r.sig.Variadic()))
		text, ok = r.spell(types.NewInterfaceType([]*types.Func{method}, nil))
	}
	if !ok {
		r.site.Skipped = "its test cannot name the type of its receiver"
		return
	}
	r.replace(selector.Pos(), selector.Pos(), fmt.Sprintf("%s(%s).%s)(%s", r.wrapper(), text, selector.Sel.Name, address))
	// A chain of calls may have a line for each.
	line := func(pos token.Pos) int { return r.loaded.Fset.PositionFor(pos, false).Line }
	r.replace(selector.X.End(), selector.End(), ","+strings.Repeat("\n", line(selector.End())-line(selector.X.End()))+")")
}

// newName returns a name for the site's next declaration.
func (r *rewriter) newName() string { return fmt.Sprintf("pitstop%d_%d", r.id, len(r.site.decls)) }

// use imports a package for the site, and returns the name that it has.
func (r *rewriter) use(path string) string {
	r.site.imports[path] = fmt.Sprintf("pitstop%08x", crc32.ChecksumIEEE([]byte(path)))
	return r.site.imports[path]
}

// spell returns text that names a type at the site, if there is any.
func (r *rewriter) spell(t types.Type) (text string, ok bool) {
	n := &naming{rewriter: r}
	if !n.canName(t) {
		return "", false
	}
	text = types.TypeString(t, func(pkg *types.Package) string {
		if pkg == r.loaded.Types {
			return ""
		}
		return r.use(pkg.Path())
	})
	if n.isLocal {
		return text, true
	}
	// An alias at the top level is safe from a variable with the type's name, as in lexer := &lexer{}.
	name := r.newName()
	r.site.decls = append(r.site.decls, "type "+name+" = "+text)
	return name, true
}

type naming struct {
	*rewriter
	// isLocal is set once it has met a name that is declared inside a function.
	isLocal bool
}

func (n *naming) canName(t types.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return true
	case *types.Named:
		return n.canSee(t.Obj()) && n.canNameAll(slices.Collect(t.TypeArgs().Types()))
	case *types.Alias:
		return n.canSee(t.Obj()) && n.canNameAll(slices.Collect(t.TypeArgs().Types()))
	case *types.TypeParam:
		return n.canSee(t.Obj())
	case *types.Map:
		return n.canName(t.Key()) && n.canName(t.Elem())
	case interface{ Elem() types.Type }:
		return n.canName(t.Elem())
	case *types.Signature:
		vars := slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables()))
		return !slices.ContainsFunc(vars, func(v *types.Var) bool { return !n.canName(v.Type()) })
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return !n.canNameMember(field) })
	case *types.Interface:
		hidden := slices.ContainsFunc(slices.Collect(t.ExplicitMethods()), func(method *types.Func) bool { return !n.canNameMember(method) })
		return !hidden && n.canNameAll(slices.Collect(t.EmbeddedTypes()))
	}
	return false
}

func (n *naming) canNameAll(list []types.Type) bool {
	return !slices.ContainsFunc(list, func(t types.Type) bool { return !n.canName(t) })
}

func (n *naming) canNameMember(member types.Object) bool {
	isVisible := member.Exported() || member.Pkg() == n.loaded.Types
	return isVisible && n.canName(member.Type())
}

func (n *naming) canSee(name *types.TypeName) bool {
	switch pkg := name.Pkg(); {
	case pkg == nil:
		return true
	case pkg != n.loaded.Types:
		isInternal := slices.Contains(strings.Split(pkg.Path(), "/"), "internal")
		mayImport := !isInternal || n.project.Package(pkg.Path()) != nil
		return name.Exported() && mayImport
	case name.Parent() == pkg.Scope():
		return true
	}
	n.isLocal = true
	_, found := n.loaded.Types.Scope().Innermost(n.call.Pos()).LookupParent(name.Name(), n.call.Pos())
	return found == name
}
