package runeconversion

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A writer makes one fix of a family.
type writer struct {
	*family
	d       *rule.Draft
	rewrite *rule.Rewrite
	// copies says that a part of the text which is kept gets memory of its own, as it had.
	copies  bool
	dropped []ast.Node
	names   map[nameKey]string // shared by the alternatives
}

type nameKey struct {
	at     ast.Node
	wanted string
}

// fixes returns the edit that shares the string's memory and, if that needs a review, one that copies.
func (f *family) fixes() []*rule.Draft {
	names := map[nameKey]string{}
	shares := f.fix(false, names)
	if shares.Safe() || shares.Refused() {
		return []*rule.Draft{shares}
	}
	if copies := f.fix(true, names); copies.Safe() {
		return []*rule.Draft{shares, copies}
	}
	return []*rule.Draft{shares}
}

func (f *family) fix(copies bool, names map[nameKey]string) *rule.Draft {
	d := f.Draft(f.first(), "read the string itself, without a slice of runes; invalid UTF-8 gives U+FFFD as before")
	if copies {
		d.Summarize("read the string itself, and copy only the part that is kept; invalid UTF-8 gives U+FFFD as before")
	}
	w := &writer{family: f, d: d, rewrite: f.Rewrite(), copies: copies, names: names}
	for _, walk := range f.walks {
		w.rewriteWalk(walk)
	}
	for _, run := range f.runs {
		w.rewriteRun(run)
	}
	w.rewriteParts()
	w.pruneLengths()
	w.rewriteLengths()
	w.rewriteHolders()
	w.rewrite.Apply(d)
	return d
}

// pruneLengths deletes the variables, such as last := len(x)-1, that only the dropped code used.
func (w *writer) pruneLengths() {
	isDropped := func(id *ast.Ident) bool { return analysis.WithinAny(id, w.dropped) }
	for i := 0; i < len(w.dropped); i++ {
		for _, v := range w.Free(w.dropped[i]) {
			unused := v.Kind() == types.LocalVar && !isDropped(w.Def(v)) && all(w.Uses(v), isDropped)
			if !unused || slices.Contains(w.variables, v) {
				continue
			}
			stmt := w.Declaration(w.Def(v))
			if stmt == nil {
				w.d.Refuse("%s would be left unused", v.Name())
				return
			}
			w.rewrite.Delete(stmt)
			w.dropped = append(w.dropped, stmt)
		}
	}
}

func (w *writer) name(at ast.Node, wanted ...string) string {
	key := nameKey{at, wanted[0]}
	if w.names[key] == "" {
		w.names[key] = w.LocalName(at, wanted...)
	}
	return w.names[key]
}

// call replaces n by a call of one of the helpers.
func (w *writer) call(n ast.Node, helper string, args ...ast.Expr) {
	name := w.helper(n, helper)
	w.rewrite.SetLater(n, func() string {
		var texts []string
		for _, arg := range args {
			texts = append(texts, w.rewrite.Text(arg))
		}
		return name + "(" + strings.Join(texts, ", ") + ")"
	})
}

func (w *writer) helper(at ast.Node, name string) string {
	defer w.d.Move(w.d.Move(at))
	return w.d.Helper(name, helpers[name])
}

// rewriteParts handles the elements, the cuts, and the strings that are made of them.
func (w *writer) rewriteParts() {
	for _, element := range w.indexes {
		if !w.isWalked(element) {
			w.rewriteElement(element)
		}
	}
	for _, cut := range w.cuts {
		w.rewriteCut(cut)
	}
	for _, stmt := range w.recases {
		text, from := w.holder(w.variables[0]), w.helper(stmt, "runesFrom")
		w.rewrite.SetLater(stmt, func() string {
			return fmt.Sprintf("%s = string(%s) + %s(%[1]s, 1)", text, w.rewrite.Text(stmt.Rhs[0]), from)
		})
	}
	for _, call := range w.endings {
		w.rewriteEnding(call)
	}
	for _, back := range w.strings {
		w.rewriteString(back)
	}
}

func (w *writer) rewriteElement(element *ast.IndexExpr) {
	switch back := w.fromEnd(element); {
	case w.HasValue(element.Index, "0"):
		w.call(element, "firstRune", element.X)
	case back == 1:
		w.call(element, "lastRune", element.X)
		w.dropped = append(w.dropped, element.Index)
	case back > 1:
		name := w.helper(element, "runeFromEnd")
		w.rewrite.SetLater(element, func() string { return fmt.Sprintf("%s(%s, %d)", name, w.rewrite.Text(element.X), back) })
		w.dropped = append(w.dropped, element.Index)
	default:
		w.needInt(element.Index)
		w.call(element, "runeAt", element.X, element.Index)
	}
}

func (w *writer) needInt(e ast.Expr) {
	if e != nil && !w.IsExactly(e, types.Int) {
		w.d.Refuse("an index is not an int")
	}
}

func (w *writer) rewriteCut(cut *ast.SliceExpr) {
	w.needInt(cut.Low)
	w.needInt(cut.High)
	switch {
	case cut.High == nil && cut.Low == nil:
		w.d.Refuse("the runes are cut at neither end")
	case cut.High == nil:
		w.call(cut, "runesFrom", cut.X, cut.Low)
	case cut.Low == nil || w.HasValue(cut.Low, "0"):
		w.call(cut, "firstRunes", cut.X, cut.High)
	default:
		w.call(cut, "runesBetween", cut.X, cut.Low, cut.High)
	}
}

func (w *writer) rewriteString(back *ast.CallExpr) {
	form := "%s"
	// The helpers that cut have dealt with invalid UTF-8 already.
	if !analysis.Is[*ast.SliceExpr](ast.Unparen(back.Args[0])) {
		form = w.helper(back, "wellFormed") + "(%s)"
	}
	if w.copies {
		form = w.d.Copied(back, form)
	} else {
		w.d.DropsCopy(back)
	}
	w.rewrite.SetLater(back, func() string { return fmt.Sprintf(form, w.rewrite.Text(back.Args[0])) })
}

// rewriteLengths counts the runes of each variable once, and not at all to see whether there are any.
func (w *writer) rewriteLengths() {
	counted := map[*types.Var][]*ast.CallExpr{}
	for _, length := range w.lengths {
		if analysis.WithinAny(length, w.dropped) {
			continue
		}
		if test, op := w.emptiness(length); test != nil {
			w.rewrite.SetLater(test, func() string { return w.rewrite.Text(length.Args[0]) + " " + op + ` ""` })
			continue
		}
		count := w.d.QualifyAt(length, "unicode/utf8", "RuneCountInString")
		w.rewrite.SetLater(length, func() string { return count + "(" + w.rewrite.Text(length.Args[0]) + ")" })
		v := w.Var(length.Args[0])
		counted[v] = append(counted[v], length)
	}
	for _, v := range w.variables {
		lengths := counted[v]
		if len(lengths) == 0 || w.Reassigned(v) || len(w.recases) > 0 {
			continue
		}
		if len(lengths) > 1 || w.OutermostLoop(lengths[0], v.Pos()) != nil {
			w.countOnce(v, lengths)
		}
	}
}

// countOnce declares the count above the first statement that needs it, in the block of v.
func (w *writer) countOnce(v *types.Var, lengths []*ast.CallExpr) {
	list := analysis.Body(w.Func(w.Def(v))).List
	if v.Kind() == types.LocalVar {
		list = w.After(w.Def(v))
	}
	first := analysis.Holding(list, slices.MinFunc(lengths, func(a, b *ast.CallExpr) int { return int(a.Pos() - b.Pos()) }))
	if first == nil {
		return // v is declared in the header of a statement
	}
	name := w.name(first, "count", v.Name()+"Count")
	w.d.AddAbove(first, name+" := "+w.d.QualifyAt(first, "unicode/utf8", "RuneCountInString")+"("+w.holder(v)+")")
	for _, length := range lengths {
		w.rewrite.Set(length, name)
	}
}

// emptiness returns the comparison around a length that only asks whether it is 0, and how to ask a string that.
func (w *writer) emptiness(length *ast.CallExpr) (test *ast.BinaryExpr, op string) {
	test, ok := w.Parent(length).(*ast.BinaryExpr)
	if !ok || ast.Unparen(test.X) != length {
		return nil, ""
	}
	n, known := w.IntValue(test.Y)
	op = map[string]string{"==0": "==", "<=0": "==", "<1": "==", "!=0": "!=", ">0": "!=", ">=1": "!="}[fmt.Sprint(test.Op.String(), n)]
	if !known || op == "" {
		return nil, ""
	}
	return test, op
}

// holder returns the name of the string that takes the place of v.
func (w *writer) holder(v *types.Var) string {
	if source := w.sameString(v); source != nil {
		return source.Name()
	}
	// A name that speaks of runes would now mislead.
	if name := strings.ToLower(v.Name()); slices.Contains([]string{"r", "rs", "rr"}, name) || strings.Contains(name, "rune") {
		var at ast.Node = w.Def(v)
		if v.Kind() == types.ParamVar {
			at = analysis.Body(w.Func(at)).List[0]
		}
		key := nameKey{w.Def(v), "text"}
		if w.names[key] == "" {
			w.names[key] = w.LocalName(at, "text", "str")
		}
		return w.names[key]
	}
	return v.Name()
}

// sameString returns s if v is declared by v := []rune(s), and s can stand for it wherever it is used.
func (w *writer) sameString(v *types.Var) *types.Var {
	init, _ := w.Init(v)
	stmt := w.Declaration(w.Def(v))
	if init == nil || stmt == nil {
		return nil
	}
	from := converted(w.Pass, init)
	if from == nil || !w.IsExactly(from, types.String) || len(w.recases) > 0 {
		return nil
	}
	source, rest := w.Var(from), w.Rest(stmt)
	if !w.Private(source) || w.Reassigned(v) || w.Captured(v) {
		return nil
	}
	visible := func(id *ast.Ident) bool { return w.VisibleAt(from, id) }
	if w.SetBetween(source, rest.From, rest.To) || !all(w.Uses(v), visible) {
		return nil
	}
	return source
}

// rewriteHolders makes strings of the conversions, the variables and the results.
func (w *writer) rewriteHolders() {
	for _, conversion := range w.conversions {
		from := converted(w.Pass, conversion)
		w.rewrite.SetLater(conversion, func() string {
			if !w.IsExactly(from, types.String) {
				return "string(" + w.rewrite.Text(from) + ")"
			}
			// In a header a literal needs the parentheses that the conversion gave it.
			if analysis.Has[*ast.CompositeLit](from) {
				return "(" + w.rewrite.Text(from) + ")"
			}
			return w.rewrite.Text(from)
		})
		w.d.Move(conversion)
		w.d.Builtin("string")
	}
	for _, decl := range w.producers {
		w.rewrite.Set(decl.Type.Results.List[0].Type, "string")
	}
	for _, v := range w.variables {
		for _, id := range append(slices.Clone(w.Uses(v)), w.Def(v)) {
			w.rewrite.Set(id, w.holder(v))
		}
		switch decl := w.Parent(w.Def(v)).(type) {
		case *ast.Field:
			w.rewrite.Set(decl.Type, "string")
		case *ast.ValueSpec:
			if decl.Type != nil {
				w.rewrite.Set(decl.Type, "string")
			}
		}
		if w.sameString(v) != nil {
			w.rewrite.Delete(w.Declaration(w.Def(v)))
		}
	}
}
