package safeguards

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// This file finds what spares others: a pause before the next try, and a limit on what runs at once.

// notePause looks at a call of time.Sleep. Only one in a loop that tests for an error is taken to be there on purpose.
func (s *scanner) notePause(call *ast.CallExpr) {
	testsError := func(node ast.Node) bool {
		test, ok := node.(*ast.BinaryExpr)
		return ok && s.info.Types[test.Y].IsNil() && types.Identical(s.info.TypeOf(test.X), errorType)
	}
	if loop := s.enclosingLoop(); loop != nil && contains(loop, testsError) {
		s.add(backOff, s.constantsIn(call.Args[0]))
	}
}

// constantsIn lists the values of the outermost constants in an expression.
func (s *scanner) constantsIn(e ast.Expr) string {
	var values []string
	ast.Inspect(e, func(node ast.Node) bool {
		inner, _ := node.(ast.Expr)
		value := s.info.Types[inner].Value
		if value != nil {
			values = append(values, value.ExactString())
		}
		return value == nil
	})
	return strings.Join(values, " ")
}

// enclosingLoop returns the innermost loop around the node at hand, or nil.
func (s *scanner) enclosingLoop() ast.Node {
	for _, outer := range slices.Backward(s.stack) {
		if is[*ast.ForStmt](outer) || is[*ast.RangeStmt](outer) {
			return outer
		}
	}
	return nil
}

// noteStart looks at the start of a goroutine.
func (s *scanner) noteStart() {
	switch loop := s.enclosingLoop().(type) {
	case *ast.RangeStmt:
		s.add(several, "")
		if _, isCount := s.info.TypeOf(loop.X).Underlying().(*types.Basic); !isCount || isLength(loop.X) {
			s.add(oneForEach, "")
		}
	case *ast.ForStmt:
		s.add(several, "")
		if test, ok := loop.Cond.(*ast.BinaryExpr); ok && isLength(test.Y) && is[*ast.IncDecStmt](loop.Post) {
			s.add(oneForEach, "")
		}
	}
}

// noteSemaphore looks at a call of make. A buffered channel of nothing is one, unless it has room for all.
func (s *scanner) noteSemaphore(call *ast.CallExpr) {
	channel, ok := s.info.TypeOf(call).Underlying().(*types.Chan)
	if !ok || len(call.Args) < 2 || isLength(call.Args[1]) {
		return
	}
	if elem := channel.Elem().String(); elem == "struct{}" || elem == "bool" {
		s.add(throttle, s.constantsIn(call.Args[1]))
	}
}

func (found tallies) hasAny(f *family) bool {
	return slices.ContainsFunc(found.sorted(), func(g guard) bool { return g.family == f })
}
