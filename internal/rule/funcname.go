package rule

import (
	"go/ast"
	"strconv"

	"golang.org/x/tools/go/ast/inspector"
)

// FuncName returns the function that holds n as a profile names it, less the
// package: (*Desk).ServeHTTP, Parse.func1, Map[...].
func (p *Pass) FuncName(n ast.Node) string { return p.funcName(enclosingFunc(p.Cursor(n))) }

// enclosingFunc returns the function at or around c, or else the root.
func enclosingFunc(c inspector.Cursor) inspector.Cursor {
	for fn := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return fn
	}
	return c.Inspector().Root()
}

func (p *Pass) funcName(fn inspector.Cursor) string {
	switch n := fn.Node().(type) {
	case *ast.FuncDecl:
		return p.declName(n)
	case *ast.FuncLit:
		outer := enclosingFunc(fn.Parent())
		number := 0
		for lit := range outer.Preorder((*ast.FuncLit)(nil)) {
			if lit != outer && lit.Index() <= fn.Index() && enclosingFunc(lit.Parent()) == outer {
				number++
			}
		}
		if _, nested := outer.Node().(*ast.FuncLit); nested {
			return p.funcName(outer) + "." + strconv.Itoa(number)
		}
		return p.funcName(outer) + ".func" + strconv.Itoa(number)
	}
	return "init"
}

func (p *Pass) declName(decl *ast.FuncDecl) string {
	name := decl.Name.Name
	switch {
	case decl.Recv != nil && len(decl.Recv.List) == 1:
		return receiverName(decl.Recv.List[0].Type) + "." + name
	case decl.Type.TypeParams != nil:
		return name + "[...]"
	case name != "init":
		return name
	}
	earlier := 0
	for c := range p.Root.Preorder((*ast.FuncDecl)(nil)) {
		other := c.Node().(*ast.FuncDecl)
		if other == decl {
			break
		}
		if other.Recv == nil && other.Name.Name == name {
			earlier++
		}
	}
	return "init." + strconv.Itoa(earlier)
}

func receiverName(typ ast.Expr) string {
	switch t := ast.Unparen(typ).(type) {
	case *ast.StarExpr:
		return "(*" + receiverName(t.X) + ")"
	case *ast.IndexExpr:
		return receiverName(t.X) + "[...]"
	case *ast.IndexListExpr:
		return receiverName(t.X) + "[...]"
	case *ast.Ident:
		return t.Name
	}
	return "?"
}
