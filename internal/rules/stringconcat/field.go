package stringconcat

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// convertField makes a struct's field a Builder, in every function that uses it.
// It returns nil unless the target is an unexported field of one of the package's types.
func (t *target) convertField(all map[analysis.Place]*target) *rule.Draft {
	sel, ok := t.expr.(*ast.SelectorExpr)
	if !ok || t.Var(sel) != nil || !t.IsExactly(sel, types.String) {
		return nil
	}
	field := t.TypesInfo.Uses[sel.Sel].(*types.Var)
	if t.Def(field) == nil || t.MentionedElsewhere(field) {
		return nil
	}
	// Every function that adds to the field gets the same fix.
	return analysis.Cached(t.Package, "builder field", field, func() *rule.Draft { return t.retype(field, all) })
}

func (t *target) retype(field *types.Var, all map[analysis.Place]*target) *rule.Draft {
	decl := t.Parent(t.Def(field)).(*ast.Field)
	spec := analysis.Enclosing[*ast.TypeSpec](t, decl)
	if spec == nil || spec.Type != analysis.Enclosing[*ast.StructType](t, decl) {
		return nil // it is no field of a named struct
	}
	if spec.TypeParams != nil || spec.Assign.IsValid() || len(decl.Names) > 1 {
		return nil
	}
	d := t.Draft(decl, "make the field %s a strings.Builder, which grows in place and ends up with the same text", field.Name())
	d.Replace(decl.Type, d.Qualify("strings", "Builder"))
	t.checkOwner(d, t.TypesInfo.Defs[spec.Name].(*types.TypeName))

	done := map[analysis.Place]bool{}
	for _, id := range t.Uses(field) {
		use, ok := t.Parent(id).(*ast.SelectorExpr)
		if !ok || analysis.Has[*ast.CallExpr](use) || t.Func(use) == nil {
			d.Refuse("the field is set in a literal, or reached through a call")
			break
		}
		scope := t.Top(use)
		place := t.PlaceIn(scope, use)
		if done[place] {
			continue
		}
		done[place] = true
		user := cmp.Or(all[place], &target{Pass: t.Pass, expr: use, scope: scope})
		d.Move(use)
		building{user, piece.Writer{P: t.Pass, D: d}, piece.Sink{Type: piece.Builder, Name: t.Text(use), Expr: use}}.rewriteUses(scope)
	}
	return d
}

// checkOwner refuses a struct that is ever copied, which a Builder forbids.
func (t *target) checkOwner(d *rule.Draft, owner *types.TypeName) {
	if owner.Exported() && t.Pkg.Name() != "main" {
		d.Review("no other package may copy a %s, compare it or print it", owner.Name())
	}
	if t.InOtherBuilds(owner) {
		d.Review("no file for another system or tag may copy a %s", owner.Name())
	}
	for _, e := range t.OfType(owner) {
		switch tv := t.TypesInfo.Types[e]; {
		case types.Identical(tv.Type, owner.Type()):
			if !t.staysInPlace(e) {
				d.Refuse("a %s is copied, or held in another value", owner.Name())
			}
		case tv.IsValue() && t.leavesSight(e):
			d.Review("nothing may print, encode or compare a %s by reflection", owner.Name())
		}
	}
}

// staysInPlace reports whether e, the struct's type or a value of it, is used in a way that copies none.
func (t *target) staysInPlace(e ast.Expr) bool {
	if lit, ok := e.(*ast.CompositeLit); ok {
		keyed := len(lit.Elts) == 0 || analysis.Is[*ast.KeyValueExpr](lit.Elts[0])
		to := t.Targets(lit)
		keepsItsType := len(to) == 1 && types.Identical(t.TypeOf(to[0]), t.TypeOf(lit))
		return keyed && (keepsItsType || analysis.Is[*ast.UnaryExpr](t.Parent(lit)))
	}
	switch outer := t.Parent(e).(type) {
	case *ast.StarExpr, *ast.SelectorExpr:
		return true
	case *ast.UnaryExpr:
		return outer.Op == token.AND
	case *ast.CompositeLit:
		return outer.Type == e
	case *ast.ValueSpec:
		return outer.Type == e
	case *ast.CallExpr:
		return t.Builtin(outer) == "new" && t.TypesInfo.Types[e].IsType()
	}
	return false
}

// leavesSight reports whether a pointer may go into an interface or a larger value.
func (t *target) leavesSight(e ast.Expr) bool {
	keeps := func(to types.Type) bool { return to != nil && types.Identical(to, t.TypeOf(e)) }
	switch outer := t.Parent(e).(type) {
	case *ast.SelectorExpr, *ast.StarExpr, *ast.BinaryExpr:
		return false
	case *ast.AssignStmt, *ast.ValueSpec:
		to := t.Targets(e)
		staysInSight := len(to) == 1 && analysis.Is[*ast.Ident](to[0]) && keeps(t.TypeOf(to[0]))
		return !t.Assigned(e) && !staysInSight
	case *ast.CallExpr:
		fn, i := t.Callee(outer), slices.Index(outer.Args, e)
		return t.Decl(fn) == nil || i < 0 || i >= fn.Signature().Params().Len() || !keeps(fn.Signature().Params().At(i).Type())
	case *ast.ReturnStmt:
		decl, ok := t.Func(outer).(*ast.FuncDecl)
		return !ok || decl.Name.IsExported() || !keeps(t.TypeOf(decl.Type.Results.List[0].Type)) || outer.Results[0] != e
	}
	return true
}

// reachesField reports whether evaluating e may use the target's field, or make its name mean another.
func (t *target) reachesField(e ast.Expr) bool {
	if t.Effects(e)&analysis.Unknown != 0 {
		return true
	}
	if !t.Quiet(e) && t.MayAffect(e, t.expr.(*ast.SelectorExpr).X) {
		return true
	}
	return t.ReachesUse(e, t.TypesInfo.Uses[t.expr.(*ast.SelectorExpr).Sel]) != nil
}

// namesField reports whether e mentions the target's field, of this value or another.
func (t *target) namesField(e ast.Expr) bool {
	return t.Mentions(e, t.TypesInfo.Uses[t.expr.(*ast.SelectorExpr).Sel])
}
