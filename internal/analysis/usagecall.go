package analysis

import (
	"go/ast"
	"go/types"
	"slices"
)

func (p *Package) standardCall(e ast.Expr) bool {
	call, _ := p.Call(e)
	return call != nil && p.Callee(call) != nil && p.IsStandard(p.Callee(call).Pkg())
}

func (t *tracker) method(sel *ast.SelectorExpr) {
	if call := t.CallOf(sel.Sel); call != nil {
		t.pass(call, Receiver)
	} else {
		t.usage |= OutOfSight
	}
}

// call follows e, which is the function of a call or one of its arguments.
func (t *tracker) call(call *ast.CallExpr, e ast.Expr) {
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == e })
	_, spawned := t.parent(call).(*ast.GoStmt)
	switch {
	case i < 0 && spawned:
		t.usage |= Kept
	case i < 0:
	case t.TypesInfo.Types[call.Fun].IsType() && isA[*types.Basic](t.TypeOf(call)) && Shares(t.TypeOf(call)):
		t.usage |= Changed | Kept // past unsafe.Pointer, even a string may refer to it
	case t.TypesInfo.Types[call.Fun].IsType():
		t.value(call)
	case t.Builtin(call) != "":
		t.builtin(call, i)
	case isA[*types.Tuple](t.TypeOf(e)) && !t.standardCall(call):
		t.usage |= OutOfSight
	default:
		t.pass(call, i)
	}
}

func (t *tracker) builtin(call *ast.CallExpr, i int) {
	switch name := t.Builtin(call); {
	case name == "len" || name == "cap":
	case name == "append" && i == 0:
		t.usage |= Changed
		t.value(call)
	case i == 0 && slices.Contains([]string{"copy", "clear", "delete"}, name):
		t.usage |= Changed
	case name == "copy" || name == "append" && call.Ellipsis.IsValid():
		if s, ok := t.TypeOf(call.Args[i]).Underlying().(*types.Slice); !ok || Shares(s.Elem()) {
			t.usage |= Kept
		}
	default:
		t.usage |= Kept
	}
}

// pass follows the memory into a call, as its ith argument or its receiver.
func (t *tracker) pass(call *ast.CallExpr, i int) {
	usage := t.usageInCall(call, i)
	if _, spawned := t.parent(call).(*ast.GoStmt); spawned {
		usage |= Kept
	}
	t.usage |= usage &^ Returned
	if usage&Returned != 0 && !(IsError(t.TypeOf(call)) && t.standardCall(call)) {
		t.value(call)
	}
}

func (t *tracker) usageInCall(call *ast.CallExpr, i int) Usage {
	fn := t.Callee(call)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if s := t.TypesInfo.Selections[sel]; s != nil && s.Kind() == types.MethodExpr {
			return OutOfSight
		}
	}
	if lit, ok := t.Source(call.Fun).(*ast.FuncLit); ok {
		return t.usageInBody(lit, t.TypeOf(lit).(*types.Signature), i)
	}
	if decl := t.Decl(fn); decl != nil {
		return t.usageInBody(decl, fn.Signature(), i)
	}
	if fn == nil {
		return OutOfSight
	}
	if s := t.imported(fn); s != nil && s.Operands != nil {
		return operandUsage(s.Operands, i)
	}
	return t.usageInLibrary(fn, call, i)
}

// usageInBody says what one of the package's functions does with an argument.
func (t *tracker) usageInBody(fn ast.Node, sig *types.Signature, i int) Usage {
	param := sig.Recv()
	if i != Receiver {
		param = sig.Params().At(min(i, sig.Params().Len()-1))
	}
	if fn == t.home && t.seen[param] {
		return Returned // a function that calls itself does nothing new
	}
	if usage, known := t.params[param]; known {
		return usage
	}
	t.params[param] = OutOfSight
	inner := t.track(fn)
	inner.variable(param, false)
	t.params[param] = inner.usage
	return inner.usage
}

// usageInLibrary says what a function without a body here does with an argument.
func (p *Package) usageInLibrary(fn *types.Func, call *ast.CallExpr, i int) Usage {
	operand := Operand(call, i)
	if p.relaysToBreaker(fn, operand) {
		usage, _ := Standard(fn).Usage(i)
		return usage | OutOfSight
	}
	if i == Receiver {
		// The memory is in the receiver, so its methods are the library's unless
		// it is one of ours behind an interface.
		if usage, ok := Standard(fn).Usage(i); ok && (!isInterfaceMethod(fn) || p.libraryValue(operand)) {
			return usage
		}
		return OutOfSight
	}
	if usage, ok := ioContract(fn); ok {
		if recv := Operand(call, Receiver); !p.Inert(recv) {
			usage |= PassedToIO
			if isInterfaceMethod(fn) && p.BreaksContract(fn.Name()) {
				usage |= OutOfSight
			}
		}
		return usage
	}
	usage, ok := Standard(fn).Usage(i)
	if !ok {
		return OutOfSight
	}
	if name := Name(fn); (name == "slices.Clone" || name == "maps.Clone") && !sharesInside(p.TypeOf(operand)) {
		return 0
	}
	if p.hasOwnMethods(fn, operand, i) {
		usage |= OutOfSight
	}
	for j, arg := range call.Args {
		// A callback may be given the elements or a part of the slice, and keep or change them.
		callback, ok := p.TypeOf(arg).Underlying().(*types.Signature)
		if j == i || !ok {
			continue
		}
		if sharesInside(p.TypeOf(operand)) || Shares(callback.Params()) {
			usage |= OutOfSight
		}
	}
	return usage
}

// libraryValue reports whether e was made by a constructor of the standard library.
func (p *Package) libraryValue(e ast.Expr) bool {
	call, ok := p.Source(e).(*ast.CallExpr)
	return ok && p.Callee(call) != nil && packageOf(p.Callee(call)).Is(Computes)
}

// hasOwnMethods reports whether fn takes arg as an interface through which it
// could call code outside the standard library.
func (p *Package) hasOwnMethods(fn *types.Func, arg ast.Expr, i int) bool {
	if !takesInterface(fn, i) {
		return false
	}
	return !p.libraryValue(arg) && !plain(p.TypeOf(arg), 0)
}

func takesInterface(fn *types.Func, i int) bool {
	params := fn.Signature().Params()
	typ := params.At(min(i, params.Len()-1)).Type()
	if fn.Signature().Variadic() && i >= params.Len()-1 {
		typ = typ.(*types.Slice).Elem()
	}
	_, generic := typ.(*types.TypeParam)
	return !generic && types.IsInterface(typ) && Name(fn) != "reflect.TypeOf" // which calls no method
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

// ioContract gives the usage of the bytes that a method of io.Reader, io.Writer
// or their kin is handed.
func ioContract(fn *types.Func) (Usage, bool) {
	if !MovesBytes(fn) {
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

// MovesBytes reports whether fn is a method that takes a []byte first, and returns a count and an error.
func MovesBytes(fn *types.Func) bool {
	params, results := fn.Signature().Params(), fn.Signature().Results()
	if fn.Signature().Recv() == nil || params.Len() == 0 || results.Len() != 2 {
		return false
	}
	takesBytes := types.Identical(params.At(0).Type(), types.NewSlice(types.Typ[types.Byte]))
	return takesBytes && results.At(0).Type() == types.Typ[types.Int] && IsError(results.At(1).Type())
}
