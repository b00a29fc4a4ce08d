package safeguards

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// No search finds two inputs with one checksum, but real data does. So the source must show that a match is checked.

// hashPrimes are FNV's, by which a hash that is written out is known.
var hashPrimes = []string{"16777619", "1099511628211"}

func (s *scanner) noteHashConstant(e ast.Expr) {
	if value := s.info.Types[e].Value; value != nil && slices.Contains(hashPrimes, value.ExactString()) {
		s.add(quickHash, "")
	}
}

func (s *scanner) noteLookup(element *ast.IndexExpr) {
	if _, isMap := s.info.TypeOf(element.X).Underlying().(*types.Map); isMap {
		s.noteKey(element.Index)
	}
}

func (s *scanner) noteKey(key ast.Expr) {
	basic, ok := s.info.TypeOf(key).Underlying().(*types.Basic)
	if ok && (basic.Kind() == types.Uint32 || basic.Kind() == types.Uint64) {
		s.add(numberKey, "")
	}
}

func (s *scanner) noteEquality(e *ast.BinaryExpr) {
	if e.Op != token.EQL && e.Op != token.NEQ {
		return
	}
	for _, operand := range []ast.Expr{e.X, e.Y} {
		typed := s.info.Types[operand]
		if typed.Value != nil || typed.IsNil() {
			return
		}
		if basic, ok := typed.Type.Underlying().(*types.Basic); ok && basic.Kind() != types.String {
			return
		}
	}
	s.add(equality, "")
}

// trustsHash reports whether a function looks things up by a checksum, and never compares what it finds.
func (found tallies) trustsHash() bool {
	return found.has(quickHash, "") && found.has(numberKey, "") && !found.has(equality, "")
}
