package repeatedcall

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// A writer makes the edit of a move.
type writer struct {
	*move
	d    *rule.Draft
	name string // that the value should have
	// lazy says that the call is still made at its first use, since an earlier one might panic, or cost without bound.
	lazy bool
}

func (m *move) fix() *rule.Draft {
	w := &writer{move: m, name: lift.NameFor(m.Pass, m.call)}
	w.d = m.Draft(m.call, "make the call once, above the loop; it has no effect, and its arguments stay the same")
	places := []*place{m.place}
	if m.level != nil {
		places = m.level.places()
		w.d.Summarize("make the call once, above the loop in %s, and pass its result down; it has no effect, and its arguments stay the same", m.FuncName(places[0].anchor))
	}
	w.grade(places)
	if m.level != nil {
		w.passDown(m.level, &lift.Value{Exprs: m.exprs}, nil, nil)
	} else {
		w.hoist()
	}
	return w.d
}

func (w *writer) grade(places []*place) {
	w.lazy = w.fails() || slices.ContainsFunc(places, func(at *place) bool { return at.formula.MayPanic || w.isRationed(at) })
	tooOld := slices.ContainsFunc(places, func(at *place) bool { return !w.GoAtLeast(at.anchor, "go1.21") })
	switch results := places[0].formula.Results(); {
	case len(results) > 2:
		w.d.Refuse("the call has more than two results")
	case w.fails():
		w.d.NeedGo("go1.21")
		if check := w.ErrorCheck(w.call); analysis.IsError(results[1]) && !w.endsWithError(check) {
			w.d.Review("every round now gets the same error value; check that nothing changes it or compares it by address")
		}
	case w.lazy && tooOld:
		w.lazy = false
		w.d.Review("the call is now made even where the loop would not have come to it; check that it cannot panic or take long then")
	}
	if slices.ContainsFunc(places, func(at *place) bool { return at.unclear }) {
		w.d.Review("the loop calls code that cannot be seen into; check that it leaves alone what the call reads")
	}
	if w.Effects(w.call)&analysis.Varies != 0 {
		w.d.Review("the call goes through a map, and every round now gets the result of one order; check that none needs an order of its own")
	}
}

// isRationed reports whether the loop tests a number that the call takes. That may be what keeps its cost in bounds.
func (w *writer) isRationed(at *place) bool {
	return slices.ContainsFunc(at.formula.Inputs(), func(v *types.Var) bool {
		return slices.ContainsFunc(w.UsesIn(v, at.repeater), func(id *ast.Ident) bool {
			test, ok := w.Parent(id).(*ast.BinaryExpr)
			return ok && w.IsBasic(id, types.IsInteger) && w.IsBasic(test, types.IsBoolean)
		})
	})
}

// endsWithError reports whether an error is seen only once: its check leaves the loop's own function, or it is thrown away.
func (w *writer) endsWithError(check *ast.IfStmt) bool {
	if analysis.Blank(w.Targets(w.call)[1]) {
		return true
	}
	if check == nil || w.place == nil || w.Func(check) != w.Func(w.place.anchor) {
		return false
	}
	last := len(check.Body.List) - 1
	return last >= 0 && analysis.Is[*ast.ReturnStmt](check.Body.List[last])
}

// hoist moves the call above a loop of its own function.
func (w *writer) hoist() {
	rewrite := w.Rewrite()
	var dropped []ast.Node
	for _, e := range w.exprs {
		dropped = append(dropped, e)
	}
	w.gone = rewrite.Prune(w.d, w.place.repeater, dropped)
	if v, stmt := w.Declares(w.call); v != nil && w.movesWhole(v, stmt) {
		w.declare(w.place, v.Name())
		rewrite.Delete(stmt)
	} else {
		name := w.LocalName(w.place.anchor, w.name)
		w.declare(w.place, name)
		if w.lazy {
			name += "()"
		}
		for _, e := range w.exprs {
			rewrite.Set(e, name)
		}
	}
	rewrite.Apply(w.d)
}

// movesWhole reports whether the statement that declares v with the call's value can itself move up.
func (w *writer) movesWhole(v *types.Var, stmt ast.Stmt) bool {
	if w.lazy || len(w.exprs) > 1 || w.Commented(stmt) {
		return false
	}
	return !w.Reassigned(v) && w.CanRaise(v, w.place.anchor)
}

func (w *writer) declare(at *place, name string) {
	defer w.d.Move(w.d.Move(at.anchor))
	text := at.formula.Write(w.Pass, w.d, at.anchor)
	if w.lazy {
		once := "OnceValue"
		if w.fails() {
			once = "OnceValues"
		}
		text = w.d.Qualify("sync", once) + "(" + at.formula.FuncType(w.d) + " { return " + text + " })"
	}
	w.d.AddAbove(at.anchor, name+" := "+text)
}

// passDown makes the value a parameter of a level, which needs it for itself or for its call of callee.
func (w *writer) passDown(l *level, value *lift.Value, callee *lift.Function, call *ast.CallExpr) {
	value.Formula, value.Lazy, value.Wanted = l.formula, w.lazy, w.name
	mode := lift.InPlace
	if lift.HasOtherCallers(w.Pass, l.decl, len(l.callers)) {
		mode = lift.Wrapped
	}
	var dropped []ast.Node
	if callee != nil {
		dropped = callee.Dropped(call)
	}
	// The other callers would make the call before the function has changed what it reads.
	if mode == lift.Wrapped && !w.lazy && w.Disturbs(l.decl.Body, l.formula.Reads) != analysis.Undisturbed {
		w.d.Review("%s now makes the call first of all; check that it leaves alone what the call reads", l.decl.Name.Name)
	}
	fn := lift.Reshape(w.Pass, w.d, l.decl, mode, []*lift.Value{value}, dropped)
	if callee != nil {
		callee.Call(fn.Body, call, value.Names)
	} else {
		w.gone = fn.Gone
	}
	fn.Finish(w.d)
	for _, c := range l.callers {
		if c.level != nil {
			w.passDown(c.level, &lift.Value{PassedOn: true}, fn, c.call)
			continue
		}
		name := w.LocalName(c.place.anchor, value.Names[0], w.name)
		w.declare(c.place, name)
		rewrite := w.Rewrite()
		rewrite.Prune(w.d, c.place.repeater, fn.Dropped(c.call))
		fn.Call(rewrite, c.call, []string{name})
		rewrite.Apply(w.d)
	}
}
