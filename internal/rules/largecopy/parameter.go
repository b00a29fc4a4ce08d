package largecopy

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

func findParameters(p *rule.Pass, decl *ast.FuncDecl) {
	if decl.Recv != nil {
		findParameter(p, decl, decl.Recv.List[0], analysis.Receiver)
	}
	position := 0
	for _, field := range decl.Type.Params.List {
		findParameter(p, decl, field, position)
		position += max(len(field.Names), 1)
	}
}

// findParameter reports the parameters that one field declares, the first of which is at position.
func findParameter(p *rule.Pass, decl *ast.FuncDecl, field *ast.Field, position int) {
	if len(field.Names) == 0 {
		return
	}
	fn, v := p.TypesInfo.Defs[decl.Name].(*types.Func), p.Var(field.Names[0])
	if v == nil || p.SizeOf(v.Type()) < large {
		return
	}
	where := []ast.Node{decl.Name}
	for _, call := range p.Calls(fn) {
		where = append(where, call)
	}
	s := site(p, field, v.Type(), where...)
	d := p.Draft(decl.Body, "pass %s by pointer; %s only reads it", v.Name(), fn.Name())
	s.Fixes, s.Doubtful = []*rule.Draft{d}, true
	switch {
	case !p.OnlyCalled(fn) || decl.Recv != nil && p.InInterface(fn.Name()):
		d.Refuse("%s is also used as a value, or through an interface", fn.Name())
	case p.MentionedElsewhere(fn) && position != analysis.Receiver:
		d.Refuse("other packages, tests or other systems' files may call %s", fn.Name())
	case fn.Exported() && fn.Signature().Recv() != nil || p.MentionedElsewhere(fn):
		d.Review("the signature or method set changes: no interface may rely on %s, and no caller may have a nil pointer", fn.Name())
	}
	if p.MayChange(decl.Body, v.Type()) {
		d.Review("nothing may change the caller's value while %s runs, since there is no longer a copy", fn.Name())
	}
	d.InsertBefore(field.Type, "*")
	for i, name := range field.Names {
		usePointer(p, d, p.Var(name))
		for _, call := range p.Calls(fn) {
			if analysis.Within(call, decl) {
				d.Refuse("the function calls itself")
			}
			passPointer(p, d, call, p.Var(name), position+i)
		}
	}
	p.Found(s)
}

func passPointer(p *rule.Pass, d *rule.Draft, call *ast.CallExpr, v *types.Var, position int) {
	outer := p.Parent(call)
	sel, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	runsLater := analysis.Is[*ast.GoStmt](outer) || analysis.Is[*ast.DeferStmt](outer)
	isMethodExpr := sel != nil && p.TypesInfo.Types[sel.X].IsType()
	argumentsShift := position >= len(call.Args) || isMethodExpr
	hasEffect := func(arg ast.Expr) bool { return !p.Quiet(arg) }
	if runsLater || argumentsShift || slices.ContainsFunc(call.Args, hasEffect) {
		d.Refuse("a call may change the value between passing it and using it")
		return
	}
	operand := analysis.Operand(call, position)
	if method := p.TypesInfo.Selections[sel]; position == analysis.Receiver && method != nil && len(method.Index()) > 1 && method.Indirect() {
		d.Prove("no pointer on the way to %s may be nil, which used to panic at the call", p.Text(sel))
	}
	switch {
	case position == analysis.Receiver && analysis.Is[*types.Pointer](p.Under(operand)):
		if !analysis.IsAddress(p.Source(operand)) {
			d.Prove("%s must not be nil, which used to panic at the call", p.Text(operand))
		}
		return
	case !p.TypesInfo.Types[operand].Addressable() || !types.Identical(p.TypeOf(operand), v.Type()) && position != analysis.Receiver:
		d.Refuse("a caller passes a value that has no address")
	}
	if pointer, ok := ast.Unparen(operand).(*ast.StarExpr); ok && position != analysis.Receiver && analysis.IsAddress(p.Source(pointer.X)) {
		d.Replace(operand, p.Text(pointer.X))
	} else if position != analysis.Receiver {
		// Replacing the operand makes this fix conflict with one that turns it into a pointer.
		d.Replace(operand, "&"+p.Text(operand))
	}
}
