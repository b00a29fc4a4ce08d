package fmtformatting

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// A printing is a call of fmt whose text is understood.
type printing struct {
	*rule.Pass
	call *ast.CallExpr
	text piece.List
	// guard is a statement that every fix puts first, or "".
	guard string
}

func (f printing) offer(site *rule.Site, name string) {
	targets := f.Targets(f.call)
	bothBlank := len(targets) == 2 && analysis.Blank(targets[0]) && analysis.Blank(targets[1])
	unused := analysis.Is[*ast.ExprStmt](f.Parent(f.call)) || bothBlank
	switch {
	case name[0] == 'F':
		f.offerWrite(site, unused)
	case name[0] == 'P':
		site.Withheld = "the cost of a write to standard output would stay; give it a bufio.Writer first"
	case unused:
		site.Withheld = "the result is not used"
	case name[0] == 'S':
		site.Fixes = f.stringFixes()
	case name[0] == 'A':
		site.Fixes = []*rule.Draft{f.appendFix()}
	default:
		w := f.writer("use errors.New, which is what Errorf returns when there is no %w")
		if other := f.Lookup(f.call.Pos(), "errors"); other != nil && !analysis.Is[*types.PkgName](other) {
			w.D.Refuse("the name errors means something else here, and the gain is not worth a second import")
		}
		if f.text.MayBeOperand(f.Pass) {
			w.D.DropsCopy(f.call)
		}
		w.D.Replace(f.call, w.D.Qualify("errors", "New")+"("+w.Concat(f.text)+")")
		site.Fixes, site.Doubtful = []*rule.Draft{w.D}, true
	}
}

func (f printing) writer(how string) piece.Writer {
	d := f.Draft(f.call, "%s; the arguments' types are known, so the text is identical", how)
	if f.guard != "" {
		d.AddAbove(f.Parent(f.call), d.RuleCode(f.guard))
	}
	return piece.Writer{P: f.Pass, D: d}
}

func (f printing) stringFixes() []*rule.Draft {
	stmt := analysis.Enclosing[ast.Stmt](f, f.call)
	if sink, text, ok := piece.Written(f.Pass, stmt); ok && text == f.call {
		if d := f.writeFix(stmt, sink); !d.Refused() {
			return []*rule.Draft{d}
		}
	}
	concat, converted := f.concatFix(), f.text.Converted()
	switch {
	case converted == 0 || len(f.text) == 1 && !concat.Refused():
		return []*rule.Draft{concat}
	case converted == 1:
		return []*rule.Draft{concat, f.bufferFix()}
	}
	if d := f.bufferFix(); d != nil && !d.Refused() && (d.Safe() || !concat.Safe()) {
		return []*rule.Draft{d}
	}
	return []*rule.Draft{concat}
}

// concatFix: fmt.Sprintf("%s@%d", s, n) becomes s + "@" + strconv.Itoa(n).
func (f printing) concatFix() *rule.Draft {
	w := f.writer("use concatenation and strconv")
	text := f.text
	if host := f.Host(f.call); host != nil {
		var saves string
		if saves, text = w.SaveArrays(host, text); saves != "" {
			w.D.AddAbove(host, strings.TrimSpace(saves))
		}
	}
	expr := w.Concat(text)
	outer := f.Parent(f.call)
	bare := len(text) == 1 && text[0].Kind == piece.String && expr != f.Operand(text[0].Expr) && expr == f.Text(text[0].Expr)
	isIndexed := (analysis.Is[*ast.SliceExpr](outer) || analysis.Is[*ast.IndexExpr](outer)) && outer.Pos() == f.call.Pos()
	if isIndexed && (len(text) > 1 || bare) {
		expr = "(" + expr + ")"
	}
	constant := !slices.ContainsFunc(text, func(c piece.Piece) bool {
		return c.Kind != piece.Literal && (c.Kind == piece.Method || !f.IsConstant(c.Expr))
	})
	isOperand := analysis.Is[ast.Expr](outer) && !analysis.Is[*ast.CallExpr](outer)
	if constant && (isOperand || analysis.Is[*ast.CaseClause](outer)) {
		w.D.Refuse("a constant here might not compile") // as a repeated key or case, or an index out of range
	}
	if text.MayBeOperand(f.Pass) {
		w.D.DropsCopy(f.call)
	}
	if f.Overtaken(f.call, text.Operands()...) {
		w.D.Refuse("a later call in the statement may change an argument")
	}
	w.D.Replace(f.call, expr)
	return w.D
}

// bufferFix appends the pieces to a buffer on the stack, so that only the result is allocated.
func (f printing) bufferFix() *rule.Draft {
	host := f.Host(f.call)
	if host == nil {
		return nil
	}
	w := f.writer("append the pieces to a buffer on the stack")
	name := f.LocalName(host, "b", "buf", "text")
	saves, text := w.SaveArrays(host, f.text)
	size := (text.Size(f.Pass)*2 + 63) &^ 63
	w.D.GrowsFrame(host, int64(size))
	w.D.AddAbove(host, fmt.Sprintf("%s%s := %s([]byte, 0, %d)\n%s", saves, name, w.D.Builtin("make"), size, w.Statements(piece.Sink{Type: piece.Slice, Name: name}, text)))
	if outer, _ := f.Call(f.Parent(f.call)); outer != nil && f.Converted(outer) != nil && types.Identical(f.TypeOf(outer), types.NewSlice(types.Typ[types.Byte])) {
		w.D.ChangesCapacity(outer)
		w.D.Replace(outer, name)
	} else {
		w.D.Replace(f.call, w.D.Builtin("string")+"("+name+")")
	}
	return w.D
}

func (f printing) writeFix(stmt ast.Stmt, sink piece.Sink) *rule.Draft {
	w := f.writer("write the pieces straight to " + sink.Name)
	w.Rewrite(stmt, sink, f.text)
	return w.D
}

func (f printing) offerWrite(site *rule.Site, unused bool) {
	to, stmt := f.call.Args[0], analysis.Enclosing[ast.Stmt](f, f.call)
	sink, isSink := piece.SinkOf(f.Pass, to)
	if isSink && sink.Type != piece.Slice && unused && f.InList(stmt) {
		if d := f.writeFix(stmt, sink); !d.Refused() {
			site.Fixes = []*rule.Draft{d}
			return
		}
	}
	// One Write, as fmt makes. io.WriteString could reach another method.
	w := f.writer("make the text with concatenation and strconv, and write it in one call")
	if !f.Quiet(f.call.Args[0]) || !f.OrderFree(append(f.text.Operands(), to)) || f.IsNil(to) {
		w.D.Refuse("a call among the arguments may change another of them")
	}
	if !isSink && f.writerCountsFrames() {
		w.D.Review("a Write method of this package looks up the stack, which now lacks fmt's frame; check that this code never calls it")
	}
	if isSink && sink.Type != piece.Slice {
		w.D.Replace(f.call, sink.Name+".WriteString("+w.Concat(f.text)+")")
	} else if analysis.TypeName(f.TypeOf(to)) == "os.File" {
		w.D.Replace(f.call, f.Operand(to)+".WriteString("+w.Concat(f.text)+")")
	} else {
		w.D.Replace(f.call, f.Operand(to)+".Write([]byte("+w.Concat(f.text)+"))")
	}
	site.Fixes, site.Doubtful = []*rule.Draft{w.D}, true
	if d := f.lineFix(to); d != nil && !d.Refused() && !w.D.Refused() && w.D.Safe() == d.Safe() {
		site.Fixes[0] = d
	}
}

// lineFix makes the text of a write in a loop in one buffer for all the rounds.
// A Write may not keep what it is given.
func (f printing) lineFix(to ast.Expr) *rule.Draft {
	host, loop := f.Host(f.call), f.OutermostLoop(f.call, token.NoPos)
	if host == nil || loop == nil || !f.InList(loop) {
		return nil
	}
	// The edit could change which of two panics comes first.
	if f.MayPanic(to) && slices.ContainsFunc(f.text.Operands(), f.MayPanic) {
		return nil
	}
	w := f.writer("append the pieces to a buffer that the loop reuses, and write it in one call")
	w.D.KeepsDuring(loop)
	name := f.LocalName(loop, "line", "buf", "text")
	saves, text := w.SaveArrays(host, f.text)
	w.D.AddAbove(loop, "var "+name+" []"+w.D.Builtin("byte"))
	w.D.AddAbove(host, fmt.Sprintf("%s%s = %[2]s[:0]\n%s", saves, name, w.Statements(piece.Sink{Type: piece.Slice, Name: name}, text)))
	if sink, ok := piece.SinkOf(f.Pass, to); ok && sink.Type != piece.Slice {
		to = sink.Expr
	}
	w.D.Replace(f.call, f.Operand(to)+".Write("+name+")")
	return w.D
}

func (f printing) appendFix() *rule.Draft {
	to := f.call.Args[0]
	if stmt, ok := f.Parent(f.call).(*ast.AssignStmt); ok && len(stmt.Lhs) == 1 && f.Same(stmt.Lhs[0], to) && f.InList(stmt) {
		if sink, ok := piece.SinkOf(f.Pass, to); ok {
			if d := f.writeFix(stmt, sink); !d.Refused() {
				return d
			}
		}
	}
	w := f.writer("append the text, made with concatenation and strconv")
	if !types.Identical(f.TypeOf(to), f.TypeOf(f.call)) || f.IsNil(to) {
		w.D.Replace(f.call, fmt.Sprintf("%s([]byte(%s), %s...)", w.D.Builtin("append"), f.Text(to), w.Concat(f.text)))
	} else {
		w.D.Replace(f.call, fmt.Sprintf("%s(%s, %s...)", w.D.Builtin("append"), f.Text(to), w.Concat(f.text)))
	}
	if !f.OrderFree(append(f.text.Operands(), to)) {
		w.D.Refuse("a call among the arguments may change another of them")
	}
	return w.D
}

// writerCountsFrames reports whether one of the package's Write methods asks who called it, as one that feeds a logger does.
func (f printing) writerCountsFrames() bool {
	asks := func(_ types.Object, n ast.Node) bool {
		return analysis.Any(n, func(call *ast.CallExpr) bool { return f.CallIs(call, analysis.SeesCallers) })
	}
	return analysis.Cached(f.Package, "a writer counts frames", nil, func() bool {
		return slices.ContainsFunc(f.Methods("Write"), func(fn *types.Func) bool {
			decl := f.Decl(fn)
			return decl != nil && (asks(nil, decl) || f.Reaches(decl, "a count of frames", asks) != nil)
		})
	})
}
