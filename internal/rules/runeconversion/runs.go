package runeconversion

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A run is a loop that counts the runes at one end for which a test holds:
//
//	i := 0                                  j := len(x)
//	for i < len(x) && test(x[i]) { i++ }    for j > 0 && test(x[j-1]) { j-- }
type run struct {
	loop     *ast.ForStmt
	over     *types.Var
	step     *ast.IncDecStmt
	cond     *ast.BinaryExpr // the bound, and the test
	elements []ast.Expr
}

func (f *family) findRuns() {
	for _, element := range f.indexes {
		r, ok := f.readRun(element)
		if !ok {
			continue
		}
		i := slices.IndexFunc(f.runs, func(known run) bool { return known.loop == r.loop })
		if i < 0 {
			i, f.runs = len(f.runs), append(f.runs, r)
		}
		if f.runs[i].over == r.over {
			f.runs[i].elements = append(f.runs[i].elements, element)
		}
	}
}

func (f *family) readRun(element *ast.IndexExpr) (r run, ok bool) {
	r.over = f.Var(element.X)
	r.loop, ok = f.Loop(element).(*ast.ForStmt)
	if !ok || r.over == nil || f.Reassigned(r.over) {
		return r, false
	}
	if r.loop.Init != nil || r.loop.Post != nil || len(r.loop.Body.List) != 1 {
		return r, false
	}
	r.step, _ = r.loop.Body.List[0].(*ast.IncDecStmt)
	r.cond, _ = r.loop.Cond.(*ast.BinaryExpr)
	if r.step == nil || r.cond == nil || r.cond.Op != token.LAND {
		return r, false
	}
	counter := f.Var(r.step.X)
	bound, ok := r.cond.X.(*ast.BinaryExpr)
	if !ok || !f.Private(counter) || f.Var(bound.X) != counter {
		return r, false
	}
	// The counter must still have the value that it was declared with.
	start, _ := f.Init(counter)
	if f.SetBetween(counter, counter.Pos(), r.loop.Pos()) || f.OutermostLoop(r.loop, counter.Pos()) != nil || f.HasGoto(f.Func(r.loop)) {
		return r, false
	}
	return r, start != nil && analysis.Within(element, r.cond.Y) && f.startsAtEnd(r, element, start, bound)
}

// startsAtEnd reports whether element is the first or the last rune on the first round, and the bound stops at the other end.
func (f *family) startsAtEnd(r run, element *ast.IndexExpr, start ast.Expr, bound *ast.BinaryExpr) bool {
	isLength := func(e ast.Expr) bool { return f.Same(f.Measured(f.Source(e)), element.X) }
	atCounter := f.Same(element.Index, r.step.X)
	if r.step.Tok == token.INC {
		return atCounter && f.HasValue(start, "0") && bound.Op == token.LSS && isLength(bound.Y)
	}
	if !f.HasValue(bound.Y, "0") {
		return false
	}
	if atCounter {
		return bound.Op == token.GEQ && f.fromEnd(&ast.IndexExpr{X: element.X, Index: start}) == 1
	}
	before, ok := element.Index.(*ast.BinaryExpr)
	isBefore := ok && before.Op == token.SUB && f.Same(before.X, r.step.X) && f.HasValue(before.Y, "1")
	return isBefore && bound.Op == token.GTR && isLength(start)
}

func (w *writer) rewriteRun(r run) {
	char := w.name(r.loop.Cond, "r", "char")
	for _, element := range r.elements {
		w.rewrite.Set(element, char)
	}
	w.dropped = append(w.dropped, r.cond.X)
	before, after := fmt.Sprintf("for _, %s := range %s {", char, w.holder(r.over)), ""
	if r.step.Tok == token.DEC {
		rest, size := w.name(r.loop.Cond, "rest"), w.name(r.loop.Cond, "size", "width")
		before = fmt.Sprintf("for %s := %s; %[1]s != \"\"; {\n%[3]s, %[4]s := %[5]s(%[1]s)",
			rest, w.holder(r.over), char, size, w.d.QualifyAt(r.loop, "unicode/utf8", "DecodeLastRuneInString"))
		after = fmt.Sprintf("\n%s = %[1]s[:len(%[1]s)-%s]", rest, size)
	}
	w.rewrite.SetLater(header(r.loop), func() string {
		test := w.rewrite.Text(r.cond.Y)
		if analysis.Is[*ast.BinaryExpr](r.cond.Y) {
			test = "(" + test + ")"
		}
		return before + "\nif !" + test + " {\nbreak\n}" + after
	})
}
