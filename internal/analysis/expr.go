package analysis

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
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
func Has[T ast.Node](n ast.Node) bool { return Any(n, func(T) bool { return true }) }

// Is reports whether v, a node or a type, is a T.
func Is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// Call returns n as a call, with the Name of its function or the name of
// a built-in one. The name is "" for anything else.
func (p *Package) Call(n ast.Node) (*ast.CallExpr, string) {
	e, _ := n.(ast.Expr)
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	if call == nil {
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
	t := p.TypeOf(e)
	if t == nil {
		return nil
	}
	constraint, ok := t.Underlying().(*types.Interface)
	if ok && Is[*types.TypeParam](types.Unalias(t)) && constraint.NumEmbeddeds() == 1 {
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
	t := p.TypeOf(e)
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
	if a == nil || reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	alike := func(x, y *ast.Ident) bool { return p.TypesInfo.ObjectOf(x) == p.TypesInfo.ObjectOf(y) }
	if !slices.EqualFunc(p.Idents(a), p.Idents(b), alike) {
		return false
	}
	// ExprString leaves out the bodies of literals.
	return types.ExprString(a) == types.ExprString(b) && !Has[*ast.CompositeLit](a) && !Has[*ast.FuncLit](a)
}

// VisibleAt reports whether every name in e means the same just before at.
func (p *Package) VisibleAt(e ast.Expr, at ast.Node) bool {
	return !Any(e, func(id *ast.Ident) bool {
		return p.Whole(id) == id && p.Lookup(at.Pos(), id.Name) != p.TypesInfo.ObjectOf(id)
	})
}

// SizeVaries reports whether a type parameter decides the size of t.
func SizeVaries(t types.Type) bool { return anyPart(t, func(types.Type) bool { return false }) }

// SizeOf returns the size of t in bytes, or a word's if that varies.
func (p *Package) SizeOf(t types.Type) int64 {
	if SizeVaries(t) {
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
	return len(call.Args) == 1 || p.HasValue(call.Args[1], "0")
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

// TypeOf returns the type of e, or nil.
func (p *Package) TypeOf(e ast.Expr) types.Type { return p.TypesInfo.TypeOf(e) }

// IsNil reports whether e is the predeclared nil.
func (p *Package) IsNil(e ast.Expr) bool { return p.TypesInfo.Types[e].IsNil() }

// IsAddress reports whether n is &x.
func IsAddress(n ast.Node) bool {
	address, ok := n.(*ast.UnaryExpr)
	return ok && address.Op == token.AND
}

// Pointee returns x for &x, and any other expression as it is.
func Pointee(e ast.Expr) ast.Expr {
	if e = ast.Unparen(e); IsAddress(e) {
		return ast.Unparen(e.(*ast.UnaryExpr).X)
	}
	return e
}

// User returns the call that takes a variable as its receiver, as an argument or by its address, as Call does.
func (p *Package) User(id *ast.Ident) (*ast.CallExpr, string) {
	use := p.Parent(id)
	if Is[*ast.SelectorExpr](use) || Is[*ast.UnaryExpr](use) {
		use = p.Parent(use)
	}
	return p.Call(use)
}

// HasCall reports whether n holds a call of a function, which is named as Call does.
func (p *Package) HasCall(n ast.Node, name string) bool {
	return Any(n, func(call *ast.CallExpr) bool { return p.Called(call) == name })
}

// HasName reports whether a name is written in n, whatever it means there.
func (p *Package) HasName(n ast.Node, name string) bool { return len(p.Named(name, n)) > 0 }

// Signature returns the type of a function declaration or literal.
func (p *Package) Signature(fn ast.Node) *types.Signature {
	if decl, ok := fn.(*ast.FuncDecl); ok {
		return p.TypeOf(decl.Name).(*types.Signature)
	}
	return p.TypeOf(fn.(*ast.FuncLit)).(*types.Signature)
}

// Any reports whether n holds a node of type T for which ok is true.
func Any[T ast.Node](n ast.Node, ok func(T) bool) bool {
	for t := range Inside[T](n) {
		if ok(t) {
			return true
		}
	}
	return false
}

// Called returns the name of the function that n calls, as Call gives it.
func (p *Package) Called(n ast.Node) string {
	_, name := p.Call(n)
	return name
}

// KnownString is StringValue, also for a variable that only ever holds one constant.
func (p *Package) KnownString(e ast.Expr) (string, bool) { return p.StringValue(p.Source(e)) }

// KnownInt is KnownString for integers.
func (p *Package) KnownInt(e ast.Expr) (int64, bool) { return p.IntValue(p.Source(e)) }

// InFuncs yields the nodes of type T in the functions of the package, leaving out its tests.
func InFuncs[T ast.Node](p *Package) iter.Seq[T] {
	return func(yield func(T) bool) {
		var kind T
		more := true
		p.Tree.Inspect([]ast.Node{(*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)}, func(fn inspector.Cursor) bool {
			if !p.InTest(fn.Node()) {
				for c := range fn.Preorder(kind) {
					more = more && yield(c.Node().(T))
				}
			}
			return false // the literals inside have been covered
		})
	}
}

// InTest reports whether n is in a test file.
func (p *Package) InTest(n ast.Node) bool {
	return strings.HasSuffix(p.Fset.File(n.Pos()).Name(), "_test.go")
}

// PassedAs returns the TypeName of the parameter that e is given to, or "".
func (p *Package) PassedAs(e ast.Expr) string {
	call, _ := p.Call(p.Parent(e))
	if call == nil {
		return ""
	}
	sig, ok := p.Under(call.Fun).(*types.Signature)
	i := slices.Index(call.Args, e)
	if !ok || i < 0 || i >= sig.Params().Len() {
		return ""
	}
	return TypeName(sig.Params().At(i).Type())
}

// AnyIn is Any, and Cached, for a question that many matches ask of the same loop or function.
func AnyIn[T ast.Node](p *Package, question string, n ast.Node, ok func(T) bool) bool {
	return Cached(p, question, n, func() bool { return Any(n, ok) })
}

// Callee returns the function or method that call names, or nil.
func (p *Package) Callee(call *ast.CallExpr) *types.Func {
	if fn, ok := typeutil.Callee(p.TypesInfo, call).(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// Builtin returns the name of the built-in function that call names, or "".
func (p *Package) Builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(p.TypesInfo, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// Operand returns the ith argument of a call, or the Receiver of a method.
func Operand(call *ast.CallExpr, i int) ast.Expr {
	if i != Receiver {
		return call.Args[i]
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		return sel.X
	}
	return nil
}

// Receiver is the position of a method's receiver among its arguments.
const Receiver = -1
