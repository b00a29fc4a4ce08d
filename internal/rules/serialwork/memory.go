package serialwork

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A place is memory that all rounds can reach. The zero place is a round's own.
type place struct {
	// path leads there from a variable outside the loop: "img@12.Pix.[]."
	path string
	// index is the first index on the path that differs from round to round; empty if none does.
	index string
}

func (p place) shared() bool { return p.path != "" }

func (p place) then(step string) place {
	if p.shared() {
		p.path += step + "."
	}
	return p
}

// A value is what is known of a variable that belongs to one round.
type value struct {
	refersTo place
	// formula gives a number in terms of the loop's counter; empty if it is not known to differ between rounds.
	formula string
}

// A scope is one function's body as one round runs it.
type scope struct {
	*round
	*analysis.Package
	locals map[types.Object]value
}

// placeOf returns the shared memory that e names or refers to.
func (s *scope) placeOf(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := s.TypesInfo.ObjectOf(e).(*types.Var)
		if local, isLocal := s.locals[v]; isLocal || !ok {
			return local.refersTo
		}
		return place{path: fmt.Sprintf("%s@%d.", v.Name(), v.Pos())}
	case *ast.SelectorExpr:
		if s.TypesInfo.Selections[e] == nil {
			return s.placeOf(e.Sel)
		}
		return s.placeOf(e.X).then(e.Sel.Name)
	case *ast.IndexExpr:
		p := s.placeOf(e.X).then("[]")
		if p.shared() && p.index == "" && !analysis.Is[*types.Map](s.Under(e.X)) {
			p.index = s.formula(e.Index)
		}
		return p
	case *ast.SliceExpr:
		p := s.placeOf(e.X)
		if p.shared() && p.index == "" && e.Low != nil {
			p.index = s.formula(e.Low)
		}
		return p
	case *ast.StarExpr:
		return s.placeOf(e.X)
	case *ast.UnaryExpr:
		return s.placeOf(e.X)
	case *ast.TypeAssertExpr:
		return s.placeOf(e.X)
	case *ast.CallExpr:
		return s.firstShared(e, append([]ast.Expr{s.receiver(e)}, e.Args...))
	case *ast.CompositeLit:
		return s.firstShared(e, e.Elts)
	}
	return place{}
}

// firstShared takes what is made from shared memory to refer to it.
func (s *scope) firstShared(made ast.Expr, parts []ast.Expr) place {
	if call, ok := made.(*ast.CallExpr); ok && s.makesNew(call) || !analysis.Shares(s.TypeOf(made)) {
		return place{}
	}
	for _, part := range parts {
		if pair, ok := part.(*ast.KeyValueExpr); ok {
			part = pair.Value
		}
		if p := s.placeOf(part); p.shared() && analysis.Shares(s.TypeOf(part)) {
			return p
		}
	}
	return place{}
}

// formula returns e in terms of the loop's counter, if no two rounds are likely to agree on it.
func (s *scope) formula(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.locals[s.TypesInfo.ObjectOf(e)].formula
	case *ast.BinaryExpr:
		x, y := s.formula(e.X), s.formula(e.Y)
		// Other operators give many rounds the same number.
		keepsApart := slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.SHL}, e.Op)
		if x+y == "" || !keepsApart {
			return ""
		}
		return "(" + cmp.Or(x, types.ExprString(e.X)) + e.Op.String() + cmp.Or(y, types.ExprString(e.Y)) + ")"
	case *ast.CallExpr:
		if sel, ok := e.Fun.(*ast.SelectorExpr); ok && sel.Sel.Name == "PixOffset" && len(e.Args) == 2 {
			return s.formula(e.Args[0]) + s.formula(e.Args[1])
		}
		if s.TypesInfo.Types[e.Fun].IsType() {
			return s.formula(e.Args[0])
		}
	}
	return ""
}

// ownStorage reports whether assigning to e changes only a variable of this round, not what that refers to.
func (s *scope) ownStorage(e ast.Expr) bool {
	v, hops := s.Root(e)
	_, isLocal := s.locals[v]
	return isLocal && hops == 0 || analysis.Blank(e)
}

// conflicts reports whether one round reads what another writes.
func (r *round) conflicts() bool {
	for read := range r.reads {
		for written := range r.writes {
			// A read of the whole, such as len(rows), does not look at its elements.
			overlaps := strings.HasPrefix(read.path, written.path) || read.index != "" && strings.HasPrefix(written.path, read.path)
			if overlaps && (written.index == "" || !r.writes[place{written.path, read.index}]) {
				return true
			}
		}
	}
	return false
}
