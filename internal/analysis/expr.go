package analysis

import (
	"go/ast"
	"go/constant"
	"go/types"
	"iter"
)

// Nodes yields the package's nodes of type T, in source order.
func Nodes[T ast.Node](p *Package) iter.Seq[T] {
	return func(yield func(T) bool) {
		var kind T
		for c := range p.Tree.Preorder(kind) {
			if !yield(c.Node().(T)) {
				return
			}
		}
	}
}

// Inside yields the nodes of type T at or below n, in source order. n may be nil.
func Inside[T ast.Node](n ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		if n == nil {
			return
		}
		for inner := range ast.Preorder(n) {
			if t, ok := inner.(T); ok && !yield(t) {
				return
			}
		}
	}
}

// Has reports whether there is a node of type T at or below n.
func Has[T ast.Node](n ast.Node) bool {
	for range Inside[T](n) {
		return true
	}
	return false
}

// Is reports whether v, a node or a type, is a T.
func Is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// Call returns n as a call, with the Name of its function or the name of
// a built-in one. The name is "" for anything else.
func (p *Package) Call(n ast.Node) (*ast.CallExpr, string) {
	e, _ := n.(ast.Expr)
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return nil, ""
	}
	if name := p.Builtin(call); name != "" {
		return call, name
	}
	return call, Name(p.Callee(call))
}

// Converted returns x if n is a conversion T(x), and otherwise nil.
func (p *Package) Converted(n ast.Node) ast.Expr {
	if call, _ := p.Call(n); call != nil && p.TypesInfo.Types[call.Fun].IsType() {
		return ast.Unparen(call.Args[0])
	}
	return nil
}

// Under returns the underlying type of e, or nil. For a type parameter such as
// S ~[]E, that is the slice or map that all of its types share.
func (p *Package) Under(e ast.Expr) types.Type {
	t := p.TypesInfo.TypeOf(e)
	if t == nil {
		return nil
	}
	if constraint, ok := t.Underlying().(*types.Interface); ok && Is[*types.TypeParam](types.Unalias(t)) && constraint.NumEmbeddeds() == 1 {
		if union, ok := constraint.EmbeddedType(0).(*types.Union); ok && union.Len() == 1 {
			if core := union.Term(0).Type().Underlying(); Is[*types.Slice](core) || Is[*types.Map](core) {
				return core
			}
		}
	}
	return t.Underlying()
}

// IsBasic reports whether e's underlying type is of one of the given classes.
func (p *Package) IsBasic(e ast.Expr, class types.BasicInfo) bool {
	basic, ok := p.Under(e).(*types.Basic)
	return ok && basic.Info()&class != 0
}

// IsExactly reports whether e has a predeclared type, or is a constant that takes it by default.
func (p *Package) IsExactly(e ast.Expr, kind types.BasicKind) bool {
	t := p.TypesInfo.TypeOf(e)
	return t != nil && types.Identical(types.Default(t), types.Typ[kind])
}

// IsSliceOf reports whether e's underlying type is a slice of a predeclared type.
func (p *Package) IsSliceOf(e ast.Expr, kind types.BasicKind) bool {
	slice, ok := p.Under(e).(*types.Slice)
	return ok && types.Identical(slice.Elem(), types.Typ[kind])
}

// IsConstant reports whether e is a constant of the language.
func (p *Package) IsConstant(e ast.Expr) bool { return p.TypesInfo.Types[e].Value != nil }

// StringValue returns the Value of a string constant.
func (p *Package) StringValue(e ast.Expr) (string, bool) {
	if v := p.Value(e); v != nil && v.Kind() == constant.String {
		return constant.StringVal(v), true
	}
	return "", false
}

// IntValue returns the Value of an integer constant.
func (p *Package) IntValue(e ast.Expr) (int64, bool) {
	if v := p.Value(e); v != nil && v.Kind() == constant.Int {
		return constant.Int64Val(v)
	}
	return 0, false
}

// Same reports whether two expressions are written alike and name the same things.
func (p *Package) Same(a, b ast.Expr) bool {
	a, b = ast.Unparen(a), ast.Unparen(b)
	if types.ExprString(a) != types.ExprString(b) || Has[*ast.CompositeLit](a) || Has[*ast.FuncLit](a) {
		return false // ExprString leaves out the bodies of literals
	}
	var named []types.Object
	for id := range Inside[*ast.Ident](a) {
		named = append(named, p.TypesInfo.ObjectOf(id))
	}
	for id := range Inside[*ast.Ident](b) {
		if named[0] != p.TypesInfo.ObjectOf(id) {
			return false
		}
		named = named[1:]
	}
	return true
}

// VisibleAt reports whether every name in e means the same just before at.
func (p *Package) VisibleAt(e ast.Expr, at ast.Node) bool {
	for id := range Inside[*ast.Ident](e) {
		if sel, ok := p.Parent(id).(*ast.SelectorExpr); ok && sel.Sel == id {
			continue
		}
		if p.Lookup(at.Pos(), id.Name) != p.TypesInfo.ObjectOf(id) {
			return false
		}
	}
	return true
}

// SizeOf returns the size of t in bytes, or a word's where a type parameter decides it.
func (p *Package) SizeOf(t types.Type) int64 {
	if anyPart(t, func(types.Type) bool { return false }) {
		return p.TypesSizes.Sizeof(types.Typ[types.Uintptr])
	}
	return p.TypesSizes.Sizeof(t)
}

// IsEmptyMake reports whether e makes an empty slice or map with no room to spare.
func (p *Package) IsEmptyMake(e ast.Expr) bool {
	if lit, ok := ast.Unparen(e).(*ast.CompositeLit); ok {
		return len(lit.Elts) == 0 && lit.Type != nil
	}
	call, name := p.Call(e)
	if name != "make" || len(call.Args) > 2 {
		return false
	}
	n, known := p.IntValue(call.Args[len(call.Args)-1])
	return len(call.Args) == 1 || known && n == 0
}

// Whole returns the selector that ends in id, or id.
func (p *Package) Whole(id *ast.Ident) ast.Expr {
	if sel, ok := p.Parent(id).(*ast.SelectorExpr); ok && sel.Sel == id {
		return sel
	}
	return id
}

// HasValue reports whether e is a constant that is written as given: "0", `""`, "true".
func (p *Package) HasValue(e ast.Expr, written string) bool {
	v := p.Value(e)
	return v != nil && v.ExactString() == written
}
