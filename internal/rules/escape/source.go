package escape

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// The sizes from which short-lived-buffer has the edits, in bytes.
const (
	smallestPooledSlice = 64
	smallestPooledArray = 256
)

// A local is memory that one call of a function uses, and whose address puts it on the heap.
type local struct {
	*rule.Pass
	v *types.Var
	// isPointer says that the memory is not v, but what v is declared with: a make, a new or the address of a literal.
	isPointer bool
	typ       types.Type // of the memory
	loans     []loan
}

// find matches only what it has an edit for. The compiler names the other escapes; see Matches.
func find(p *rule.Pass) {
	if p.Pkg.Path() == "runtime" {
		return
	}
	for id := range analysis.InFuncs[*ast.Ident](p.Package) {
		v, _ := p.TypesInfo.Defs[id].(*types.Var)
		if x := localOf(p, v); x != nil && !p.RunsOnce(id) {
			x.report(id, "moving the variable "+v.Name()+" to the heap", x.copyWhereKept(), x.callConcretely(), x.declareOnce(), x.keepInReceiver())
		}
	}
	for lit := range analysis.InFuncs[*ast.CompositeLit](p.Package) {
		if x := literalOf(p, lit); x != nil && !p.RunsOnce(lit) {
			x.report(lit, "allocating a slice for one call", x.callConcretely())
		}
	}
}

// localOf returns nil unless v has or makes memory that escapes.
func localOf(p *rule.Pass, v *types.Var) *local {
	if v == nil || v.IsField() {
		return nil
	}
	if v.Kind() == types.ResultVar || len(p.Uses(v)) == 0 {
		return nil
	}
	x := &local{Pass: p, v: v, typ: v.Type()}
	init, _ := p.Init(v)
	call, name := p.Call(init)
	switch slice, _ := v.Type().(*types.Slice); {
	case name == "make" && slice != nil && len(call.Args) == 2:
		n, known := p.IntValue(call.Args[1])
		if !known || n*p.SizeOf(slice.Elem()) >= smallestPooledSlice || p.Loop(init) != nil {
			return nil
		}
		x.isPointer, x.typ = true, types.NewArray(slice.Elem(), n)
	case name == "new", analysis.IsAddress(init) && analysis.Is[*ast.CompositeLit](analysis.Pointee(init)):
		pointer, ok := v.Type().(*types.Pointer)
		if !ok {
			return nil
		}
		x.isPointer, x.typ = true, pointer.Elem()
	case analysis.Is[*ast.CompositeLit](init) && slice != nil:
		x.isPointer, x.typ = true, types.NewArray(slice.Elem(), int64(len(init.(*ast.CompositeLit).Elts)))
	case len(p.Setters(v)) == 0:
		return nil // nothing takes its address
	}
	if x.loans = loansOf(p, v, x.isPointer); len(x.loans) == 0 || x.isBuffer() {
		return nil
	}
	return x
}

// isBuffer reports whether short-lived-buffer answers for the memory.
func (x *local) isBuffer() bool {
	if name := analysis.TypeName(x.typ); name == "bytes.Buffer" || name == "strings.Builder" {
		return true
	}
	isLarge := analysis.Is[*types.Array](x.typ) && x.SizeOf(x.typ) >= smallestPooledArray
	isLargeArray := isLarge && !x.isPointer
	return isLargeArray && x.Loop(x.Def(x.v)) == nil && worst(x.loans) < kept
}

// literalOf is localOf for the slice in w.Write([]byte{c}).
func literalOf(p *rule.Pass, lit *ast.CompositeLit) *local {
	if !analysis.Is[*types.Slice](p.Under(lit)) || !analysis.Is[*ast.CallExpr](p.Parent(lit)) {
		return nil
	}
	l := loan{Pass: p}
	if l.followPointer(lit); l.fate == stays || l.address != lit {
		return nil
	}
	typ := types.NewArray(p.Under(lit).(*types.Slice).Elem(), int64(len(lit.Elts)))
	return &local{Pass: p, isPointer: true, typ: typ, loans: []loan{l}}
}

func (x *local) report(n ast.Node, title string, fixes ...*rule.Draft) {
	fixes = slices.DeleteFunc(fixes, func(d *rule.Draft) bool { return d == nil || d.Refused() })
	if len(fixes) == 0 {
		return
	}
	first, taker := x.loans[0], "keeps its address"
	if first.call != nil {
		taker = "hands it to " + types.ExprString(first.call.Fun)
	}
	x.Found(rule.Site{
		Node: n, Title: title, Costs: []rule.Cost{x.Cost(n, allocators...)}, Fixes: fixes, Doubtful: true,
		Why: fmt.Sprintf("The compiler cannot show that it is dropped, since line %d %s. So it is allocated each time, whichever way the code goes.",
			x.Fset.Position(first.address.Pos()).Line, taker),
	})
}
