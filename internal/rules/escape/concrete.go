package escape

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// mostImplementations keeps a helper short.
const mostImplementations = 3

// callConcretely sends each call through a helper that knows the usual types behind the interface:
//
//	w.Write(b[:])   =>   writeDirect(w, b[:])
//
// Any other type gets a copy of the memory, and so costs what it did.
func (x *local) callConcretely() *rule.Draft {
	const largestOnStack = 1 << 10
	first := x.loans[0]
	if worst(x.loans) == kept || x.SizeOf(x.typ) > largestOnStack || analysis.HoldsLock(x.typ) {
		return nil
	}
	d := x.Draft(first.address, "call the concrete type behind the interface, so that the memory can stay on the stack; other types get a copy")
	d.GrowsFrame(first.address, x.SizeOf(x.typ))
	loans := x.throughCallees(d, x.loans, 0)
	for _, l := range loans {
		if l.call == nil || !x.redirect(d, l) {
			return nil
		}
	}
	repeats := x.v != nil && x.OutermostLoop(first.address, x.v.Pos()) != nil && !analysis.DeclaredIn(x.v, x.Loop(first.address))
	if len(x.loans) > 1 || len(loans) > 1 || repeats {
		d.Review("any other type behind the interface now costs an allocation at each call; check that there is none that matters")
	}
	return d
}

// throughCallees replaces each loan to one of the package's functions by the loans that this makes.
func (x *local) throughCallees(d *rule.Draft, loans []loan, depth int) (last []loan) {
	for _, l := range loans {
		home, param := l.parameter()
		if home == nil || home.Package != x.Package || depth == deepest {
			last = append(last, l)
			continue
		}
		inner, fn := loansOf(x.Pass, param, true), x.Callee(l.call)
		repeats := slices.ContainsFunc(inner, func(l loan) bool { return x.Loop(l.id) != nil })
		if repeats || len(x.Uses(fn)) > 1 || x.MentionedElsewhere(fn) {
			d.Review("%s now copies the bytes for any other type behind its interface; check that none of its callers passes many", fn.Name())
		}
		if worst(inner) == unseen {
			d.Review("any other type behind the interface in %s now gets a copy; check that none keeps it to look at later", fn.Name())
		}
		last = append(last, x.throughCallees(d, inner, depth+1)...)
	}
	return last
}

// redirect reports whether a loan's call has a helper.
func (x *local) redirect(d *rule.Draft, l loan) bool {
	fn := x.Callee(l.call)
	isStream := l.movesBytes() && !strings.HasSuffix(fn.Name(), "At")
	if fn == nil || l.i == analysis.Receiver {
		return false
	}
	if !isStream && !isInterfaceCall(x.Pass, l.call) {
		return false
	}
	d.Move(l.call)
	h := helper{loan: l, d: d, fn: fn, target: analysis.Operand(l.call, analysis.Receiver)}
	if analysis.Name(fn) == "io.ReadFull" {
		h.target = l.call.Args[0]
	}
	if h.target == nil || x.TypesInfo.Types[h.target].IsType() || analysis.Is[*types.TypeParam](types.Unalias(x.TypeOf(h.target))) {
		return false
	}
	name, source := "", ""
	if isStream {
		array, _ := x.typ.Underlying().(*types.Array)
		cut, _ := l.address.(*ast.SliceExpr)
		isWhole := cut == nil || cut.Low == nil && cut.High == nil
		isOneByte := array != nil && array.Len() == 1
		name, source = h.forStream(isOneByte && isWhole && x.isOwn(l))
	} else {
		name, source = h.forMethod()
	}
	if source == "" {
		return false
	}
	if l.fate == unseen && x.isUsedAfter(l) {
		d.Review("any other type behind %s now gets a copy; check that none keeps it to look at later", x.Text(h.target))
	}
	name = d.Helper(name, source)
	if analysis.Name(fn) == "io.ReadFull" {
		d.ReplaceOnce(l.call.Fun, name)
		return true
	}
	d.ReplaceOnce(analysis.Span{From: l.call.Pos(), To: l.call.Pos()}, name+"(")
	d.ReplaceOnce(analysis.Span{From: h.target.End(), To: l.call.Lparen + 1}, ", ")
	return true
}

// isOwn reports whether a loan is of the memory as it was declared, and not of a parameter or of the result of a call.
func (x *local) isOwn(l loan) bool {
	if cut, ok := l.address.(*ast.SliceExpr); ok {
		return x.v != nil && x.Var(cut.X) == x.v
	}
	if x.v == nil {
		return analysis.Is[*ast.CompositeLit](l.address)
	}
	return x.Var(l.address) == x.v
}

func (x *local) isUsedAfter(l loan) bool {
	if x.v == nil {
		return false
	}
	uses := x.Uses(x.v)
	return uses[len(uses)-1].Pos() > l.call.End() || x.OutermostLoop(l.call, x.v.Pos()) != nil
}

// A helper is the function that stands for one call through an interface.
type helper struct {
	loan
	d      *rule.Draft
	fn     *types.Func
	target ast.Expr // the interface
}

// implementations lists the types that the package names, and whose method drops the address.
func (h helper) implementations(method string, i int) (found []types.Type) {
	iface, ok := h.Under(h.target).(*types.Interface)
	if !ok {
		return nil
	}
	for _, named := range h.NamedTypes() {
		var t types.Type = types.NewPointer(named)
		if types.Implements(named, iface) && !h.takesAddressOf(named) {
			t = named
		}
		obj, path, _ := types.LookupFieldOrMethod(t, false, h.Pkg, method)
		fn, isMethod := obj.(*types.Func)
		isDeclared := isMethod && len(path) == 1
		if isDeclared && types.Implements(t, iface) && onlyBorrows(h.Pass, fn, i, stays) {
			found = append(found, t)
		}
	}
	return found[:min(len(found), mostImplementations)]
}

// takesAddressOf reports whether the package has pointers to a type.
func (h helper) takesAddressOf(named *types.Named) bool {
	return slices.ContainsFunc(h.OfType(named.Obj()), func(e ast.Expr) bool { return analysis.Is[*types.Pointer](h.Under(e)) })
}

// forMethod returns a helper for any method of an interface, or two empty strings.
func (h helper) forMethod() (name, source string) {
	sig := h.fn.Signature()
	known := h.implementations(h.fn.Name(), h.i)
	if len(known) == 0 || sig.Variadic() || len(h.call.Args) != sig.Params().Len() {
		return "", ""
	}
	defer h.d.Move(h.d.Move(h.Top(h.call)))
	var params, args, results []string
	for i := range sig.Params().Len() {
		args = append(args, parameterName(sig.Params().At(i), i))
		params = append(params, args[i]+" "+h.d.Type(h.TypeOf(h.call.Fun).(*types.Signature).Params().At(i).Type()))
	}
	for result := range h.TypeOf(h.call.Fun).(*types.Signature).Results().Variables() {
		results = append(results, h.d.Type(result.Type()))
	}
	call := func(args []string) string {
		text := "to." + h.fn.Name() + "(" + strings.Join(args, ", ") + ")"
		if len(results) == 0 {
			return text + "\nreturn"
		}
		return "return " + text
	}
	var cases strings.Builder
	for _, t := range known {
		fmt.Fprintf(&cases, "case %s:\n%s\n", h.d.Type(t), call(args))
	}
	arg, copied := args[h.i], slices.Clone(args)
	copying := fmt.Sprintf("onHeap := *%s\ndefer func() { *%[1]s = onHeap }()", arg)
	copied[h.i] = "&onHeap"
	if typ := sig.Params().At(h.i).Type(); analysis.Is[*types.Slice](typ.Underlying()) {
		copying = fmt.Sprintf("onHeap := @.append(%s{}, %s...)\ndefer @.copy(%[2]s, onHeap)", h.d.Type(typ), arg)
		copied[h.i] = "onHeap"
		if analysis.Shares(sig.Results()) && slices.ContainsFunc(slices.Collect(sig.Results().Variables()), func(v *types.Var) bool { return types.Identical(v.Type(), typ) }) {
			return "", "" // it may append to the slice, and return that
		}
	}
	source = fmt.Sprintf("// NAME is to.%s, but lets %s stay on its caller's stack where the type of to is known.\nfunc NAME(to %s, %s) (%s) {\nswitch to := to.(type) {\n%s}\n%s\n%s\n}",
		h.fn.Name(), arg, h.d.Type(h.TypeOf(h.target)), strings.Join(params, ", "), strings.Join(results, ", "), cases.String(), copying, strings.TrimSuffix(call(copied), "\nreturn"))
	return h.nameFor(rule.Lower(h.fn.Name())+"Direct", source), source
}

func parameterName(param *types.Var, i int) string {
	if name := param.Name(); !slices.Contains([]string{"", "_", "to", "onHeap", "append", "copy"}, name) {
		return name
	}
	return fmt.Sprint("arg", i+1)
}

// nameFor numbers a name that already stands for another helper.
func (h helper) nameFor(wanted, source string) string {
	sources := analysis.Cached(h.Package, "helpers for interfaces", nil, func() map[string]string { return map[string]string{} })
	name := wanted
	for n := 2; sources[name] != "" && sources[name] != source; n++ {
		name = fmt.Sprint(wanted, n)
	}
	sources[name] = source
	return name
}
