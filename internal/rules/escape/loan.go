package escape

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A fate is what becomes of an address. Unlike an analysis.Usage, it says nothing of what the memory there refers to.
type fate int

const (
	stays  fate = iota // the compiler can see that it is dropped
	lent               // it is dropped when the call returns, but the compiler cannot see that
	unseen             // it goes to code that may keep it
	kept
)

// A loan is one mention that hands out the address of some memory.
type loan struct {
	*rule.Pass
	id *ast.Ident
	// address is the pointer or the slice, or the receiver of which a method takes the address.
	address ast.Expr
	// call takes it as its ith operand. It is nil where the address is stored or returned.
	call *ast.CallExpr
	i    int
	fate fate
}

// loansOf lists the mentions of v that put memory on the heap: v itself or, if it is a pointer, what it points to.
func loansOf(p *rule.Pass, v *types.Var, isPointer bool) (loans []loan) {
	for _, id := range p.Uses(v) {
		l := loan{Pass: p, id: id}
		switch {
		case p.Func(id) != p.Func(p.Def(v)), isPointer && p.Sets(id):
			l.address, l.fate = id, kept // a closure, or a pointer that is out of sight from here on
		case isPointer:
			l.followPointer(id)
		default:
			l.followPlace(id)
		}
		if l.fate != stays {
			loans = append(loans, l)
		}
	}
	return loans
}

// followPlace goes outwards from an expression that is a part of the memory.
func (l *loan) followPlace(e ast.Expr) {
	isArray := analysis.Is[*types.Array](l.Under(e))
	switch outer := l.Parent(e).(type) {
	case *ast.UnaryExpr:
		if analysis.IsAddress(outer) {
			l.followPointer(outer)
		}
	case *ast.SliceExpr:
		if isArray && ast.Unparen(outer.X) == e {
			l.followPointer(outer)
		}
	case *ast.IndexExpr:
		if isArray && ast.Unparen(outer.X) == e {
			l.followPlace(outer)
		}
	case *ast.SelectorExpr:
		if !analysis.Is[*types.Pointer](l.Under(e)) {
			l.followSelection(outer, e)
		}
	}
}

// followPointer goes outwards from a pointer to the memory, or a slice of it.
func (l *loan) followPointer(e ast.Expr) {
	switch outer := l.Parent(e).(type) {
	case *ast.StarExpr:
		l.followPlace(outer)
	case *ast.IndexExpr:
		if ast.Unparen(outer.X) == e {
			l.followPlace(outer)
		} else {
			l.address, l.fate = e, kept // as a key
		}
	case *ast.SliceExpr:
		l.followPointer(outer)
	case *ast.SelectorExpr:
		l.followSelection(outer, e)
	case *ast.RangeStmt:
	case *ast.BinaryExpr:
		if !l.IsNil(outer.X) && !l.IsNil(outer.Y) {
			l.address, l.fate = e, kept // a copy would compare differently
		}
	case *ast.CallExpr:
		l.pass(outer, slices.IndexFunc(outer.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == e }), e)
	default:
		l.address, l.fate = e, kept
	}
}

func (l *loan) followSelection(sel *ast.SelectorExpr, e ast.Expr) {
	method, isMethod := l.TypesInfo.Uses[sel.Sel].(*types.Func)
	switch call := l.CallOf(sel.Sel); {
	case !isMethod:
		l.followPlace(sel)
	case !analysis.Is[*types.Pointer](method.Signature().Recv().Type()): // it gets a copy
	case call == nil:
		l.address, l.fate = e, kept
	default:
		l.pass(call, analysis.Receiver, e)
	}
}

// pass follows the address into a call.
func (l *loan) pass(call *ast.CallExpr, i int, e ast.Expr) {
	l.address, l.call, l.i = e, call, i
	runsLater := analysis.Is[*ast.GoStmt](l.Parent(call)) || analysis.Is[*ast.DeferStmt](l.Parent(call))
	switch name := l.Builtin(call); {
	case runsLater:
		l.call, l.fate = nil, kept
	case l.Converted(call) != nil && l.IsBasic(call, types.IsString):
	case name == "append" && i == 0, l.Converted(call) != nil:
		l.followPointer(call)
	case name == "append" && !call.Ellipsis.IsValid(), name == "panic":
		l.call, l.fate = nil, kept
	case name == "":
		l.fate = l.fateInCall()
	}
}

func (l *loan) fateInCall() fate {
	if home, param := l.parameter(); param != nil {
		if l.CalledDecl(l.call) == l.Func(l.call) && l.Var(l.address) == param {
			return stays // a function that hands itself the same address does nothing new
		}
		return fateOfParameter(home, param)
	}
	fn := l.Callee(l.call)
	if fn == nil {
		return unseen
	}
	if l.prints() {
		return lent
	}
	usage, known := analysis.Standard(fn).Usage(l.i)
	switch {
	case l.movesBytes():
		return l.fateInStream(fn)
	case isInterfaceCall(l.Pass, l.call) && !known:
		return l.fateInImplementations(fn)
	case !known || usage&(analysis.Kept|analysis.OutOfSight) != 0:
		return unseen
	case usage&analysis.Returned != 0 && analysis.Shares(l.TypeOf(l.call)) && !analysis.Is[*ast.ExprStmt](l.Parent(l.call)):
		// The result may be the same memory. Where it goes on to matters more than the call.
		inner := loan{Pass: l.Pass}
		if inner.followPointer(l.call); inner.fate != stays {
			*l = loan{l.Pass, l.id, inner.address, inner.call, inner.i, inner.fate}
			return inner.fate
		}
	}
	if isInterfaceCall(l.Pass, l.call) || usage&analysis.PassedToIO != 0 {
		return lent
	}
	if l.i != analysis.Receiver && types.IsInterface(parameterOf(fn, l.i).Type()) {
		if l.UsageOf(l.address)&analysis.OutOfSight != 0 {
			return unseen // it has methods of its own
		}
		return lent
	}
	return stays
}

func parameterOf(fn *types.Func, i int) *types.Var {
	if i == analysis.Receiver {
		return fn.Signature().Recv()
	}
	params := fn.Signature().Params()
	return params.At(min(i, params.Len()-1))
}

// parameter returns the pointer or slice that takes the address, if the call is of one of the module's functions.
func (l *loan) parameter() (*rule.Pass, *types.Var) {
	home, decl := l.HomeOfCall(l.call)
	if decl == nil {
		return nil, nil
	}
	fn := l.Callee(l.call)
	sel, _ := ast.Unparen(l.call.Fun).(*ast.SelectorExpr)
	if method := l.TypesInfo.Selections[sel]; method != nil && (method.Kind() != types.MethodVal || len(method.Index()) > 1) {
		return nil, nil // the operands are not the parameters as they stand
	}
	param := parameterOf(fn, l.i)
	isVariadic := fn.Signature().Variadic() && l.i >= fn.Signature().Params().Len()-1
	if isVariadic || !isPointerOrSlice(param.Type()) {
		return nil, nil
	}
	return home, param
}

func isPointerOrSlice(t types.Type) bool {
	return analysis.Is[*types.Pointer](t.Underlying()) || analysis.Is[*types.Slice](t.Underlying())
}

// fateOfParameter returns the worst of its loans.
func fateOfParameter(p *rule.Pass, param *types.Var) fate {
	known := analysis.Cached(p.Package, "fate of an address", param, func() *fate { return new(worst(loansOf(p, param, true))) })
	if known == nil {
		return kept // several functions hand it round, and what the first does is not known yet
	}
	return *known
}

func worst(loans []loan) (f fate) {
	for _, l := range loans {
		f = max(f, l.fate)
	}
	return f
}

// prints reports whether the call only formats what the address leads to, and not the address itself.
func (l *loan) prints() bool {
	name := l.Called(l.call)
	if !strings.HasPrefix(name, "fmt.") && !strings.HasPrefix(name, "log.") || strings.Contains(strings.ToLower(name), "scan") {
		return false
	}
	printsAddress := slices.ContainsFunc(l.call.Args, func(arg ast.Expr) bool {
		format, _ := l.StringValue(arg)
		wraps := strings.Contains(format, "%w") && analysis.HasMethod(l.TypeOf(l.address), "Error")
		return strings.Contains(format, "%p") || strings.Contains(format, "%#") || wraps
	})
	if pointer, ok := l.Under(l.address).(*types.Pointer); ok && analysis.Is[*types.Basic](pointer.Elem().Underlying()) {
		return false
	}
	return !printsAddress && l.i >= l.Callee(l.call).Signature().Params().Len()-1
}

// movesBytes reports whether the call is a Read or a Write, which may not keep the bytes.
func (l *loan) movesBytes() bool {
	fn := l.Callee(l.call)
	isStream := fn != nil && analysis.MovesBytes(fn) && slices.Contains([]string{"Read", "Write", "ReadAt", "WriteAt"}, fn.Name())
	isReadFull := l.Called(l.call) == "io.ReadFull" && l.i == 1
	return isStream && l.i == 0 || isReadFull
}

func (l *loan) fateInStream(fn *types.Func) fate {
	method := strings.TrimSuffix(fn.Name(), "Full")
	switch receiver, _, _ := strings.Cut(analysis.Name(fn), "."+method); receiver {
	case "bytes.Buffer", "bytes.Reader", "strings.Builder", "strings.Reader", "os.File":
		return stays
	}
	if l.BreaksContract(method) {
		return unseen
	}
	return lent
}

func isInterfaceCall(p *rule.Pass, call *ast.CallExpr) bool {
	fn := p.Callee(call)
	return fn != nil && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

// fateInImplementations is for a method that only this package can implement.
func (l *loan) fateInImplementations(method *types.Func) fate {
	if method.Exported() || method.Pkg() != l.Pkg || l.InOtherBuilds(method) {
		return unseen
	}
	for _, fn := range l.Methods(method.Name()) {
		isConcrete := !types.IsInterface(fn.Signature().Recv().Type())
		if isConcrete && l.i < fn.Signature().Params().Len() && !onlyBorrows(l.Pass, fn, l.i, lent) {
			return unseen
		}
	}
	return lent
}

// onlyBorrows reports whether the address in the ith argument of one of the module's functions has no worse a fate than the given one.
func onlyBorrows(p *rule.Pass, fn *types.Func, i int, most fate) bool {
	home, param := p.Home(fn), parameterOf(fn, i)
	if home == nil || home.Decl(fn) == nil || !isPointerOrSlice(param.Type()) {
		return false
	}
	return fateOfParameter(home, param) <= most
}
