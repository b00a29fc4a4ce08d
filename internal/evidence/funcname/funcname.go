// Package funcname names the functions of Go source as a profile does, less the
// package: (*Desk).ServeHTTP, Parse.func1, Map[...].
package funcname

import (
	"cmp"
	"go/ast"
	"strconv"

	"golang.org/x/tools/go/ast/inspector"
)

// Names holds the name of each function declaration and literal.
type Names map[ast.Node]string

// All names the functions below root, which holds one package's files or some of them.
func All(root inspector.Cursor) Names {
	names := Names{}
	inits := 0
	literals := map[ast.Node]int{} // how many each function has had so far
	for c := range root.Preorder((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		decl, ok := c.Node().(*ast.FuncDecl)
		switch {
		case !ok:
			outer := enclosing(c.Parent())
			literals[outer]++
			separator := ".func"
			if _, nested := outer.(*ast.FuncLit); nested {
				separator = "."
			}
			names[c.Node()] = names.At(c.Parent()) + separator + strconv.Itoa(literals[outer])
		case decl.Recv != nil && len(decl.Recv.List) == 1:
			names[decl] = receiverName(decl.Recv.List[0].Type) + "." + ownName(decl)
		case decl.Name.Name == "init":
			names[decl] = "init." + strconv.Itoa(inits)
			inits++
		default:
			names[decl] = ownName(decl)
		}
	}
	return names
}

// At returns the name of the function at or around c. Outside any function, that is "init".
func (n Names) At(c inspector.Cursor) string { return cmp.Or(n[enclosing(c)], "init") }

func enclosing(c inspector.Cursor) ast.Node {
	for fn := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return fn.Node()
	}
	return nil
}

// ownName is the name of a function or method, with a mark for its own type parameters.
func ownName(decl *ast.FuncDecl) string {
	if decl.Type.TypeParams != nil {
		return decl.Name.Name + "[...]"
	}
	return decl.Name.Name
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
