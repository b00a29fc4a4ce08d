package serialwork

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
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
	info   *types.Info
	locals map[types.Object]value
}

// placeOf returns the shared memory that e names or refers to.
func (s *scope) placeOf(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := s.info.ObjectOf(e).(*types.Var)
		if local, isLocal := s.locals[v]; isLocal || !ok {
			return local.refersTo
		}
		return place{path: fmt.Sprintf("%s@%d.", v.Name(), v.Pos())}
	case *ast.SelectorExpr:
		if s.info.Selections[e] == nil {
			return s.placeOf(e.Sel)
		}
		return s.placeOf(e.X).then(e.Sel.Name)
	case *ast.IndexExpr:
		p := s.placeOf(e.X).then("[]")
		if p.shared() && p.index == "" && !isMap(s.info.TypeOf(e.X)) {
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
	case *ast.KeyValueExpr:
		return s.placeOf(e.Value)
	}
	return place{}
}

// firstShared takes what is made from shared memory to refer to it.
func (s *scope) firstShared(made ast.Expr, parts []ast.Expr) place {
	if call, ok := made.(*ast.CallExpr); ok && s.makesNew(call) || !refers(s.info.TypeOf(made)) {
		return place{}
	}
	for _, part := range parts {
		if pair, ok := part.(*ast.KeyValueExpr); ok {
			part = pair.Value
		}
		if part != nil && refers(s.info.TypeOf(part)) {
			if p := s.placeOf(part); p.shared() {
				return p
			}
		}
	}
	return place{}
}

func refers(t types.Type) bool { return t != nil && analysis.Shares(t) }

func isMap(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Map)
	return ok
}

// formula returns e in terms of the loop's counter, if no two rounds are likely to agree on it.
func (s *scope) formula(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.locals[s.info.ObjectOf(e)].formula
	case *ast.BinaryExpr:
		x, y := s.formula(e.X), s.formula(e.Y)
		if x == "" && y == "" || e.Op != token.ADD && e.Op != token.SUB && e.Op != token.MUL && e.Op != token.SHL {
			return ""
		}
		return "(" + orText(x, e.X) + e.Op.String() + orText(y, e.Y) + ")"
	case *ast.CallExpr:
		if sel, ok := e.Fun.(*ast.SelectorExpr); ok && sel.Sel.Name == "PixOffset" && len(e.Args) == 2 {
			return s.formula(e.Args[0]) + s.formula(e.Args[1])
		}
		if s.info.Types[e.Fun].IsType() {
			return s.formula(e.Args[0])
		}
	}
	return ""
}

func orText(formula string, e ast.Expr) string {
	if formula == "" {
		return types.ExprString(e)
	}
	return formula
}

// ownStorage reports whether assigning to e changes only a variable of this round, not what that refers to.
func (s *scope) ownStorage(e ast.Expr) bool {
	var inner ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		_, isLocal := s.locals[s.info.ObjectOf(e)]
		return isLocal || e.Name == "_"
	case *ast.SelectorExpr:
		inner = e.X
	case *ast.IndexExpr:
		inner = e.X
	}
	if inner == nil || s.info.TypeOf(inner) == nil {
		return false
	}
	switch s.info.TypeOf(inner).Underlying().(type) {
	case *types.Struct, *types.Array:
		return s.ownStorage(inner)
	}
	return false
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

func (p place) isElement() bool { return strings.Contains(p.path, "[]") }
