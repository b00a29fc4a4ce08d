package shortlivedbuffer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// needsZeros reports whether the code could look at an element that it has not
// set. A slice that starts empty shows one only if it is cut past its length.
func needsZeros(l *rule.Lease, empty bool) bool {
	if l.Usage&analysis.OutOfSight != 0 {
		return true
	}
	for _, e := range l.Exprs {
		cut, _ := l.Parent(e).(*ast.SliceExpr)
		switch {
		case !empty && l.Var(e) == l.Holder:
			if !blind(l, e) {
				return true
			}
		case cut != nil && !withinLength(l.Pass, cut):
			return true
		}
	}
	return false
}

func withinLength(p *rule.Pass, cut *ast.SliceExpr) bool {
	high := cut.High
	if high == nil || p.HasValue(high, "0") {
		return true
	}
	if less, ok := high.(*ast.BinaryExpr); ok && less.Op == token.SUB && neverNegative(p, less.Y) {
		high = less.X
	}
	return p.Same(p.Measured(high), cut.X)
}

// blind reports whether a mention of the whole buffer shows none of its old contents.
func blind(l *rule.Lease, e ast.Expr) bool {
	switch outer := l.Parent(e).(type) {
	case *ast.IndexExpr:
		stmt, ok := l.Parent(outer).(*ast.AssignStmt)
		return ok && stmt.Tok == token.ASSIGN && l.Assigned(outer)
	case *ast.SliceExpr:
		if outer.High == nil {
			return outer.Low == nil && blind(l, outer)
		}
		return l.HasValue(outer.High, "0") || counted(l, outer.High)
	case *ast.CallExpr:
		name := l.Called(outer)
		return name == "len" || name == "cap" || name == "io.CopyBuffer" || filled(l.Pass, outer) == e
	}
	return false
}

// filled returns the slice whose start a call sets, for as many elements as its first result says.
func filled(p *rule.Pass, e ast.Expr) ast.Expr {
	switch call, name := p.Call(e); {
	case name == "copy":
		return ast.Unparen(call.Args[0])
	case (name == "io.ReadFull" || name == "io.ReadAtLeast") && len(call.Args) > 1:
		return ast.Unparen(call.Args[1])
	case strings.HasSuffix(name, ".Read") || strings.HasSuffix(name, ".ReadAt"):
		// The package's own readers can be seen not to keep the contract, or to count on zeros.
		fn := p.Callee(call)
		if analysis.MovesBytes(fn) && p.Decl(fn) == nil {
			return ast.Unparen(call.Args[0])
		}
	}
	return nil
}

// counted reports whether e is a variable that only ever says how much of the buffer was just filled.
func counted(l *rule.Lease, e ast.Expr) bool {
	n := l.Var(e)
	if n == nil || !analysis.DeclaredIn(n, l.Rest(l.Stmt)) || n.Kind() != types.LocalVar {
		return false
	}
	setByFill := func(id *ast.Ident) bool {
		stmt, ok := l.Parent(id).(*ast.AssignStmt)
		if !ok || stmt.Lhs[0] != ast.Expr(id) {
			return false
		}
		if stmt.Tok != token.ASSIGN && stmt.Tok != token.DEFINE {
			return false
		}
		target := filled(l.Pass, stmt.Rhs[0])
		if whole, ok := target.(*ast.SliceExpr); ok && whole.Low == nil {
			target = whole.X
		}
		return l.Var(target) == l.Holder
	}
	return (l.StartsZero(n) || setByFill(l.Def(n))) && !slices.ContainsFunc(l.Setters(n), func(id *ast.Ident) bool { return !setByFill(id) })
}

// clearing returns a statement that zeroes a slice.
func clearing(p *rule.Pass, d *rule.Draft, at ast.Node, slice string, elem types.Type) string {
	if p.GoAtLeast(at, "go1.21") {
		return d.Builtin("clear") + "(" + slice + ")"
	}
	i := "i"
	if slice == i || strings.Contains(slice, "[") {
		d.NeedGo("go1.21")
	}
	return "for " + i + " := range " + slice + " {\n" + slice + "[" + i + "] = " + rule.Zero(d, elem) + "\n}"
}
