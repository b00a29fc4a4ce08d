package repeatedconstantwork

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// worthKeeping reports whether building a value again is a fault. It is not
// where the code needs a new value, unless building it is dear.
func (f *finder) worthKeeping(n ast.Node, typ types.Type, usage analysis.Usage) bool {
	w := f.weigh(n)
	if usage&(analysis.Changed|analysis.Returned|analysis.Kept) != 0 {
		return w == heavy || w == looped && usage == analysis.Returned
	}
	basic, scalar := typ.Underlying().(*types.Basic)
	return !scalar || w == heavy || basic.Info()&types.IsString != 0
}

// judge grades sharing one value of a type among all calls.
func (f *finder) judge(d *rule.Draft, typ types.Type, usage analysis.Usage) {
	kind := kindOf(typ)
	switch {
	case usage&(analysis.Changed|analysis.Compared) != 0:
		d.Refuse("the value is changed or compared by address afterwards, so calls cannot share one")
	case usage&(analysis.Returned|analysis.Kept) != 0 && !slices.Contains([]string{"Replacer", "Template", "Encoding"}, kind):
		d.Refuse("the value, or a part of it, is returned or stored, and whoever gets it may change it")
	case usage.Outlives():
		d.Review("the value leaves this function's sight and is now shared by all calls; check that nothing changes it")
	}
}

// kindOf returns a word for what a value is, to end its name with.
func kindOf(typ types.Type) string {
	if tuple, ok := typ.(*types.Tuple); ok {
		typ = tuple.At(0).Type()
	}
	switch analysis.TypeName(typ) {
	case "strings.Replacer":
		return "Replacer"
	case "text/template.Template", "html/template.Template":
		return "Template"
	case "encoding/base64.Encoding", "encoding/base32.Encoding":
		return "Encoding"
	case "time.Location":
		return "Zone"
	}
	switch typ.Underlying().(type) {
	case *types.Map, *types.Slice, *types.Array:
		return "Table"
	}
	return "Value"
}

// refuseState refuses a value that may hold a function with variables of its
// own, which each call now gets afresh.
func (f *finder) refuseState(d *rule.Draft, builder ast.Node) {
	hasState := func(_ types.Object, n ast.Node) bool { return analysis.Any(n, f.holdsState) }
	if hasState(nil, builder) || f.Reaches(builder, "a function with state", hasState) != nil {
		d.Refuse("it may hold a function that has state, which calls would then share")
	}
}

func (f *finder) holdsState(e ast.Expr) bool {
	if call, ok := f.Parent(e).(*ast.CallExpr); ok {
		fn := f.Callee(call)
		if ast.Unparen(call.Fun) == e || fn != nil && f.IsStandard(fn.Pkg()) {
			return false // called on the spot
		}
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		return slices.ContainsFunc(f.Free(e), func(v *types.Var) bool { return !f.Fixed(v) })
	case *ast.SelectorExpr:
		sel := f.TypesInfo.Selections[e]
		return sel != nil && sel.Kind() == types.MethodVal
	}
	return f.givesIterator(e) && !analysis.Is[*ast.RangeStmt](f.Parent(e))
}

// givesIterator reports whether e is a call of another package that gives a
// function. Some, as those of strings.SplitSeq and strings.Lines, work only once.
func (f *finder) givesIterator(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && f.Callee(call) != nil && f.Decl(f.Callee(call)) == nil && analysis.Is[*types.Signature](f.Under(call))
}

// byPointer reports whether v is an array that code from pos on only indexes
// and measures. A pointer then serves as well, and saves a copy on each call.
func (f *finder) byPointer(v *types.Var, from token.Pos) bool {
	return v != nil && analysis.Is[*types.Array](v.Type()) && !slices.ContainsFunc(f.Uses(v), func(id *ast.Ident) bool {
		outer := f.Parent(id)
		readsPart := analysis.Is[*ast.IndexExpr](outer) || f.Called(outer) == "len"
		return id.Pos() >= from && (f.Sets(id) || !readsPart)
	})
}

// reviewExported lowers the grade if the value depends on a variable that other packages could change.
func (f *finder) reviewExported(d *rule.Draft, builder ast.Node) {
	exported := func(obj types.Object, _ ast.Node) bool {
		return analysis.Is[*types.Var](obj) && obj.Exported() && !analysis.IsError(obj.Type())
	}
	if v := f.Reaches(builder, "an exported variable", exported); v != nil && f.Pkg.Name() != "main" {
		d.Review("the value depends on %s; check that no other package changes that", v.Name())
	}
	for _, v := range f.Free(builder) {
		if init, _ := f.Init(v); init != nil {
			f.reviewExported(d, init)
		}
	}
}
