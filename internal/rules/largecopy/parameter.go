package largecopy

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/flow"
)

// receiver is the position of a method's receiver among its operands.
const receiver = -1

func findParameters(p *rule.Pass, decl *ast.FuncDecl) {
	fn := p.TypesInfo.Defs[decl.Name].(*types.Func)
	if recv := fn.Signature().Recv(); recv != nil {
		findParameter(p, decl, recv, receiver)
	}
	for i := range fn.Signature().Params().Len() {
		findParameter(p, decl, fn.Signature().Params().At(i), i)
	}
}

func findParameter(p *rule.Pass, decl *ast.FuncDecl, v *types.Var, position int) {
	if p.Flow.Def(v) == nil || p.SizeOf(v.Type()) < large {
		return
	}
	fn, field := p.TypesInfo.Defs[decl.Name].(*types.Func), p.Flow.Parent(p.Flow.Def(v)).(*ast.Field)
	where := []ast.Node{decl.Name}
	for _, call := range p.Flow.Calls(fn) {
		where = append(where, call)
	}
	s := site(p, field, v.Type(), where...)
	d := p.Draft(decl.Body, "pass %s by pointer; %s only reads it", v.Name(), fn.Name())
	s.Fixes, s.Doubtful = []*rule.Draft{d}, true
	switch {
	case len(field.Names) > 1:
		d.Refuse("the parameter shares its type with another")
	case len(p.Flow.Calls(fn)) < len(p.Flow.Uses(fn)) || inInterface(p, fn):
		d.Refuse("%s is also used as a value, or through an interface", fn.Name())
	case p.Flow.MentionedElsewhere(fn) && position != receiver:
		d.Refuse("other packages, tests or other systems' files may call %s", fn.Name())
	case fn.Exported() && fn.Signature().Recv() != nil || p.Flow.MentionedElsewhere(fn):
		d.Review("the signature or method set changes: no interface may rely on %s, and no caller may have a nil pointer", fn.Name())
	}
	if p.MayChange(decl.Body, v.Type()) {
		d.Review("nothing may change the caller's value while %s runs, since there is no longer a copy", fn.Name())
	}
	d.InsertBefore(field.Type, "*")
	usePointer(p, d, v)
	for _, call := range p.Flow.Calls(fn) {
		passPointer(p, d, call, v, position)
	}
	p.Found(s)
}

func inInterface(p *rule.Pass, fn *types.Func) bool {
	for iface := range rule.Nodes[*ast.InterfaceType](p) {
		for id := range rule.Inside[*ast.Ident](iface) {
			if id.Name == fn.Name() && fn.Signature().Recv() != nil {
				return true
			}
		}
	}
	return false
}

func passPointer(p *rule.Pass, d *rule.Draft, call *ast.CallExpr, v *types.Var, position int) {
	outer := p.Flow.Parent(call)
	sel, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if rule.Is[*ast.GoStmt](outer) || rule.Is[*ast.DeferStmt](outer) || position >= len(call.Args) || sel != nil && p.TypesInfo.Types[sel.X].IsType() ||
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !p.Quiet(arg) }) {
		d.Refuse("a call may change the value between passing it and using it")
		return
	}
	operand := flow.Operand(call, position)
	switch {
	case p.Flow.Var(operand) == v:
		d.Refuse("the function hands its parameter on to itself")
	case position == receiver && rule.Is[*types.Pointer](p.Under(operand)):
		if init, ok := p.Flow.Source(operand).(*ast.UnaryExpr); !ok || init.Op != token.AND {
			d.Review("%s must not be nil, which used to panic at the call", p.Text(operand))
		}
		return
	case !p.TypesInfo.Types[operand].Addressable() || !types.Identical(p.TypesInfo.TypeOf(operand), v.Type()) && position != receiver:
		d.Refuse("a caller passes a value that has no address")
	}
	if position != receiver {
		// Replacing the operand makes this fix conflict with one that turns it into a pointer.
		d.Replace(operand, "&"+p.Text(operand))
	}
}
