package constantmap

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A writer makes the function. That returns the value, whether the key is there, or both.
type writer struct {
	*table
	d               *rule.Draft
	value, presence bool
}

// fix makes the variable a function of the same name.
func (t *table) fix() *rule.Draft {
	decl := t.Parent(t.spec).(*ast.GenDecl)
	d := t.Draft(decl, "make %s a function with a switch; the map is only ever looked in", t.v.Name())
	w := writer{t, d, slices.ContainsFunc(t.lookups, t.asksValue), slices.ContainsFunc(t.lookups, t.asksPresence)}
	if t.MentionedElsewhere(t.v) {
		d.Refuse("code out of sight may need %s to be a map", t.v.Name())
	}
	if w.value && t.isEmpty() {
		d.Refuse("the code uses a value that holds nothing")
	}
	if len(decl.Specs) == 1 && (!decl.Lparen.IsValid() || t.spec.Doc == nil) {
		d.Replace(decl, w.function())
	} else {
		w.leaveGroup(decl)
	}
	for _, lookup := range t.lookups {
		w.call(lookup)
	}
	return d
}

// leaveGroup puts the function, with the variable's comment, below the group that declared it.
func (w writer) leaveGroup(decl *ast.GenDecl) {
	if w.spec.Comment != nil {
		w.d.Refuse("the edit would lose a comment")
	}
	whole, doc := analysis.Span{From: w.spec.Pos(), To: w.spec.End()}, ""
	if w.spec.Doc != nil {
		whole.From, doc = w.spec.Doc.Pos(), w.Text(w.spec.Doc)+"\n"
	}
	w.d.Delete(whole)
	w.d.AddBelow(decl, "\n"+doc+w.function())
}

// results joins those of the two that the function returns.
func (w writer) results(value, presence string) string {
	switch {
	case !w.presence:
		return value
	case !w.value:
		return presence
	}
	return value + ", " + presence
}

func (w writer) function() string {
	typ, key := w.lit.Type.(*ast.MapType), "key"
	for w.HasName(w.lit, key) {
		key += "2"
	}
	results := w.results(w.Text(typ.Value), w.d.Builtin("bool"))
	if w.value && w.presence {
		results = "(" + results + ")"
	}
	zero := ""
	if w.value {
		zero = rule.Zero(w.d, w.mapType().Elem())
	}
	// The cases follow from the entries one for one, so no test need reach them all.
	return w.d.RuleCode("func " + w.v.Name() + "(" + key + " " + w.Text(typ.Key) + ") " + results + " {\nswitch " + key + " {" + w.cases() + "}\n" +
		"return " + w.results(zero, w.d.Builtin("false")) + "\n}")
}

// cases keeps the order of the entries and the comments between them. Neighbours with one value share a case.
func (w writer) cases() string {
	var text strings.Builder
	done, open := w.lit.Lbrace+1, false
	for i, e := range w.lit.Elts {
		entry := e.(*ast.KeyValueExpr)
		gap := w.gap(done, entry.Pos())
		switch {
		case !open:
			text.WriteString(gap + "case ")
		case strings.Contains(w.TextRange(done, entry.Pos()), "\n"):
			text.WriteString(",\n")
		default:
			text.WriteString(", ")
		}
		text.WriteString(w.Text(entry.Key))
		done, open = entry.End(), i+1 < len(w.lit.Elts) && w.sharesCase(entry, w.lit.Elts[i+1].(*ast.KeyValueExpr))
		if !open {
			text.WriteString(":\nreturn " + w.results(w.Text(entry.Value), w.d.Builtin("true")))
		}
	}
	return text.String() + w.gap(done, w.lit.Rbrace)
}

func (w writer) sharesCase(entry, next *ast.KeyValueExpr) bool {
	alike := !w.value || w.Text(entry.Value) == w.Text(next.Value)
	return alike && len(w.Comments(entry.End(), next.Pos())) == 0
}

// gap returns what stands between two entries, without its comma and ending in a new line.
func (w writer) gap(from, to token.Pos) string {
	text := strings.TrimPrefix(strings.TrimLeft(w.TextRange(from, to), " \t"), ",")
	if strings.HasPrefix(strings.TrimSpace(text), "/*") {
		w.d.Refuse("the edit would lose a comment")
	}
	return strings.TrimRight(text, " \t\r\n") + "\n"
}

// call turns a look-up into a call.
func (w writer) call(lookup *ast.IndexExpr) {
	d := w.d
	// An initialiser that gets here no longer waits for the map.
	w.GuardStartUp(d, lookup)
	if w.Converted(lookup.Index) != nil && w.IsSliceOf(w.Converted(lookup.Index), types.Byte) {
		d.Refuse("a map takes string(b) without a copy, and a function may not")
	}
	if w.Overtaken(lookup, lookup.Index) {
		d.Refuse("a later call in the statement may change the key")
	}
	acts := func(call *ast.CallExpr) bool { return !w.Quiet(call) }
	if w.MayPanic(lookup.Index) && slices.ContainsFunc(w.LaterCalls(lookup), acts) {
		d.Refuse("the key may panic, and would now do so before a later call in the statement")
	}
	if w.isNeverRun(lookup) {
		d.Refuse("only the length of an array is wanted here, and a call would have to run")
	}
	d.ReplaceRange(lookup.Pos(), lookup.Lbrack+1, w.v.Name()+"(")
	d.ReplaceRange(lookup.Rbrack, lookup.Rbrack+1, ")")
	targets := w.Targets(lookup)
	switch {
	case !w.presence:
	case !w.asksPresence(lookup):
		w.ignorePresence(lookup)
	case !analysis.Blank(targets[1]) && !types.Identical(w.TypeOf(targets[1]), types.Typ[types.Bool]):
		d.Refuse("whether the key is there goes to another type than bool")
	case !w.value:
		w.dropValue(lookup, targets)
	}
}

// isNeverRun reports whether a look-up is part of a constant, or of an array that a loop may only count through.
func (w writer) isNeverRun(lookup *ast.IndexExpr) bool {
	for e := ast.Expr(lookup); e != nil; e, _ = w.Parent(e).(ast.Expr) {
		loop, _ := w.Parent(e).(*ast.RangeStmt)
		isArray := analysis.Is[*types.Array](w.Under(e)) || analysis.Is[*types.Pointer](w.Under(e))
		if w.IsConstant(e) || loop != nil && isArray {
			return true
		}
	}
	return false
}

// dropValue is for a look-up such as _, ok := m[k]. Where ok only decides an if, the call takes its place.
func (w writer) dropValue(lookup *ast.IndexExpr, targets []ast.Expr) {
	ok := w.Var(targets[1])
	test, _ := w.Parent(w.Parent(lookup)).(*ast.IfStmt)
	usedOnce := ok != nil && w.Def(ok) == targets[1] && len(w.Uses(ok)) == 1
	if test != nil && usedOnce && lookup.End() == test.Init.End() {
		not := strings.TrimSuffix(w.Text(test.Cond), ok.Name())
		if not == "" || not == "!" {
			w.d.ReplaceRange(targets[0].Pos(), lookup.Pos(), not)
			w.d.ReplaceRange(lookup.End(), test.Cond.End(), "")
			return
		}
	}
	w.d.ReplaceRange(targets[0].Pos(), targets[1].Pos(), "")
}

// ignorePresence lets a look-up that wants only the value take both results.
func (w writer) ignorePresence(lookup *ast.IndexExpr) {
	stmt, ok := w.Parent(lookup).(*ast.AssignStmt)
	isPlain := ok && (stmt.Tok == token.DEFINE || stmt.Tok == token.ASSIGN)
	if !isPlain || len(stmt.Lhs) != 1 {
		w.d.Refuse("some look-ups ask whether the key is there, and one stands in an expression")
		return
	}
	w.d.InsertAfter(stmt.Lhs[0], ", _")
}
