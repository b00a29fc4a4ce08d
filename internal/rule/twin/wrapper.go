package twin

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// mayBeEmpty reports whether the result that has a start is not seen to get an element.
func (a *appender) mayBeEmpty(start ast.Expr) bool {
	switch {
	case a.cuts:
		return true
	case a.lengthOf(start) > 0, a.addsElement(wholeChain(a.Pass, start)):
		return false
	}
	return !a.isBuiltFrom(start) || !a.alwaysGrows()
}

func (a *appender) isBuiltFrom(start ast.Expr) bool {
	return a.built != nil && a.Target(wholeChain(a.Pass, start)) == a.built
}

// lengthOf returns how many elements a start has, or -1 if that is not known.
func (a *appender) lengthOf(start ast.Expr) int64 {
	if lit, ok := start.(*ast.CompositeLit); ok {
		return int64(len(lit.Elts))
	}
	if call, name := a.Call(start); name == "make" {
		if n, known := a.IntValue(call.Args[1]); known {
			return n
		}
	}
	return -1
}

// addsElement reports whether a chain has an append that always adds something.
func (a *appender) addsElement(chain ast.Expr) bool {
	for ; baseOf(a.Pass, chain) != nil; chain = baseOf(a.Pass, chain) {
		call, name := a.Call(chain)
		if name == "append" && len(call.Args) > 1 && !call.Ellipsis.IsValid() {
			return true
		}
	}
	return false
}

// alwaysGrows reports whether the variable has an element at each return of it.
func (a *appender) alwaysGrows() bool {
	grown := a.decl.End()
	for _, stmt := range a.decl.Body.List {
		if place, call, _ := a.Replaced(stmt); place != nil && a.Var(place) == a.built && a.addsElement(call) {
			grown = min(grown, stmt.End())
		}
	}
	return !a.cuts && !slices.ContainsFunc(a.returns, func(ret *ast.ReturnStmt) bool {
		if ret.Pos() > grown {
			return false
		}
		return len(ret.Results) == 0 || a.Var(startOf(a.Pass, ret.Results[0])) == a.built && !a.addsElement(ret.Results[0])
	})
}

// wrap returns the body that gives the function's other callers what they got: nil where that was nil, and as much room.
func (a *appender) wrap(d *rule.Draft, typ string, call func(first string) string) string {
	empty, nils := a.emptyResults()
	first := "nil"
	if empty {
		first = typ + "{}"
	}
	if room := a.passedRoom(); room != "" {
		first = fmt.Sprintf("%s(%s, 0, %s)", d.Builtin("make"), typ, room)
	} else {
		a.reviewCapacity(d)
	}
	if first == "nil" || len(nils) == 0 {
		return "return " + call(first)
	}
	if !a.failsOnlyWith(nils) {
		d.Prove("%s may now give an empty slice where it gave nil", a.obj.Name())
		return "return " + call(first)
	}
	result, err := a.LocalName(a.decl.Body.List[0], "result"), "err"
	if a.Lookup(a.decl.Body.Lbrace+1, err) != nil {
		err = a.LocalName(a.decl.Body.List[0], "failure")
	}
	return fmt.Sprintf("%s, %s := %s\nif %[2]s != nil {\nreturn nil, %[2]s\n}\nreturn %[1]s, nil", result, err, call(first))
}

// emptyResults reports whether a result may be empty and not nil, and lists where one may be nil.
func (a *appender) emptyResults() (empty bool, nils []ast.Node) {
	startsNil := a.built != nil && a.StartsZero(a.built) && !slices.ContainsFunc(a.starts, a.isBuiltFrom)
	if startsNil && !a.alwaysGrows() {
		nils = append(nils, a.Def(a.built))
	}
	for _, e := range a.copied {
		// An array gives no nil. A slice may be either.
		cut, _ := e.(*ast.SliceExpr)
		empty = true
		if cut == nil || !analysis.Is[*types.Array](a.Under(cut.X)) {
			nils = append(nils, e)
		}
	}
	for _, start := range a.starts {
		switch callee := a.calleeOf(start); {
		case callee == a || !a.mayBeEmpty(start):
		case callee != nil:
			inner, innerNils := callee.emptyResults()
			if empty = empty || inner; len(innerNils) > 0 {
				nils = append(nils, start)
			}
		case a.isNil(start):
			nils = append(nils, start)
		default:
			empty = true
		}
	}
	return empty, nils
}

// failsOnlyWith reports whether the returns that give an error are just those of the nils.
func (a *appender) failsOnlyWith(nils []ast.Node) bool {
	if a.result().Name() != "" {
		return false
	}
	failures := 0
	for _, ret := range a.returns {
		if len(ret.Results) != 2 {
			return false
		}
		if a.IsNil(ret.Results[1]) {
			continue
		}
		if !a.Fails(ret) || !slices.Contains(nils, ast.Node(ret.Results[0])) {
			return false
		}
		failures++
	}
	return failures == len(nils)
}

// passedRoom returns the capacity that the function can give its twin, which is that of its only start with memory, or else "".
func (a *appender) passedRoom() string {
	if _, nils := a.emptyResults(); len(nils) > 0 && !a.failsOnlyWith(nils) {
		return "" // only an error tells where the result was nil
	}
	made := slices.DeleteFunc(slices.Clone(a.starts), a.isNil)
	if len(made) != 1 || len(a.copied) > 0 {
		return ""
	}
	if a.built != nil && !a.isBuiltFrom(made[0]) {
		return ""
	}
	call, name := a.Call(made[0])
	if name != "make" && a.lengthOf(made[0]) > 0 {
		return fmt.Sprint(a.lengthOf(made[0]))
	}
	if name != "make" || a.IsEmptyMake(call) {
		return ""
	}
	room, first := call.Args[len(call.Args)-1], a.decl.Body.List[0]
	comesFirst := a.Line(call) == first && a.Host(call) == first && a.Pure(room)
	if !a.VisibleAt(room, first) || !a.IsConstant(room) && !comesFirst {
		return ""
	}
	return a.Text(room)
}

// reviewCapacity is for a function whose results now grow from nothing.
func (a *appender) reviewCapacity(d *rule.Draft) {
	for _, start := range a.starts {
		grewBefore := a.isNil(start) || a.IsEmptyMake(start) || a.calleeOf(start) != nil
		if !grewBefore {
			d.Review("the result of %s may now have spare room; check that no caller appends to it twice", a.obj.Name())
		}
	}
	if len(a.inner())+len(a.copied) > 0 {
		d.Prove("the result of %s now grows in other steps; nothing may depend on its capacity", a.obj.Name())
		if place := a.ImporterSeesCapacity(a.result().Type()); place != "" {
			d.Review("%s may depend on that capacity", place)
		}
	}
}
