package repeatedconstantwork

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// huge is more bytes than any machine has. An estimate stops there, and then counts as unknown.
const huge = 1 << 50

// smallObject is the guess at a string, or at whatever else a call makes.
const smallObject = 32

// footprint estimates how many bytes the value of a type keeps alive, from the code that builds it.
// What is written out in the source or embedded counts as nothing, since the binary holds as much already.
func (f *finder) footprint(typ types.Type, builders ...ast.Node) int64 {
	if tuple, ok := typ.(*types.Tuple); ok {
		typ = tuple.At(0).Type()
	}
	bytes := f.SizeOf(typ)
	if kind := kindOf(typ); !analysis.HoldsPointers(typ) || kind != "Table" && kind != "Value" {
		return bytes // a template and its kin are about as large as their text
	}
	for _, n := range builders {
		bytes += f.allocated(n)
	}
	if bytes >= huge {
		return rule.UnknownSize
	}
	return bytes
}

// allocated estimates the bytes that running n allocates.
func (f *finder) allocated(root ast.Node) (bytes int64) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			bytes = min(bytes+product(f.rounds(n.(ast.Stmt)), f.allocated(analysis.Body(n))), huge)
			if ranged, ok := n.(*ast.RangeStmt); ok {
				bytes += f.allocated(ranged.X)
			}
			return false
		case *ast.CallExpr:
			bytes += f.allocatedByCall(n)
		case *ast.IndexExpr:
			if m, ok := f.Under(n.X).(*types.Map); ok && f.Assigned(n) {
				bytes += f.MapSlot(m.Key(), m.Elem())
			}
		case *ast.AssignStmt:
			if n.Tok == token.ADD_ASSIGN && f.IsBasic(n.Lhs[0], types.IsString) {
				bytes += smallObject
			}
		case *ast.Ident:
			if v, ok := f.TypesInfo.Defs[n].(*types.Var); ok && analysis.Is[*types.Array](v.Type().Underlying()) {
				bytes += f.SizeOf(v.Type())
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND && analysis.Is[*ast.CompositeLit](n.X) {
				bytes += f.SizeOf(f.TypeOf(n.X))
			}
		}
		bytes = min(bytes, huge)
		return true
	})
	return bytes
}

func (f *finder) allocatedByCall(call *ast.CallExpr) int64 {
	name := f.Called(call)
	switch slice, _ := f.Under(call).(*types.Slice); {
	case name == "new":
		return f.SizeOf(f.Under(call).(*types.Pointer).Elem())
	case name == "make" && len(call.Args) > 1 && slice != nil:
		return product(f.count(call.Args[len(call.Args)-1]), f.SizeOf(slice.Elem()))
	case name == "make" && len(call.Args) > 1:
		return product(f.count(call.Args[1]), smallObject)
	case name == "append" && slice != nil:
		return max(int64(len(call.Args)-1)*f.SizeOf(slice.Elem()), smallObject)
	case strings.HasSuffix(name, ".Repeat"), strings.HasSuffix(name, ".Grow"):
		return product(f.count(call.Args[len(call.Args)-1]), smallObject)
	case strings.HasPrefix(name, "compress/"), name == "math/big.Int.Exp", name == "math/big.Int.Lsh":
		return huge // a little input may give any amount
	}
	if decl := f.CalledDecl(call); decl != nil {
		bytes := analysis.Cached(f.Package, "allocated", decl, func() *int64 { return new(f.allocated(decl.Body)) })
		if bytes == nil {
			return huge // it calls itself
		}
		return *bytes
	}
	switch fn := f.Callee(call); {
	case fn != nil && !f.IsStandard(fn.Pkg()) && analysis.HoldsPointers(f.TypeOf(call)):
		return huge
	case fn != nil:
		return smallObject
	}
	return 0
}

// written is the guess at the length of data that the source spells out.
const written = 256

// rounds estimates how often a loop runs.
func (f *finder) rounds(loop ast.Stmt) int64 {
	if c := f.CounterOf(loop); c.Var != nil && c.Step > 0 {
		return f.count(c.To)
	} else if c.Var != nil {
		return f.count(c.From)
	}
	ranged, ok := loop.(*ast.RangeStmt)
	switch {
	case !ok:
		return huge
	case f.IsBasic(ranged.X, types.IsInteger):
		return f.count(ranged.X)
	}
	return f.length(ranged.X)
}

// count returns the value of an integer, or a guess at it.
func (f *finder) count(e ast.Expr) int64 {
	if n, known := f.KnownInt(e); known {
		return min(max(n, 0), huge)
	}
	source := f.Source(e)
	if of := f.Measured(source); of != nil {
		return f.length(of)
	}
	switch sum, _ := source.(*ast.BinaryExpr); {
	case sum == nil:
		return huge
	case sum.Op == token.ADD:
		return f.count(sum.X) + f.count(sum.Y)
	case sum.Op == token.MUL:
		return product(f.count(sum.X), f.count(sum.Y))
	case sum.Op == token.SUB, sum.Op == token.QUO, sum.Op == token.SHR:
		return f.count(sum.X)
	}
	return huge
}

// length guesses len(e). Data that is large by itself has been counted where it was made.
func (f *finder) length(e ast.Expr) int64 {
	if array, ok := f.Under(e).(*types.Array); ok {
		return array.Len()
	}
	if call, name := f.Call(f.Source(e)); name == "make" && len(call.Args) > 1 {
		return f.count(call.Args[1])
	}
	if lit, ok := f.Source(e).(*ast.CompositeLit); ok {
		return int64(len(lit.Elts))
	}
	return written
}

func product(a, b int64) int64 {
	if a != 0 && b > huge/a {
		return huge
	}
	return a * b
}
