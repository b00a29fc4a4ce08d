package rule

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/flow"
)

// Quiet reports whether running n changes nothing that other code could see.
func (p *Pass) Quiet(n ast.Node) bool { return p.Flow.Effects(n)&^(flow.ReadsGlobals|flow.Varies) == 0 }

// Captured reports whether a function literal uses v from outside itself.
func (p *Pass) Captured(v *types.Var) bool {
	return slices.ContainsFunc(p.Flow.Uses(v), func(id *ast.Ident) bool { return p.captures(id, v) })
}

func (p *Pass) captures(id *ast.Ident, v *types.Var) bool {
	lit := flow.Enclosing[*ast.FuncLit](p.Flow, id)
	return lit != nil && !flow.DeclaredIn(v, lit)
}

// Private reports whether v is local, and is only ever set by plain assignments
// of its own function. No call can then change it.
func (p *Pass) Private(v *types.Var) bool {
	return v != nil && !flow.Global(v) && !slices.ContainsFunc(p.Flow.Uses(v), func(id *ast.Ident) bool {
		return p.Flow.Sets(id) && (p.captures(id, v) || !p.assignsPart(id))
	})
}

func (p *Pass) assignsPart(e ast.Expr) bool {
	switch outer := p.Flow.Parent(e).(type) {
	case *ast.SelectorExpr:
		return p.assignsPart(outer)
	case *ast.IndexExpr:
		return p.assignsPart(outer)
	}
	return p.Flow.Assigned(e)
}

// Settled reports whether e is quiet and no call can change its value.
func (p *Pass) Settled(e ast.Expr) bool {
	if tv := p.TypesInfo.Types[e]; tv.Value != nil || tv.IsType() || tv.IsNil() || tv.IsBuiltin() {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, isVar := p.TypesInfo.ObjectOf(e).(*types.Var)
		return !isVar || v.IsField() || p.Private(v)
	case *ast.SelectorExpr:
		if sel := p.TypesInfo.Selections[e]; sel != nil {
			return !sel.Indirect() && p.Settled(e.X)
		}
		return p.Settled(e.Sel)
	case *ast.BinaryExpr:
		return p.Settled(e.X) && p.Settled(e.Y)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && p.Settled(e.X)
	case *ast.CallExpr:
		_, name := p.Call(e)
		measures := name == "len" && !Is[*types.Map](p.Under(e.Args[0])) && !Is[*types.Chan](p.Under(e.Args[0]))
		return p.Flow.Effects(e) == 0 && p.Settled(e.Fun) && !slices.ContainsFunc(e.Args, func(arg ast.Expr) bool {
			return !p.Settled(arg) || !measures && flow.Shares(p.TypesInfo.TypeOf(arg))
		}) && !p.sharesReceiver(e)
	}
	return false
}

func (p *Pass) sharesReceiver(call *ast.CallExpr) bool {
	fn := p.Flow.Callee(call)
	return fn == nil && p.Flow.Builtin(call) == "" && p.Converted(call) == nil ||
		fn != nil && fn.Signature().Recv() != nil && flow.Shares(fn.Signature().Recv().Type())
}

// Unchanged reports whether e is Settled, and none of its variables is set between two positions.
func (p *Pass) Unchanged(e ast.Expr, from, to token.Pos) bool {
	return p.Settled(e) && !slices.ContainsFunc(p.Flow.Free(e), func(v *types.Var) bool { return p.SetBetween(v, from, to) })
}

// SetBetween reports whether the source between two positions sets v or takes its address.
func (p *Pass) SetBetween(v *types.Var, from, to token.Pos) bool {
	return slices.ContainsFunc(p.Flow.Uses(v), func(id *ast.Ident) bool {
		return from <= id.Pos() && id.Pos() < to && p.Flow.Sets(id)
	})
}

// OrderFree reports whether operands keep their values however the compiler
// orders their reads among their calls. The language orders only the calls, and
// no compiler reads an operand before a call that is written to its left.
func (p *Pass) OrderFree(operands []ast.Expr) bool {
	for _, actor := range operands {
		if p.Quiet(actor) {
			continue
		}
		for _, e := range operands {
			call, _ := p.Call(e)
			if e.Pos() >= actor.Pos() || p.Settled(e) || call != nil && p.Converted(e) == nil && p.Flow.Builtin(call) == "" {
				continue
			}
			if p.MayAffect(actor, e) {
				return false
			}
		}
	}
	return true
}

// Overtaken reports whether a later call in the statement of call may change one
// of its operands. That would show if call gave way to plain reads of them, since
// the language orders only calls.
func (p *Pass) Overtaken(call ast.Expr, operands ...ast.Expr) bool {
	for n := ast.Node(call); Is[ast.Expr](n); n = p.Flow.Parent(n) {
		if logic, ok := p.Flow.Parent(n).(*ast.BinaryExpr); ok && (logic.Op == token.LAND || logic.Op == token.LOR) {
			return false
		}
		for c := range p.Cursor(p.Flow.Parent(n)).Children() {
			later, ok := c.Node().(ast.Expr)
			if ok && later.Pos() > call.Pos() && !Is[*ast.FuncLit](later) && !p.Quiet(later) && !p.Flow.Assigned(later) &&
				slices.ContainsFunc(operands, func(e ast.Expr) bool { return p.MayAffect(later, e) }) {
				return true
			}
		}
	}
	return false
}

// MayPanic reports whether evaluating e could panic.
func (p *Pass) MayPanic(e ast.Expr) bool {
	risky := false
	ast.Inspect(e, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && (p.IsConstant(e) || p.TypesInfo.Types[e].IsType()) {
			return false
		}
		risky = risky || p.panicsItself(n)
		return !risky && !Is[*ast.FuncLit](n)
	})
	return risky
}

func (p *Pass) panicsItself(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.StarExpr, *ast.SliceExpr, *ast.TypeAssertExpr:
		return true
	case *ast.IndexExpr:
		if m, ok := p.Under(n.X).(*types.Map); ok {
			return HoldsInterface(m.Key())
		}
		return !p.inRange(n)
	case *ast.SelectorExpr:
		sel := p.TypesInfo.Selections[n]
		return sel != nil && sel.Indirect()
	case *ast.BinaryExpr:
		switch n.Op {
		case token.QUO, token.REM, token.SHL, token.SHR:
			return p.IsBasic(n, types.IsInteger) && !p.IsConstant(n.Y)
		case token.EQL, token.NEQ:
			return !Is[*types.Basic](p.Under(n.X)) && !p.TypesInfo.Types[n.Y].IsNil()
		}
	case *ast.CallExpr:
		if from := p.Converted(n); from != nil {
			return Is[*types.Slice](p.Under(from)) && !p.IsBasic(n, types.IsString) && !Is[*types.Slice](p.Under(n))
		}
		_, name := p.Call(n)
		return !slices.Contains(total, name) && !(strings.HasPrefix(name, "strings.Trim") && !strings.HasSuffix(name, "Func"))
	}
	return false
}

// Total reports whether fn is one of the package's functions that gives a result
// for every argument, and depends on nothing else.
func (p *Pass) Total(fn *types.Func) bool {
	decl := p.Flow.Decl(fn)
	if decl == nil || p.Flow.EffectsOf(fn) != 0 {
		return false
	}
	for n := range ast.Preorder(decl.Body) {
		step, _ := n.(*ast.AssignStmt)
		element, _ := n.(*ast.IndexExpr)
		_, callee := p.Call(n)
		if p.panicsItself(n) && callee != "fmt.Sprintf" || element != nil && p.Flow.Assigned(element) ||
			step != nil && !slices.Contains([]token.Token{token.ASSIGN, token.DEFINE, token.ADD_ASSIGN}, step.Tok) {
			return false
		}
	}
	return true
}

// inRange recognises x[i] in a loop that counts i through x, and sets neither.
func (p *Pass) inRange(e *ast.IndexExpr) bool {
	i := p.Flow.Var(e.Index)
	if i == nil || p.Flow.Def(i) == nil || !p.Private(i) {
		return false
	}
	loop, _ := p.Flow.Parent(p.Flow.Def(i)).(ast.Stmt)
	if Body(loop) == nil {
		loop, _ = p.Flow.Parent(loop).(ast.Stmt)
	}
	over, index := p.Walks(loop)
	return index == i && p.Same(over, e.X) && flow.Within(e, Body(loop)) && p.Flow.Func(e) == p.Flow.Func(loop) && p.Unchanged(over, loop.Pos(), loop.End())
}

// total lists functions that return for every input.
var total = []string{"len", "cap", "min", "max", "strconv.Itoa", "strconv.Quote", "strings.ToLower", "strings.ToUpper",
	"strings.Join", "strings.ReplaceAll", "strings.Count", "bytes.Count", "html.EscapeString"}
