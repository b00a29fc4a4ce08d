package runeconversion

import (
	"go/ast"
	"go/types"
	"strconv"

	"github.com/pitstop/pitstop/internal/analysis"
)

// addsEnding reports whether call is the append in return string(append(x[:n], '…')). That
// overwrites a rune of x, so x must be the function's own, and of no more use to it.
func (f *family) addsEnding(call *ast.CallExpr, e ast.Expr) bool {
	cut, isCut := e.(*ast.SliceExpr)
	if !isCut || f.Called(call) != "append" || call.Args[0] != e {
		return false
	}
	back, _ := f.Parent(call).(*ast.CallExpr)
	if back == nil || f.Converted(back) == nil || !f.IsExactly(back, types.String) {
		return false
	}
	ret, _ := f.Parent(back).(*ast.ReturnStmt)
	if ret == nil || len(ret.Results) != 1 {
		return false
	}
	if v := f.Var(cut.X); v != nil && f.Captured(v) {
		return false
	}
	_, known := f.endingOf(call)
	return known && converted(f.Pass, f.Source(cut.X)) != nil
}

// endingOf returns the constant characters that a call appends.
func (f *family) endingOf(call *ast.CallExpr) (string, bool) {
	if call.Ellipsis.IsValid() {
		from := converted(f.Pass, call.Args[1])
		if from == nil || !f.IsConstant(from) {
			return "", false
		}
		text, known := f.StringValue(from)
		return string([]rune(text)), known
	}
	var ending []rune
	for _, arg := range call.Args[1:] {
		n, known := f.IntValue(arg)
		if !known {
			return "", false
		}
		ending = append(ending, rune(n))
	}
	return string(ending), len(ending) > 0
}

// rewriteEnding joins strings instead. The sum is a copy, as the conversion was.
func (w *writer) rewriteEnding(call *ast.CallExpr) {
	ending, _ := w.endingOf(call)
	text := strconv.Quote(ending)
	// A named constant keeps its name.
	from := converted(w.Pass, call.Args[1])
	if analysis.Is[*ast.Ident](from) && w.HasValue(from, text) && w.IsExactly(from, types.String) {
		text = w.Text(from)
	}
	w.rewrite.SetLater(w.Parent(call), func() string { return w.rewrite.Text(call.Args[0]) + " + " + text })
}
