package piece

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// The types that text can be added to piece by piece, with the same result as all at once.
const (
	Slice    = "[]byte"
	Builder  = "strings.Builder"
	buffer   = "bytes.Buffer"
	buffered = "bufio.Writer"
)

// A Sink is where text goes.
type Sink struct {
	Type string
	Name string   // its source
	Expr ast.Expr // nil for one that the fix declares
}

// SinkOf returns the buffer that e is or points to. A type that only embeds one
// is none, since it may have write methods of its own.
func SinkOf(p *rule.Pass, e ast.Expr) (Sink, bool) {
	e = analysis.Pointee(e)
	s := Sink{Type: analysis.TypeName(p.TypeOf(e)), Name: p.Operand(e), Expr: e}
	if p.IsSliceOf(e, types.Byte) && s.Type == "" {
		s.Type = Slice
	}
	return s, p.IsPlace(e) && slices.Contains([]string{Slice, Builder, buffer, buffered}, s.Type)
}

// Written recognises a statement that does nothing but add one string to a
// sink: b.WriteString(text), b.Write([]byte(text)), io.WriteString(b, text) or
// b = append(b, text...).
func Written(p *rule.Pass, stmt ast.Node) (sink Sink, text ast.Expr, ok bool) {
	var to ast.Expr
	if _, call, name := p.Replaced(stmt); name == "append" && call.Ellipsis.IsValid() {
		to, text = call.Args[0], call.Args[1]
	}
	if alone, ok := stmt.(*ast.ExprStmt); ok {
		call, name := p.Call(alone.X)
		writes := strings.HasSuffix(name, ".WriteString") || strings.HasSuffix(name, ".Write")
		if name == "io.WriteString" && len(call.Args) == 2 {
			to, text = call.Args[0], call.Args[1]
		} else if writes && len(call.Args) == 1 && p.Callee(call).Signature().Recv() != nil {
			to, text = analysis.Operand(call, analysis.Receiver), call.Args[0]
		}
	}
	if to == nil || !p.InList(stmt) {
		return sink, nil, false
	}
	if from := p.Converted(text); from != nil && p.IsSliceOf(text, types.Byte) {
		text = from
	}
	sink, ok = SinkOf(p, to)
	return sink, ast.Unparen(text), ok && p.IsBasic(text, types.IsString)
}

// Statements returns those that add the text to a sink, one piece each.
func (w Writer) Statements(s Sink, l List) string {
	var lines []string
	for _, c := range l {
		lines = append(lines, w.statement(s, c))
	}
	return strings.Join(lines, "\n")
}

func (w Writer) statement(s Sink, c Piece) string {
	switch {
	case s.Type == Slice:
		return s.Name + " = " + w.appended(s.Name, c)
	case List{c}.Converted() > 0 && (!c.upper || c.width != 0):
		return s.Name + ".Write(" + w.appended(w.spare(s, c), c) + ")"
	case c.isByte():
		return s.Name + ".WriteByte(" + strconv.QuoteRune(rune(c.Text[0])) + ")"
	case c.Kind == Bytes:
		return s.Name + ".Write(" + w.source(c) + ")"
	case c.Kind == Rune && !c.quoted:
		return s.Name + ".WriteRune(" + w.as(c, "rune") + ")"
	}
	return s.Name + ".WriteString(" + w.str(c) + ")"
}

// spare returns an empty slice in which a piece can be made without allocating.
func (w Writer) spare(s Sink, c Piece) string {
	// A new Buffer has no room yet, so the piece would get an array of its own.
	used := s.Type == buffer && !w.unshared(s) && w.P.GoAtLeast(c.Expr, "go1.21")
	if used || s.Type == buffered && w.P.GoAtLeast(c.Expr, "go1.18") {
		return s.Name + ".AvailableBuffer()"
	}
	return w.D.Scratch("scratch", "[64]byte") + "[:0]"
}

// Rewrite replaces stmt, which adds the text to a sink all at once, by one write a piece.
func (w Writer) Rewrite(stmt ast.Stmt, s Sink, l List) {
	if !l.OrderFree(w.P) || slices.ContainsFunc(l.Operands(), func(e ast.Expr) bool { return w.movesSink(e, s) }) {
		w.D.Refuse("a call among the operands may change another of them")
	}
	if len(l) == 0 {
		w.D.Refuse("nothing is written")
	}
	readsLater := len(l) > 1 && slices.ContainsFunc(l[1:], func(c Piece) bool { return c.readsMemory(w.P) })
	if readsLater && s.Type != Builder && !w.unshared(s) {
		w.D.Refuse("the bytes may lie in the buffer that they are written to")
	}
	saves := ""
	if w.needsSaving(s, l) {
		saves, l = w.Save(stmt, l, func(c Piece) bool { return !w.P.Settled(c.Expr) || w.P.MayPanic(c.Expr) || w.mentions(c.Expr, s) })
	} else {
		saves, l = w.SaveArrays(stmt, l)
	}
	w.D.Replace(stmt, saves+w.Statements(s, l))
}

// movesSink reports whether evaluating e may make the sink's name mean another one.
func (w Writer) movesSink(e ast.Expr, s Sink) bool {
	place := s.Expr
	for !analysis.Is[*types.Pointer](w.P.Under(place)) && s.Type != Slice {
		switch part := place.(type) {
		case *ast.Ident:
			return false
		case *ast.SelectorExpr:
			place = part.X
		default:
			return !w.P.Quiet(e)
		}
	}
	return w.P.MayAffect(e, place)
}

// needsSaving reports whether an operand could see the earlier pieces in the
// sink, or by panicking leave them there for others to see.
func (w Writer) needsSaving(s Sink, l List) bool {
	alone := w.unshared(s)
	for i, c := range l {
		if c.Kind == Literal || i == 0 && alone {
			continue
		}
		noticed := !w.P.Quiet(c.Expr) || i > 0 && w.P.MayPanic(c.Expr)
		if w.mentions(c.Expr, s) || !alone && noticed {
			return true
		}
	}
	return false
}

func (w Writer) mentions(e ast.Expr, s Sink) bool { return len(w.P.Occurrences(s.Expr, e)) > 0 }

// unshared reports whether the sink is new in its function, which alone touches it until it returns.
func (w Writer) unshared(s Sink) bool {
	p := w.P
	v := p.Var(s.Expr)
	switch {
	case v == nil, v.Kind() != types.LocalVar, s.Type == buffered, p.Captured(v):
		return false
	case s.Type == Slice:
		return p.OnlyGrows(s.Expr)
	}
	init, _ := p.Init(v)
	if !p.StartsZero(v) && p.Called(init) != "new" && !analysis.Is[*ast.CompositeLit](analysis.Pointee(init)) {
		return false
	}
	return analysis.Cached(p.Package, "unshared sink", v, func() bool {
		return !slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool {
			call, name := p.User(id)
			method, own := strings.CutPrefix(name, s.Type+".")
			lends := method == "Bytes" || method == "Next"
			prints := strings.HasPrefix(name, "fmt.Fprint") || name == "io.WriteString"
			late := analysis.Is[*ast.DeferStmt](p.Parent(call))
			known := own && !lends || prints
			return !known || late
		})
	})
}

// SaveArrays is Save for the arrays that must be in a variable.
func (w Writer) SaveArrays(at ast.Stmt, l List) (string, List) {
	if !slices.ContainsFunc(l, func(c Piece) bool { return c.unaddressable(w.P) }) {
		return "", l
	}
	return w.Save(at, l, func(c Piece) bool { return c.unaddressable(w.P) || !w.P.Settled(c.Expr) })
}

// Save returns a statement for the place of at that puts the chosen operands in
// variables, and the list that uses those.
func (w Writer) Save(at ast.Stmt, l List, chosen func(Piece) bool) (string, List) {
	l = slices.Clone(l)
	var names, values []string
	for i, c := range l {
		if c.Kind != Literal && !w.P.IsConstant(c.Expr) && chosen(c) {
			l[i].saved = w.P.LocalName(at, nameFor(c)...)
			names, values = append(names, l[i].saved), append(values, w.P.Text(c.Expr))
		}
	}
	if len(names) == 0 {
		return "", l
	}
	w.D.CheckJumps(at)
	return strings.Join(names, ", ") + " := " + strings.Join(values, ", ") + "\n", l
}

func nameFor(c Piece) []string {
	general := map[Kind]string{Int: "num", Float: "num", Hex: "sum", Rune: "char", Bool: "flag"}[c.Kind]
	if general == "" {
		general = "text"
	}
	e := c.Expr
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 0 {
		e = call.Fun
	}
	sel, ok := e.(*ast.SelectorExpr)
	if !ok {
		return []string{general}
	}
	return []string{rule.Lower(sel.Sel.Name), general}
}
