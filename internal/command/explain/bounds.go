package explain

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// lastColumn is the largest column that the compiler can report.
const lastColumn = 254

// noteRemovedChecks notes each indexing that needs a bounds check and has none left.
func (t *target) noteRemovedChecks() {
	var sites []inspector.Cursor
	// A check that stands at no bracket and no call could belong to any indexing of its line.
	unplaced := slices.DeleteFunc(slices.Clone(t.notes), func(d compiler.Decision) bool { return d.Kind != compiler.BoundsCheck })
	for c := range t.node.Preorder((*ast.IndexExpr)(nil), (*ast.SliceExpr)(nil), (*ast.CallExpr)(nil)) {
		unplaced = slices.DeleteFunc(unplaced, t.isAt(bracket(c.Node()), compiler.BoundsCheck))
		if t.needsCheck(c.Node()) && t.inOwnCode(c) {
			sites = append(sites, c)
		}
	}
	for _, c := range sites {
		pos := bracket(c.Node())
		at := t.position(pos)
		doubtful := at.Column > lastColumn || slices.ContainsFunc(unplaced, func(d compiler.Decision) bool { return d.Line == at.Line })
		if !doubtful && !slices.ContainsFunc(t.notes, t.isAt(pos, compiler.BoundsCheck)) {
			t.note(checkRemoved, pos, "the bounds check in %s is removed", compiler.Tidy(types.ExprString(c.Node().(ast.Expr))))
		}
	}
}

// bracket is the position that the compiler gives an indexing or a call.
func bracket(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.SliceExpr:
		return n.Lbrack
	}
	return n.(*ast.CallExpr).Lparen
}

// needsCheck reports whether n indexes something whose bounds the language does not already settle.
func (t *target) needsCheck(n ast.Node) bool {
	var operand ast.Expr
	var indexes []ast.Expr
	switch n := n.(type) {
	case *ast.IndexExpr:
		operand, indexes = n.X, []ast.Expr{n.Index}
	case *ast.SliceExpr:
		operand, indexes = n.X, slices.DeleteFunc([]ast.Expr{n.Low, n.High, n.Max}, func(e ast.Expr) bool { return e == nil })
	}
	x := t.pkg.TypesInfo.Types[operand]
	if len(indexes) == 0 || !x.IsValue() {
		return false
	}
	variable := slices.ContainsFunc(indexes, func(e ast.Expr) bool { return t.pkg.TypesInfo.Types[e].Value == nil })
	switch coreType(x.Type).(type) {
	case *types.Slice:
		return true
	case *types.Basic:
		return variable || x.Value == nil
	case *types.Array, *types.Pointer:
		return variable
	}
	return false
}

// coreType is the underlying type; for a type parameter, that of the first type that it allows.
func coreType(t types.Type) types.Type {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			if core := coreType(embedded); core != nil {
				return core
			}
		}
		return nil
	case *types.Union:
		return coreType(u.Term(0).Type())
	default:
		return u
	}
}

// inOwnCode reports whether the code at c has instructions under its own lines.
// What the compiler decides in an inlined closure stands at the call instead.
func (t *target) inOwnCode(c inspector.Cursor) bool {
	for around := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.RangeStmt)(nil)) {
		if loop, ok := around.Node().(*ast.RangeStmt); ok {
			if _, overFunc := coreType(t.pkg.TypesInfo.TypeOf(loop.X)).(*types.Signature); !overFunc || c.Node().Pos() < loop.Body.Pos() {
				continue
			}
		}
		return t.hasCode(around.Node())
	}
	return false
}
