package escape

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// A program is the source that the compiler's decisions are about.
type program struct {
	decided *compiler.Output
	files   map[string]node
	// calls holds the calls of each function, by its full name, which is the same in every package that sees it.
	calls map[string][]node
}

// A node is a piece of syntax with the types of its package.
type node struct {
	inspector.Cursor
	pkg *packages.Package
}

func newProgram(pkgs []*packages.Package, decided *compiler.Output) *program {
	p := &program{decided: decided, files: map[string]node{}, calls: map[string][]node{}}
	for _, pkg := range pkgs {
		for file := range inspector.New(pkg.Syntax).Root().Children() {
			p.files[pkg.Fset.File(file.Node().Pos()).Name()] = node{file, pkg}
			for c := range file.Preorder((*ast.CallExpr)(nil)) {
				if call := (node{c, pkg}); call.callee() != nil {
					p.calls[call.callee().FullName()] = append(p.calls[call.callee().FullName()], call)
				}
			}
		}
	}
	return p
}

// at returns the innermost node at a position.
func (p *program) at(path string, line, column int) (node, bool) {
	root, ok := p.files[path]
	if !ok {
		return node{}, false
	}
	file := root.pkg.Fset.File(root.Node().Pos())
	if line < 1 || line > file.LineCount() || column < 1 {
		return node{}, false
	}
	pos := file.LineStart(line) + token.Pos(column-1)
	c, ok := root.FindByPos(pos, pos+1)
	return node{c, root.pkg}, ok
}

// up returns the node above, past any brackets.
func (n node) up() node {
	for n.Cursor = n.Parent(); ; n.Cursor = n.Parent() {
		if _, isParen := n.Node().(*ast.ParenExpr); !isParen {
			return n
		}
	}
}

// callee returns the function that a call is known to reach, or nil.
func (n node) callee() *types.Func {
	if call, ok := n.Node().(*ast.CallExpr); ok {
		if fn := typeutil.StaticCallee(n.pkg.TypesInfo, call); fn != nil {
			return fn.Origin()
		}
	}
	return nil
}

// argumentOf returns the call that n is an argument of, and which one it is; -1 if none.
func (n node) argumentOf() (node, int) {
	call, ok := n.up().Node().(*ast.CallExpr)
	if !ok {
		return node{}, -1
	}
	return n.up(), slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == n.Node() })
}

// function returns the declaration or literal around n, or the file.
func (n node) function() node {
	for c := range n.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.File)(nil)) {
		return node{c, n.pkg}
	}
	return n
}

// boundTo returns the local variable that n is the whole value of, where that is declared or assigned.
func (n node) boundTo() *ast.Ident {
	var names []ast.Expr
	var values []ast.Expr
	switch parent := n.up().Node().(type) {
	case *ast.AssignStmt:
		names, values = parent.Lhs, parent.Rhs
	case *ast.ValueSpec:
		for _, name := range parent.Names {
			names = append(names, name)
		}
		values = parent.Values
	}
	if i := slices.IndexFunc(values, func(e ast.Expr) bool { return ast.Unparen(e) == n.Node() }); i >= 0 {
		if id, ok := names[i].(*ast.Ident); ok {
			if v := n.pkg.TypesInfo.ObjectOf(id); v != nil && v.Parent() != n.pkg.Types.Scope() {
				return id
			}
		}
	}
	return nil
}

// uses returns the mentions of a variable in the function around n.
func (n node) uses(id *ast.Ident) []node {
	var uses []node
	v := n.pkg.TypesInfo.ObjectOf(id)
	for c := range n.function().Preorder((*ast.Ident)(nil)) {
		if n.pkg.TypesInfo.Uses[c.Node().(*ast.Ident)] == v {
			uses = append(uses, node{c, n.pkg})
		}
	}
	return uses
}
