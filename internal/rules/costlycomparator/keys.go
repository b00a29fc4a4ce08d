package costlycomparator

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// mostDepth is how many calls below the comparison a key may be worked out.
const mostDepth = 3

// A side says which of the two elements something depends on.
type side int

const (
	neither side = 0
	first   side = 1
	second  side = 2
	both         = first | second // or on something that varies in another way
)

// A frame is the comparison, or a function that it calls with parts of both elements.
type frame struct {
	*sorting
	fn    ast.Node
	sides map[*types.Var]side // of its parameters
	keys  []*key
	calls []helperCall
}

// A key is a value that a frame needs, and that depends on one element.
type key struct {
	lift.Value
	side side
	// always says that every call of the frame works it out.
	always bool
	// origin is an expression that works it out, in the frame or below it.
	origin ast.Expr
}

// A helperCall is a call of another frame, with the caller's key for each of the callee's.
type helperCall struct {
	call   *ast.CallExpr
	callee *frame
	keys   []*key
}

func (s *sorting) readKeys() *frame {
	root := &frame{sorting: s, fn: s.compare, sides: map[*types.Var]side{s.sides[0]: first, s.sides[1]: second}}
	root.read(map[ast.Node]*frame{s.compare: nil}, 0)
	return root
}

func (f *frame) region() lift.Region { return lift.Region{Pass: f.Pass, Node: f.fn, Sure: f.elements} }

// read finds the largest costly expressions that depend on one element. frames holds the functions read so far.
func (f *frame) read(frames map[ast.Node]*frame, depth int) {
	ast.Inspect(analysis.Body(f.fn), func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok || analysis.Is[*ast.FuncLit](e) {
			return !ok
		}
		call, _ := e.(*ast.CallExpr)
		if call != nil && f.callsParameter(call) {
			if formula, ok := f.region().Applied(call); ok && f.canBeKey(formula, e) {
				k := f.key(formula, e, f.RunsFirst(e))
				k.Exprs = append(k.Exprs, e)
				return false
			}
		}
		costly := isMapLookup(f.Pass, e) || call != nil && f.Costly(call)
		if !costly || analysis.Is[*ast.ExprStmt](f.Parent(e)) {
			return true
		}
		if formula, ok := f.region().Formula(e); ok && f.canBeKey(formula, e) {
			k := f.key(formula, e, f.RunsFirst(e))
			k.Exprs = append(k.Exprs, e)
			return false
		}
		if call != nil && depth < mostDepth {
			f.readHelper(call, frames, depth+1)
		}
		return true
	})
}

// callsParameter reports whether a comparison that is a literal calls a key function that its own function was given:
//
//	sort.Slice(xs, func(i, j int) bool { return key(xs[i]) < key(xs[j]) })
func (f *frame) callsParameter(call *ast.CallExpr) bool {
	v := f.Var(call.Fun)
	if v == nil || v.Kind() != types.ParamVar || len(call.Args) != 1 {
		return false
	}
	return f.fn == f.compare && !analysis.DeclaredIn(v, f.fn) && !f.Reassigned(v)
}

// canBeKey reports whether a formula, which the code at n needs, can be worked out beforehand for every element.
func (f *frame) canBeKey(formula lift.Formula, n ast.Node) bool {
	if side := f.sideOf(formula); side != first && side != second {
		return false
	}
	if f.Disturbs(analysis.Body(f.compare), formula.Reads) == analysis.Disturbed {
		return false
	}
	return !formula.MayPanic || !f.isGuarded(n)
}

func (f *frame) sideOf(formula lift.Formula) (sides side) {
	for _, v := range formula.Inputs() {
		side, isParam := f.sides[v]
		ownValue := analysis.DeclaredIn(v, f.fn) && v.Kind() != types.RecvVar
		changes := !analysis.DeclaredIn(v, f.fn) && f.SetBetween(v, f.fn.Pos(), f.fn.End())
		if !isParam && (ownValue || changes) {
			return both
		}
		sides |= side
	}
	return sides
}

// isGuarded reports whether the code before n looks for the kind of element that a key could panic on.
func (f *frame) isGuarded(n ast.Node) bool {
	return !f.RunsFirst(n) && analysis.Any(analysis.Body(f.fn), func(e ast.Expr) bool {
		tests := f.IsNil(e) || f.Measured(e) != nil || f.HasValue(e, `""`)
		return tests && e.End() <= n.Pos()
	})
}

// key returns the frame's key for a formula, which it adds if it is new.
func (f *frame) key(formula lift.Formula, origin ast.Expr, always bool) *key {
	i := slices.IndexFunc(f.keys, func(k *key) bool { return k.Formula.String() == formula.String() })
	if i < 0 {
		i, f.keys = len(f.keys), append(f.keys, &key{Value: lift.Value{Formula: formula}, side: f.sideOf(formula), origin: origin})
	}
	f.keys[i].always = f.keys[i].always || always
	return f.keys[i]
}

// readHelper notes a call of a function that works out keys of its own.
func (f *frame) readHelper(call *ast.CallExpr, frames map[ast.Node]*frame, depth int) {
	decl := f.CalledDecl(call)
	if decl == nil || !lift.CanReshape(f.Pass, decl) || f.LeadsBack(decl.Body, f.Callee(call)) {
		return
	}
	callee, known := frames[decl]
	if !known {
		callee = &frame{sorting: f.sorting, fn: decl, sides: f.sidesAt(call)}
		frames[decl] = callee
		callee.read(frames, depth)
	}
	if callee == nil || len(callee.keys) == 0 {
		return
	}
	var formulas []lift.Formula
	for _, k := range callee.keys {
		formula, ok := f.region().AtCall(k.Formula, call)
		if !ok || !f.canBeKey(formula, call) {
			return
		}
		formulas = append(formulas, formula)
	}
	helper := helperCall{call: call, callee: callee}
	for i, formula := range formulas {
		k := f.key(formula, callee.keys[i].origin, callee.keys[i].always && f.RunsFirst(call))
		k.PassedOn, helper.keys = true, append(helper.keys, k)
	}
	f.calls = append(f.calls, helper)
}

// sidesAt returns the side of each parameter in a call.
func (f *frame) sidesAt(call *ast.CallExpr) map[*types.Var]side {
	sides := map[*types.Var]side{}
	add := func(param *types.Var, operand ast.Expr) {
		sides[param] = both
		if formula, ok := f.region().Formula(operand); ok {
			sides[param] = f.sideOf(formula)
		}
	}
	sig := f.Callee(call).Signature()
	if sig.Recv() != nil {
		add(sig.Recv(), analysis.Operand(call, analysis.Receiver))
	}
	for i := range min(sig.Params().Len(), len(call.Args)) {
		add(sig.Params().At(i), call.Args[i])
	}
	return sides
}

// all lists the frame and those below it, each once, and each after all that it calls.
func (f *frame) all() (frames []*frame) {
	for _, c := range f.calls {
		for _, below := range c.callee.all() {
			if !slices.Contains(frames, below) {
				frames = append(frames, below)
			}
		}
	}
	return append(frames, f)
}

// keyExprs lists the expressions that work out keys, those nearest the comparison first.
func (f *frame) keyExprs() (exprs []ast.Expr) {
	for _, below := range slices.Backward(f.all()) {
		for _, k := range below.keys {
			exprs = append(exprs, k.Exprs...)
		}
	}
	return exprs
}
