package runeconversion

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// This file is about walks that also read the rune before the current one.

// isPrevious reports whether element is x[i-1], in a round of the walk in which i is not 0.
func (f *family) isPrevious(w walk, element *ast.IndexExpr) bool {
	before, ok := ast.Unparen(element.Index).(*ast.BinaryExpr)
	if !ok || before.Op != token.SUB || w.backward {
		return false
	}
	if f.Var(before.X) != w.index || !f.HasValue(before.Y, "1") {
		return false
	}
	return w.skipsFirst || f.isPastFirst(element, w)
}

// isPastFirst reports whether n runs only after a test such as i > 0.
func (f *family) isPastFirst(n ast.Node, w walk) bool {
	tests := func(e ast.Expr, ops ...token.Token) bool {
		test, ok := ast.Unparen(e).(*ast.BinaryExpr)
		return ok && slices.Contains(ops, test.Op) && f.Var(test.X) == w.index && f.HasValue(test.Y, "0")
	}
	holds := func(cond ast.Expr) bool {
		return slices.ContainsFunc(analysis.Conjuncts(cond), func(e ast.Expr) bool { return tests(e, token.GTR, token.NEQ) })
	}
	for outer := f.Parent(n); outer != w.loop; outer = f.Parent(outer) {
		switch outer := outer.(type) {
		case *ast.IfStmt:
			if analysis.Within(n, outer.Body) && holds(outer.Cond) {
				return true
			}
		case *ast.BinaryExpr:
			guards := outer.Op == token.LAND && holds(outer.X) || outer.Op == token.LOR && tests(outer.X, token.EQL)
			if guards && analysis.Within(n, outer.Y) {
				return true
			}
		}
	}
	return false
}

// remember declares the two last runes above the loop, and returns the statement that moves them on by one.
func (w *writer) remember(walk walk, value string) string {
	if len(walk.previous) == 0 {
		return ""
	}
	if !w.InList(walk.loop) {
		w.d.Refuse("nothing can be declared above the loop")
	}
	previous, current := w.name(walk.loop, "previous"), w.name(walk.loop, "current")
	defer w.d.Move(w.d.Move(walk.loop))
	w.d.AddAbove(walk.loop, "var "+previous+", "+current+" "+w.d.Builtin("rune"))
	for _, element := range walk.previous {
		w.rewrite.Set(element, previous)
	}
	return "\n" + previous + ", " + current + " = " + current + ", " + value
}

// searches holds the functions of package slices that have a twin for the runes of a string.
var searches = map[string]string{"slices.Contains": "ContainsRune", "slices.ContainsFunc": "ContainsFunc"}

// searchFix is for a conversion that is only searched. It returns nil for any other.
//
//	slices.ContainsFunc([]rune(s), unicode.IsDigit)   =>   strings.ContainsFunc(s, unicode.IsDigit)
func searchFix(p *rule.Pass, conversion *ast.CallExpr) *rule.Draft {
	search, name := p.Call(p.Parent(conversion))
	if searches[name] == "" || !p.IsExactly(converted(p, conversion), types.String) {
		return nil
	}
	d := p.Draft(search, "search the string itself; invalid UTF-8 gives U+FFFD as before")
	if name == "slices.ContainsFunc" {
		d.NeedGo("go1.21")
		d.MovesFrames(search)
	}
	if p.Overtaken(conversion, converted(p, conversion)) {
		d.Refuse("a later call in the statement may change the string")
	}
	d.Replace(search.Fun, d.Qualify("strings", searches[name]))
	d.Replace(conversion, p.Text(converted(p, conversion)))
	return d
}
