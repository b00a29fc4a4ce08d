package runeconversion

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A walk is a loop that goes through all the runes in order, from either end.
type walk struct {
	loop     ast.Stmt
	over     ast.Expr
	index    *types.Var // may be nil
	backward bool
	elements []ast.Expr // the places where its body writes over[index]
	previous []ast.Expr // and over[index-1]
	// skipsFirst says that the loop starts at 1.
	skipsFirst bool
}

func (f *family) findWalks() {
	for _, loop := range f.ranges {
		w := walk{loop: loop, over: ast.Unparen(loop.X)}
		if loop.Key != nil && !analysis.Blank(loop.Key) {
			w.index = f.Var(loop.Key)
		}
		f.addWalk(w)
	}
	for _, element := range f.indexes {
		for loop := f.Loop(element); loop != nil; loop = f.Loop(loop) {
			known := slices.ContainsFunc(f.walks, func(w walk) bool { return w.loop == loop })
			if w, ok := f.countedWalk(loop, element); ok && !known {
				f.addWalk(w)
			}
		}
	}
}

// countedWalk reads a loop whose counter is the index of element, and goes from one end to the other.
func (f *family) countedWalk(loop ast.Stmt, element *ast.IndexExpr) (w walk, ok bool) {
	w = walk{loop: loop, over: ast.Unparen(element.X), index: f.Var(element.Index)}
	if before, ok := ast.Unparen(element.Index).(*ast.BinaryExpr); ok && before.Op == token.SUB {
		w.index = f.Var(before.X)
	}
	v := f.Var(w.over)
	if v == nil || f.Reassigned(v) || w.index == nil {
		return w, false
	}
	if f.SetBetween(w.index, analysis.Body(loop).Pos(), loop.End()) {
		return w, false
	}
	isLength := func(e ast.Expr) bool { return f.Same(f.Measured(f.Source(e)), w.over) }
	if ranged, isRange := loop.(*ast.RangeStmt); isRange {
		return w, ranged.Tok == token.DEFINE && f.Var(ranged.Key) == w.index && isLength(ranged.X)
	}
	c := f.CounterOf(loop)
	if c.Var != w.index {
		return w, false
	}
	if c.CountsUp() {
		w.skipsFirst = f.HasValue(c.From, "1")
		return w, (w.skipsFirst || f.HasValue(c.From, "0")) && isLength(c.To)
	}
	w.backward = c.Step == -1 && c.Op == token.GEQ && f.HasValue(c.To, "0")
	if f.Var(element.Index) == nil {
		return w, false
	}
	fromLast := f.fromEnd(&ast.IndexExpr{X: element.X, Index: c.From}) == 1
	// Going back, nothing says which rune this is.
	onlyIndexes := all(f.UsesIn(w.index, analysis.Body(loop)), func(id *ast.Ident) bool {
		outer, ok := f.Parent(id).(ast.Expr)
		return ok && f.Same(outer, element)
	})
	return w, w.backward && !c.Offset && fromLast && onlyIndexes
}

func (f *family) addWalk(w walk) {
	v := f.Var(w.over)
	steady := v != nil && !f.Reassigned(v) && w.index != nil
	if steady && !f.SetBetween(w.index, analysis.Body(w.loop).Pos(), w.loop.End()) && !f.Captured(w.index) {
		for _, element := range f.indexes {
			switch {
			case f.Var(element.X) != v || !analysis.Within(element, analysis.Body(w.loop)):
			case f.Var(element.Index) == w.index:
				w.elements = append(w.elements, element)
			case f.isPrevious(w, element):
				w.previous = append(w.previous, element)
			}
		}
	}
	f.walks = append(f.walks, w)
}

func (w walk) reads() []ast.Expr { return slices.Concat(w.elements, w.previous) }

func (f *family) isWalked(element ast.Expr) bool {
	return slices.ContainsFunc(f.walks, func(w walk) bool { return slices.Contains(w.reads(), element) }) ||
		slices.ContainsFunc(f.runs, func(r run) bool { return slices.Contains(r.elements, element) })
}

// header returns the part of a loop before its body.
func header(loop ast.Stmt) analysis.Span {
	return analysis.Span{From: loop.Pos(), To: analysis.Body(loop).Lbrace + 1}
}

// rewriteWalk turns a walk into one over the string.
func (w *writer) rewriteWalk(walk walk) {
	body := analysis.Body(walk.loop)
	value := "_"
	if ranged, ok := walk.loop.(*ast.RangeStmt); ok && ranged.Value != nil {
		value = w.Text(ranged.Value)
		if v := w.Var(ranged.Value); len(walk.elements) > 0 && w.Reassigned(v) {
			w.d.Refuse("the loop changes %s, and reads the rune again", value)
		}
	}
	if len(walk.reads()) > 0 && value == "_" {
		value = w.name(body, "r", "char")
	}
	for _, element := range walk.elements {
		if v := w.Lookup(element.Pos(), value); v != nil && analysis.DeclaredIn(v, body) {
			w.d.Refuse("%s means something else in the loop", value)
		}
		w.rewrite.Set(element, value)
	}
	if ranged, ok := walk.loop.(*ast.RangeStmt); !ok || ast.Unparen(ranged.X) != walk.over {
		w.dropped = append(w.dropped, header(walk.loop))
	}
	if walk.backward {
		rest, size := w.name(walk.loop, "rest"), w.name(body.List[0], "size", "width")
		decode := w.d.QualifyAt(body, "unicode/utf8", "DecodeLastRuneInString")
		w.rewrite.Set(header(walk.loop), fmt.Sprintf("for %s := %s; %[1]s != \"\"; {\n%[3]s, %[4]s := %[5]s(%[1]s)\n%[1]s = %[1]s[:len(%[1]s)-%[4]s]",
			rest, w.holder(w.Var(walk.over)), value, size, decode))
		return
	}
	key, count := w.position(walk)
	if walk.skipsFirst && count == "" {
		key = walk.index.Name()
	}
	count += w.remember(walk, value)
	if walk.skipsFirst {
		count += "\nif " + walk.index.Name() + " == 0 {\ncontinue\n}"
	}
	w.rewrite.SetLater(header(walk.loop), func() string {
		names := key + ", " + value + " := "
		if value == "_" {
			names = key + " := "
		}
		if key+value == "__" {
			names = ""
		}
		over := w.rewrite.Text(walk.over)
		if v := w.Var(walk.over); v != nil {
			over = w.holder(v)
		}
		return "for " + names + "range " + over + " {" + count
	})
}

// position returns the key of the new range, and a statement that counts the runes if the body needs that.
func (w *writer) position(walk walk) (key, count string) {
	body := analysis.Body(walk.loop)
	others := slices.DeleteFunc(slices.Clone(w.UsesIn(walk.index, body)), func(id *ast.Ident) bool { return analysis.WithinAny(id, walk.reads()) })
	if walk.index == nil || len(others) == 0 {
		return "_", ""
	}
	// A byte offset is 0 just when the number of the rune is.
	name := walk.index.Name()
	if all(others, func(id *ast.Ident) bool { return w.comparedWithZero(id) }) {
		return name, ""
	}
	changed := w.SetBetween(walk.index, body.Pos(), body.End()) || w.Captured(walk.index)
	if changed || !w.InList(walk.loop) || !w.CanRaise(walk.index, walk.loop) {
		w.d.Refuse("%s would have to count the runes, and cannot be declared above the loop", name)
	}
	w.d.AddAbove(walk.loop, name+" := -1")
	return "_", "\n" + name + "++"
}

func (w *writer) comparedWithZero(e ast.Expr) bool {
	test, ok := w.Parent(e).(*ast.BinaryExpr)
	return ok && slices.Contains([]token.Token{token.EQL, token.NEQ, token.GTR}, test.Op) && w.HasValue(test.Y, "0")
}
