package stringconcat

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// A building is a fix that sends the target's text to a sink.
type building struct {
	*target
	w    piece.Writer
	sink piece.Sink
}

// mentions lists the places in n that name the target, other than its declaration.
func (t *target) mentions(n ast.Node) []ast.Expr {
	return slices.DeleteFunc(t.Occurrences(t.expr, n), func(e ast.Expr) bool { return e == t.Def(t.Var(t.expr)) })
}

// convert changes a local variable's type, and every use of it to suit. It
// returns nil for any other target. loop, if not nil, gives a size.
func (t *target) convert(kind string, loop ast.Stmt) *rule.Draft {
	v := t.Var(t.expr)
	if v == nil || v.Kind() != types.LocalVar || t.Declaration(t.Def(v)) == nil {
		return nil
	}
	decl := t.Declaration(t.Def(v))
	init, _ := t.Init(v)
	d := t.Draft(decl, "make %s a %s, which grows in place and ends up with the same text", v.Name(), kind)
	b := building{t, piece.Writer{P: t.Pass, D: d}, piece.Sink{Type: kind, Name: v.Name()}}
	text := ""
	if kind == piece.Slice {
		if !b.onlyBytesAreRead() {
			return nil
		}
		d.GrowsFrame(decl, int64(b.size(init)))
		text = fmt.Sprintf("%s := %s([]byte, 0, %d)", v.Name(), d.Builtin("make"), b.size(init))
	} else if text = "var " + v.Name() + " " + d.Qualify("strings", "Builder"); loop == nil {
		text += fmt.Sprintf("\n%s.Grow(%d)", v.Name(), b.size(init))
	}
	if init != nil {
		if t.HasName(init, v.Name()) {
			d.Refuse("the first value names another %s", v.Name())
		}
		if first := b.writes(init, decl); first != "" {
			text += "\n" + first
		}
	}
	d.Replace(decl, text)
	b.rewriteUses(t.scope)
	// A closure may run in another goroutine, and Grow would stand outside the loop's lock.
	if loop != nil && len(t.assignments(loop)) == 0 && (!t.Captured(v) || t.Computes(loop)) {
		b.grow(loop, "")
	}
	return d
}

// around builds the text in a new Builder while one loop runs.
func (t *target) around(loop ast.Stmt) *rule.Draft {
	d := t.Draft(loop, "collect the loop's text in a strings.Builder, and set %s after it", t.Text(t.expr))
	if !t.InList(loop) || t.Exits(analysis.Body(loop), loop)&analysis.Jumps != 0 || t.usedInClosure(loop) {
		d.Refuse("the loop can be left, or the string seen, before the text is stored")
		return d
	}
	v := t.Var(t.expr)
	returns := t.Exits(analysis.Body(loop), loop)&analysis.Returns != 0
	root, _ := t.Root(t.expr)
	isOnePlace := root != nil && !analysis.Has[*ast.IndexExpr](t.expr)
	switch {
	case v != nil && !t.Exposed(v):
		if analysis.ReturnsBare(loop, v) {
			d.Refuse("a bare return would miss the loop's text")
		}
	case returns || !isOnePlace, v == nil && t.SetBetween(root, loop.Pos(), loop.End()):
		d.Refuse("the string must be up to date whenever the loop is left, and the same one throughout")
	default:
		d.Review("%s is now read before the loop and set after it; nothing that the loop calls, no other goroutine and no recover may use it meanwhile", t.Text(t.expr))
	}
	name := t.LocalName(loop, "sb", "builder")
	b := building{t, piece.Writer{P: t.Pass, D: d}, piece.Sink{Type: piece.Builder, Name: name}}
	b.grow(loop, fmt.Sprintf("var %s %s\n%[1]s.WriteString(%[3]s)", name, d.Qualify("strings", "Builder"), d.As(t.expr, types.String)))
	b.rewriteUses(loop)
	if !t.Terminates(loop) {
		d.AddBelow(loop, t.Text(t.expr)+" = "+b.read())
	}
	return d
}

func (t *target) usedInClosure(loop ast.Stmt) bool {
	return slices.ContainsFunc(t.mentions(loop), func(e ast.Expr) bool { return t.Func(e) != t.Func(loop) })
}

func (t *target) stepAt(n ast.Node) (step, bool) {
	stmt, _ := n.(*ast.AssignStmt)
	if stmt == nil {
		return step{}, false
	}
	i, found := slices.BinarySearchFunc(t.steps, stmt.Pos(), func(s step, pos token.Pos) int { return cmp.Compare(s.stmt.Pos(), pos) })
	if !found {
		return step{}, false
	}
	return t.steps[i], true
}

// assignments returns the mentions in n that set the target other than by a step.
func (t *target) assignments(n ast.Node) []ast.Expr {
	return slices.DeleteFunc(t.mentions(n), func(e ast.Expr) bool {
		_, isStep := t.stepAt(t.Parent(e))
		return isStep || !t.Sets(e)
	})
}

func (b building) rewriteUses(region ast.Node) {
	d := b.w.D
	for _, e := range b.mentions(region) {
		outer := b.Parent(e)
		if s, isStep := b.stepAt(outer); isStep && b.Assigned(e) {
			b.rewriteStep(s)
			continue
		}
		stmt, _ := analysis.Enclosing[ast.Stmt](b, e).(*ast.AssignStmt)
		if s, isStep := b.stepAt(stmt); isStep && stmt.Tok == token.ASSIGN && len(s.operands) > 0 && e.Pos() < s.operands[0].Pos() {
			continue // the s of s = s + x
		}
		switch call, name := b.Call(outer); {
		case b.sink.Type == piece.Builder && b.isReset(e):
			fieldMayShow := b.sink.Expr != nil && (b.MayPanic(stmt.Rhs[0]) || b.namesField(stmt.Rhs[0]))
			if b.mayTouch(stmt.Rhs[0]) || fieldMayShow {
				d.Refuse("a call may change the string while its new value is made")
			}
			d.Replace(stmt, joinLines(b.sink.Name+".Reset()", b.writes(stmt.Rhs[0], stmt)))
		case b.Sets(e):
			d.Refuse("the string is also set in a way that a Builder cannot follow")
		case b.sink.Type == piece.Slice:
			d.ChangesCapacity(call)
			d.Replace(call, b.sink.Name)
		case name == "len":
			d.Replace(call, b.sink.Name+".Len()")
		default:
			b.rewriteRead(e)
		}
	}
}

func (b building) rewriteRead(e ast.Expr) {
	if test, ok := b.Parent(e).(*ast.BinaryExpr); ok && (test.Op == token.EQL || test.Op == token.NEQ) {
		if b.HasValue(test.Y, `""`) {
			b.w.D.Replace(test, b.sink.Name+".Len()"+map[token.Token]string{token.EQL: " == 0", token.NEQ: " > 0"}[test.Op])
			return
		}
	}
	// A variable is read after the calls beside it, but String is a call among them.
	if v := b.Var(b.expr); v != nil && !b.Private(v) || b.sink.Expr != nil {
		if slices.ContainsFunc(b.LaterCalls(e), func(call *ast.CallExpr) bool { return b.mayTouch(call) }) {
			b.w.D.Refuse("a call may change the string in the statement that reads it")
		}
	}
	defer b.w.D.Move(b.w.D.Move(e))
	b.w.D.Replace(e, b.read())
}

func (b building) read() string {
	text := b.sink.Name + ".String()"
	if !b.IsExactly(b.expr, types.String) {
		text = b.w.D.Type(b.TypeOf(b.expr)) + "(" + text + ")"
	}
	return text
}

// mayTouch reports whether evaluating e could use a captured target, or by
// panicking let a deferred function see it half written.
func (b building) mayTouch(e ast.Expr) bool {
	if b.sink.Expr != nil {
		return b.reachesField(e)
	}
	v := b.Var(b.expr)
	if v == nil || !b.Captured(v) {
		return false
	}
	return b.MayPanic(e) && b.Defers(b.scope) || analysis.Any(e, func(call *ast.CallExpr) bool {
		runsCode := b.Builtin(call) == "" && b.Converted(call) == nil
		return runsCode && (b.Callee(call) == nil || !b.Quiet(call))
	})
}

func (b building) rewriteStep(s step) {
	d := b.w.D
	if s.operands == nil {
		d.Refuse("text is put in front of the string")
		return
	}
	first, last := s.operands[0], s.operands[len(s.operands)-1]
	if slices.ContainsFunc(s.operands, b.mayTouch) {
		d.Refuse("a call may use the string while it is added to")
	}
	text := s.text(b.Pass)
	readsItself := slices.ContainsFunc(s.operands, func(e ast.Expr) bool { return len(b.mentions(e)) > 0 || b.sink.Expr != nil && b.namesField(e) })
	// A field outlives a panic, and must not be left with half of the step.
	halfDone := b.sink.Expr != nil && len(text) > 1 && slices.ContainsFunc(text[1:].Operands(), b.MayPanic)
	inParts := len(text) > 0 && !halfDone && text.OrderFree(b.Pass)
	replaceable := b.InList(s.stmt) && !b.HasComment(s.stmt)
	if inParts && !readsItself && replaceable {
		d.Replace(s.stmt, b.statements(s.stmt, text))
		return
	}
	// One write keeps the order of evaluation, the comments and the reads inside.
	defer d.Move(d.Move(s.stmt))
	open, end := b.sink.Name+".WriteString(", ")"
	if b.sink.Type == piece.Slice {
		open, end = fmt.Sprintf("%s = %s(%[1]s, ", b.sink.Name, d.Builtin("append")), "...)"
	} else if !b.IsExactly(b.expr, types.String) {
		open, end = open+d.Builtin("string")+"(", "))"
	}
	d.ReplaceRange(s.stmt.Pos(), first.Pos(), open)
	d.InsertAfter(last, end)
}

// writes returns the statements that add e's text, in the place of at.
func (b building) writes(e ast.Expr, at ast.Stmt) string {
	text := piece.Join(piece.Split(b.Pass, e))
	if !text.OrderFree(b.Pass) || b.HasComment(e) {
		text = piece.List{{Kind: piece.String, Expr: e}}
	}
	return b.statements(at, text)
}

func (b building) statements(at ast.Stmt, text piece.List) string {
	defer b.w.D.Move(b.w.D.Move(at))
	return b.w.Statements(b.sink, text)
}

// grow puts text above the loop, and after it a call of Grow if the loop's size can be told.
func (b building) grow(loop ast.Stmt, text string) {
	var adds []bound.Add
	for _, s := range b.steps {
		adds = append(adds, bound.Add{Stmt: s.stmt, Count: s.text(b.Pass).Size(b.Pass)})
	}
	// A Builder that grows by itself is nearly as good, so only a plain size is worth its lines.
	trial := b.Draft(loop, "")
	if over, ok := loop.(*ast.RangeStmt); !ok || !analysis.Has[*ast.CallExpr](over.X) {
		size := bound.Of(b.Pass, trial, loop, adds, 1)
		inHeader := len(b.mentions(loop)) > len(b.mentions(analysis.Body(loop)))
		if trial.Safe() && size.Prelude == "" && !inHeader {
			text = joinLines(text, b.sink.Name+".Grow("+size.Size+")")
		}
	}
	if text != "" {
		b.w.D.AddAbove(loop, text)
	}
}

// size guesses the length of all the text, rounded up.
func (b building) size(init ast.Expr) int {
	size := 0
	if init != nil {
		size = piece.Split(b.Pass, init).Size(b.Pass)
	}
	for _, s := range b.steps {
		text := s.text(b.Pass)
		size += text.Size(b.Pass) + 4*len(text.Operands())
	}
	return (size + 31) &^ 31
}

// onlyBytesAreRead reports whether the one read of the target is a []byte(s)
// that runs at most once, after every step.
func (b building) onlyBytesAreRead() bool {
	all := b.mentions(b.scope)
	last, inSteps := all[len(all)-1], len(b.steps)
	for _, s := range b.steps {
		if s.stmt.Tok == token.ASSIGN {
			inSteps++
		}
	}
	conversion, _ := b.Call(b.Parent(last))
	if len(all) != inSteps+1 || conversion == nil || b.Converted(conversion) == nil || last.Pos() < b.steps[len(b.steps)-1].stmt.End() {
		return false
	}
	return types.Identical(b.TypeOf(conversion), types.NewSlice(types.Typ[types.Byte])) &&
		b.OutermostLoop(last, b.Var(b.expr).Pos()) == nil && !b.HasGoto(b.scope)
}

func joinLines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

// isReset reports whether a mention is the left side of a statement that starts the text afresh.
func (b building) isReset(e ast.Expr) bool {
	return b.AssignedValue(e) != nil && b.InList(b.Parent(e)) && len(b.mentions(b.Parent(e))) == 1
}
