package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// receiver is the position of a method's receiver among its arguments.
const receiver = -1

// Callee returns the function or method that call names, or nil.
func (p *Package) Callee(call *ast.CallExpr) *types.Func {
	if fn, ok := typeutil.Callee(p.info, call).(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// Builtin returns the name of the built-in function that call names, or "".
func (p *Package) Builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(p.info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

func (p *Package) standardCall(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	fn := p.Callee(call)
	return fn != nil && p.Decl(fn) == nil
}

func (t *tracker) method(sel *ast.SelectorExpr) {
	if call := t.CallOf(sel.Sel); call != nil {
		t.pass(call, receiver)
	} else {
		t.fate |= Lost
	}
}

// call follows e, which is the function of a call or one of its arguments.
func (t *tracker) call(call *ast.CallExpr, e ast.Expr) {
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == e })
	_, spawned := t.parents[call].(*ast.GoStmt)
	switch {
	case i < 0 && spawned:
		t.fate |= Kept
	case i < 0:
	case t.info.Types[call.Fun].IsType() && is[*types.Basic](t.info.TypeOf(call)) && Shares(t.info.TypeOf(call)):
		t.fate |= Changed | Kept // past unsafe.Pointer, even a string may refer to it
	case t.info.Types[call.Fun].IsType():
		t.value(call)
	case t.Builtin(call) != "":
		t.builtin(call, i)
	case is[*types.Tuple](t.info.TypeOf(e)) && !t.standardCall(call):
		t.fate |= Lost
	default:
		t.pass(call, i)
	}
}

func (t *tracker) builtin(call *ast.CallExpr, i int) {
	switch name := t.Builtin(call); {
	case name == "len" || name == "cap":
	case name == "append" && i == 0:
		t.fate |= Changed
		t.value(call)
	case i == 0 && (name == "copy" || name == "clear" || name == "delete"):
		t.fate |= Changed
	case name == "copy" || name == "append" && call.Ellipsis.IsValid():
		if s, ok := t.info.TypeOf(call.Args[i]).Underlying().(*types.Slice); !ok || Shares(s.Elem()) {
			t.fate |= Kept
		}
	default:
		t.fate |= Kept
	}
}

// pass follows the memory into a call, as its ith argument or its receiver.
func (t *tracker) pass(call *ast.CallExpr, i int) {
	fate := t.fateInCall(call, i)
	if _, spawned := t.parents[call].(*ast.GoStmt); spawned {
		fate |= Kept
	}
	t.fate |= fate &^ Returned
	if fate&Returned != 0 && !(IsError(t.info.TypeOf(call)) && t.standardCall(call)) {
		t.value(call)
	}
}

func (t *tracker) fateInCall(call *ast.CallExpr, i int) Fate {
	fn := t.Callee(call)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if s := t.info.Selections[sel]; s != nil && s.Kind() == types.MethodExpr {
			return Lost
		}
	}
	if lit, ok := t.Source(call.Fun).(*ast.FuncLit); ok {
		return t.fateInBody(lit, t.info.TypeOf(lit).(*types.Signature), i)
	}
	if decl := t.Decl(fn); decl != nil {
		return t.fateInBody(decl, fn.Signature(), i)
	}
	if fn == nil {
		return Lost
	}
	return t.fateInLibrary(fn, call, i)
}

// fateInBody says what one of the package's functions does with an argument.
func (t *tracker) fateInBody(fn ast.Node, sig *types.Signature, i int) Fate {
	param := sig.Recv()
	if i != receiver {
		param = sig.Params().At(min(i, sig.Params().Len()-1))
	}
	if fn == t.home && t.seen[param] {
		return Returned // a function that calls itself does nothing new
	}
	if fate, known := t.params[param]; known {
		return fate
	}
	t.params[param] = Lost
	inner := t.track(fn)
	inner.variable(param, false)
	t.params[param] = inner.fate
	return inner.fate
}

// fateInLibrary says what a function without a body here does with an argument.
func (p *Package) fateInLibrary(fn *types.Func, call *ast.CallExpr, i int) Fate {
	operand := Operand(call, i)
	if p.relaysToBreaker(fn, operand) {
		fate, _ := standardFate(fn, i)
		return fate | Lost
	}
	if i == receiver {
		// The memory is in the receiver, so its methods are the library's unless
		// it is one of ours behind an interface.
		if fate, ok := standardFate(fn, i); ok && (!isInterfaceMethod(fn) || p.libraryValue(operand)) {
			return fate
		}
		return Lost
	}
	if fate, ok := ioContract(fn); ok {
		if recv := Operand(call, receiver); !p.Inert(recv) {
			fate |= Lent
			if isInterfaceMethod(fn) && p.BreaksContract(fn.Name()) {
				fate |= Lost
			}
		}
		return fate
	}
	fate, ok := standardFate(fn, i)
	if !ok {
		return Lost
	}
	if name := Name(fn); (name == "slices.Clone" || name == "maps.Clone") && !sharesInside(p.info.TypeOf(operand)) {
		return 0
	}
	if p.hasOwnMethods(fn, operand, i) {
		fate |= Lost
	}
	for j, arg := range call.Args {
		// A callback may be given the elements or a part of the slice, and keep or change them.
		callback, ok := p.info.TypeOf(arg).Underlying().(*types.Signature)
		if j != i && ok && (sharesInside(p.info.TypeOf(operand)) || Shares(callback.Params())) {
			fate |= Lost
		}
	}
	return fate
}

// Operand returns the ith argument of a call, or for -1 the receiver of a method.
func Operand(call *ast.CallExpr, i int) ast.Expr {
	if i != receiver {
		return call.Args[i]
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		return sel.X
	}
	return nil
}

// libraryValue reports whether e was made by a constructor of the standard library.
func (p *Package) libraryValue(e ast.Expr) bool {
	call, ok := p.Source(e).(*ast.CallExpr)
	return ok && p.Callee(call) != nil && standardOf(p.Callee(call).Pkg()).computes
}

// hasOwnMethods reports whether fn takes arg as an interface through which it
// could call code outside the standard library.
func (p *Package) hasOwnMethods(fn *types.Func, arg ast.Expr, i int) bool {
	if !takesInterface(fn, i) {
		return false
	}
	return !p.libraryValue(arg) && !plain(p.info.TypeOf(arg), func(standard) bool { return true })
}

func takesInterface(fn *types.Func, i int) bool {
	params := fn.Signature().Params()
	typ := params.At(min(i, params.Len()-1)).Type()
	if fn.Signature().Variadic() && i >= params.Len()-1 {
		typ = typ.(*types.Slice).Elem()
	}
	_, generic := typ.(*types.TypeParam)
	return !generic && types.IsInterface(typ)
}

func isInterfaceMethod(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type())
}

// sharesInside reports whether the elements of a slice or map share memory.
func sharesInside(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return Shares(u.Elem())
	case *types.Map:
		return Shares(u.Key()) || Shares(u.Elem())
	}
	return true
}

// ioContract gives the fate of the bytes that a method of io.Reader, io.Writer
// or their kin is handed.
func ioContract(fn *types.Func) (Fate, bool) {
	sig := fn.Signature()
	if sig.Recv() == nil || sig.Params().Len() == 0 || sig.Results().Len() != 2 || !IsError(sig.Results().At(1).Type()) ||
		!types.Identical(sig.Params().At(0).Type(), types.NewSlice(types.Typ[types.Byte])) {
		return 0, false
	}
	switch fn.Name() {
	case "Read", "ReadAt":
		return Changed, true
	case "Write", "WriteAt":
		return 0, true
	}
	return 0, false
}
