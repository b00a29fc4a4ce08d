package costlycomparator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// obstacle finds the elements, and says why there can be no edit, or returns "".
func (s *sorting) obstacle() string {
	stmt := s.Parent(s.call)
	sig := s.Signature(s.compare)
	switch {
	case sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0:
		return "the comparison is generic"
	case s.collects && (s.Host(s.call) == nil || analysis.Is[*ast.ExprStmt](stmt)):
		return "the elements come from an iterator; collect them in a slice first"
	case s.collects && (s.receiver != nil || s.Var(s.call.Args[1]) != nil):
		return "the comparison is a value; collect the elements in a slice first"
	case s.collects && !s.hasOwnType(s.slice):
		return "the iterator takes its type from the call"
	case s.collects:
		return s.elementObstacle()
	case !analysis.Is[*ast.ExprStmt](stmt) || !s.InList(stmt):
		return "the sort is not a statement of its own"
	case !analysis.Is[*types.Slice](s.Under(s.slice)):
		return "what is sorted is not known to be a slice"
	case analysis.Is[*ast.FuncLit](s.compare) && !s.IsPlace(s.slice):
		return "what is sorted is not a variable"
	case !s.byIndex:
		return s.elementObstacle()
	}
	body := analysis.Body(s.compare)
	for _, e := range s.Occurrences(s.slice, body) {
		element, ok := s.Parent(e).(*ast.IndexExpr)
		if !ok || !slices.Contains(s.sides[:], s.Var(element.Index)) {
			return "the comparison uses the slice for more than its two elements"
		}
		s.elements = append(s.elements, element)
	}
	for _, side := range s.sides {
		for _, id := range s.Uses(side) {
			// The keyed elements move just as the plain ones did, so i < j keeps its meaning.
			order, ok := s.Parent(id).(*ast.BinaryExpr)
			breaksTie := ok && strings.ContainsAny(order.Op.String(), "<>")
			if call := s.fetchAt(id); call != nil {
				s.fetches = append(s.fetches, call)
			} else if !breaksTie && !analysis.WithinAny(id, s.elements) {
				return "the comparison uses an index for more than its element"
			}
		}
	}
	return ""
}

// fetchAt returns the call that an index is given to, if that only uses it to look in the slice.
func (s *sorting) fetchAt(index *ast.Ident) *ast.CallExpr {
	call, ok := s.Parent(index).(*ast.CallExpr)
	if !ok || len(call.Args) != 1 || s.CodeOf(call) == nil {
		return nil
	}
	code := s.CodeOf(call)
	isSlice := func(e ast.Expr) bool { return s.Same(e, s.slice) }
	if method, ok := code.(*ast.FuncDecl); ok {
		less, isMethod := s.compare.(*ast.FuncDecl)
		if !isMethod || s.pathOf(less, analysis.Operand(call, analysis.Receiver)) != "R" {
			return nil
		}
		path, _ := s.usualPath(s.usual[0], s.usual[1])
		isSlice = func(e ast.Expr) bool { return s.pathOf(method, e) == path }
	}
	for _, id := range s.Uses(s.Signature(code).Params().At(0)) {
		if element, ok := s.Parent(id).(*ast.IndexExpr); !ok || !isSlice(element.X) {
			return nil
		}
	}
	return call
}

// hasOwnType rules out nil, and a generic function that leaves its type arguments to be inferred.
func (s *sorting) hasOwnType(e ast.Expr) bool {
	fn := s.Callee(&ast.CallExpr{Fun: e})
	isGeneric := fn != nil && fn.Signature().TypeParams().Len() > 0
	return !isGeneric && !s.IsNil(e)
}

func (s *sorting) elementObstacle() string {
	for _, side := range s.sides {
		if !types.Identical(side.Type(), s.elem()) {
			return "the comparison takes another type than the elements have"
		}
		for _, id := range s.Setters(side) {
			if stmt, ok := s.Parent(id).(*ast.AssignStmt); ok && stmt.Tok == token.DEFINE {
				return "the comparison declares " + side.Name() + " again"
			}
		}
	}
	if s.IsPlace(s.slice) && len(s.Occurrences(s.slice, analysis.Body(s.compare))) > 0 {
		return "the comparison looks at the slice while it is sorted"
	}
	return ""
}
