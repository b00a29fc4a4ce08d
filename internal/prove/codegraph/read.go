package codegraph

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis"
)

// EveryMethod in Dynamic stands for all exported methods, which reflection and templates can call.
const EveryMethod = "*"

var (
	// observed holds the methods that the harness calls on whatever it is given.
	observed = []string{"Error", "Unwrap", "Is", "String", "Format", "Read"}
	// discovered holds the methods that libraries look for in an empty interface.
	discovered = []string{
		"Error", "Unwrap", "Is", "As", "String", "GoString", "Format", "LogValue", "Scan", "IsZero",
		"MarshalJSON", "MarshalText", "MarshalBinary", "MarshalXML", "AppendText", "GobEncode",
		"UnmarshalJSON", "UnmarshalText", "UnmarshalBinary", "UnmarshalXML", "GobDecode",
	}
	// upgrades holds the methods that libraries look for beside one that they were promised.
	upgrades = map[string][]string{
		"Read":  {"WriteTo", "ReadByte", "ReadRune", "Close"},
		"Write": {"ReadFrom", "WriteString", "WriteByte", "Flush"},
	}
)

func (g *Graph) add(pkg *packages.Package) {
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				d := g.declare(pkg, decl.Name, decl)
				d.external = decl.Body == nil
				if owner, _ := strings.CutSuffix(d.Key, "."+decl.Name.Name); decl.Recv != nil {
					g.methods[owner] = append(g.methods[owner], d)
				}
				if d.external && hasDirective(decl.Doc, "//go:linkname") && !g.IsStandard(pkg.PkgPath) {
					d.hazard = "what " + decl.Name.Name + " is linked to"
				}
			case *ast.GenDecl:
				g.addSpecs(pkg, decl)
			}
		}
	}
	// A variable's value may come from init.
	if init := g.Decls[pkg.PkgPath+".init"]; init != nil {
		for key := range g.Reach(init.Refs) {
			if d := g.Decls[key]; d != nil && d.Pkg == pkg && IsVar(d.Obj) {
				d.Refs = append(d.Refs, init.Key)
			}
		}
	}
}

// IsVar reports whether obj is a variable.
func IsVar(obj types.Object) bool {
	_, ok := obj.(*types.Var)
	return ok
}

func (g *Graph) addSpecs(pkg *packages.Package, decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			g.declare(pkg, spec.Name, spec)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				d := g.declare(pkg, name, spec)
				d.external = hasDirective(spec.Doc, "//go:embed") || hasDirective(decl.Doc, "//go:embed")
				if constant, ok := d.Obj.(*types.Const); ok {
					d.fingerprint = constant.Type().String() + constant.Val().ExactString() // iota moves without a change of text
				}
			}
		}
	}
}

func hasDirective(doc *ast.CommentGroup, prefix string) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, prefix) })
}

func (g *Graph) declare(pkg *packages.Package, name *ast.Ident, node ast.Node) *Decl {
	obj := pkg.TypesInfo.Defs[name]
	key := Key(obj)
	if key == "" {
		key = pkg.PkgPath + "." + name.Name
	}
	d := g.Decls[key]
	if d == nil {
		d = &Decl{Key: key, Pkg: pkg, Obj: obj}
		g.Decls[key] = d
	}
	d.Nodes = append(d.Nodes, node)
	var print strings.Builder
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.CommentGroup:
			return false
		case *ast.CallExpr:
			g.call(d, n)
		case *ast.Ident:
			// A field that points to a client is harmless until something makes one.
			if _, isType := node.(*ast.TypeSpec); !isType || !g.pointsToStandard(pkg.TypesInfo.Uses[n], stack) {
				g.mention(d, pkg.TypesInfo.Uses[n])
			}
			print.WriteString(Key(pkg.TypesInfo.Uses[n]))
		}
		fmt.Fprintf(&print, "%d%T%s", len(stack), n, detail(n))
		return true
	})
	d.fingerprint += print.String()
	slices.Sort(d.Refs)
	slices.Sort(d.Dynamic)
	d.Refs, d.Dynamic = slices.Compact(d.Refs), slices.Compact(d.Dynamic)
	return d
}

func (g *Graph) pointsToStandard(obj types.Object, stack []ast.Node) bool {
	if obj == nil || obj.Pkg() == nil || len(stack) < 2 {
		return false
	}
	_, pointer := stack[len(stack)-2].(*ast.StarExpr)
	return pointer && g.Packages[obj.Pkg().Path()] == nil && g.IsStandard(obj.Pkg().Path())
}

// detail is what tells a node from another of its type with the same children.
func detail(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Ident:
		return n.Name
	case *ast.BasicLit:
		return n.Value
	case *ast.BinaryExpr:
		return n.Op.String()
	case *ast.UnaryExpr:
		return n.Op.String()
	case *ast.IncDecStmt:
		return n.Tok.String()
	case *ast.BranchStmt:
		return n.Tok.String()
	case *ast.AssignStmt:
		return fmt.Sprint(n.Tok, len(n.Lhs))
	case *ast.RangeStmt:
		return n.Tok.String()
	case *ast.ValueSpec:
		return fmt.Sprint(len(n.Names), len(n.Values))
	case *ast.TypeSpec:
		return fmt.Sprint(n.Assign != token.NoPos)
	case *ast.CallExpr:
		return fmt.Sprint(n.Ellipsis != token.NoPos)
	case *ast.ChanType:
		return fmt.Sprint(n.Dir)
	case *ast.SliceExpr:
		return fmt.Sprint(n.Low != nil, n.High != nil)
	case *ast.ForStmt:
		return fmt.Sprint(n.Init != nil, n.Post != nil)
	}
	return ""
}

func (g *Graph) mention(d *Decl, obj types.Object) {
	if fn, ok := obj.(*types.Func); ok {
		if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
			d.Dynamic = append(d.Dynamic, fn.Name())
			return
		}
	}
	key := Key(obj)
	if key == "" {
		return
	}
	path := obj.Pkg().Path()
	name := key[len(path)+1:]
	standard := g.IsStandard(path)
	if d.hazard == "" && leavesProcess(obj, standard) {
		d.hazard = obj.Pkg().Name() + "." + strings.TrimPrefix(name, "_Cfunc_")
	}
	callsByName := strings.HasPrefix(obj.Name(), "Execute") || path == "reflect" && strings.HasPrefix(obj.Name(), "Method")
	if standard && callsByName {
		d.Dynamic = append(d.Dynamic, EveryMethod)
	}
	if !standard || g.Packages[path] != nil {
		d.Refs, g.pkgOf[key] = append(d.Refs, key), path
	}
}

// call notes the methods that the callee may call on its arguments.
func (g *Graph) call(d *Decl, call *ast.CallExpr) {
	callee := d.Pkg.TypesInfo.Types[call.Fun]
	if callee.Type == nil || callee.IsBuiltin() {
		return
	}
	sig, ok := callee.Type.Underlying().(*types.Signature)
	if !ok {
		return
	}
	for param := range sig.Params().Variables() {
		t := param.Type()
		if slice, ok := t.(*types.Slice); ok {
			t = slice.Elem()
		}
		if iface, ok := t.Underlying().(*types.Interface); ok {
			if iface.NumMethods() == 0 {
				d.Dynamic = append(d.Dynamic, discovered...)
			}
			for method := range iface.Methods() {
				d.Dynamic = append(append(d.Dynamic, method.Name()), upgrades[method.Name()]...)
			}
		}
	}
}

// IsStandard reports whether an import path is in the standard library. A module's path may lack a dot too.
func (g *Graph) IsStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if strings.Contains(first, ".") {
		return false
	}
	standard, known := g.standard[path]
	if !known {
		_, err := os.Stat(filepath.Join(g.variant.Project.Go.GOROOT, "src", filepath.FromSlash(path)))
		own := g.variant.Project.Package(path)
		standard = err == nil && (own == nil || own.Standard)
		g.standard[path] = standard
	}
	return standard
}

// systemCalls matches the packages outside the standard library that call the kernel from assembly.
var systemCalls = regexp.MustCompile(`^golang.org/x/sys/(unix|windows|plan9)(/|$)|^github.com/ebitengine/purego$`)

// leavesProcess reports whether a function, variable or type can, by itself, reach
// the file system, the network or another process. What is not known to be harmless can.
func leavesProcess(obj types.Object, standard bool) bool {
	isType := analysis.Is[*types.TypeName](obj)
	switch {
	case analysis.Is[*types.Const](obj):
		return false
	case !standard:
		return strings.HasPrefix(obj.Name(), "_Cfunc_") || !isType && systemCalls.MatchString(obj.Pkg().Path())
	case isType:
		return analysis.Standard(obj).Is(analysis.Connects)
	}
	return !analysis.Standard(obj).Is(analysis.InProcess)
}
