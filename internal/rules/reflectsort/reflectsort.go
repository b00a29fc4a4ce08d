// Package reflectsort is the cause reflect-sort.
package reflectsort

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "reflect-sort",
	Area:   "A dear way to do it",
	Title:  "sorting through reflection",
	Why:    "sort.Slice swaps elements through reflection and compares them by index, and it puts the slice and the function on the heap.",
	Remedy: "Use slices.Sort, slices.SortFunc or slices.SortStableFunc, which are compiled for the element's type.",
	Before: "sort.Slice(docs, func(i, j int) bool { return docs[i].Rev < docs[j].Rev })",
	After:  "slices.SortFunc(docs, func(a, b Doc) int { return cmp.Compare(a.Rev, b.Rev) })",
	HoldsBack: []string{
		"No edit unless the order is a chain of comparisons of the two elements, by < or by a function with no effect such as Compare or Before, and the module has Go 1.21.",
		"Graded review where an unstable sort may meet elements that are equal in order yet differ, and where a key is a float or a type parameter, which may be NaN.",
	},
}, find)

func find(p *rule.Pass) {
	for call := range analysis.Nodes[*ast.CallExpr](p.Package) {
		name := p.Called(call)
		site := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, name, "runtime.convT")}}
		s := sorting{Pass: p, call: call, stable: strings.HasSuffix(name, "Stable")}
		switch name {
		case "sort.Slice", "sort.SliceStable":
			s.readSlice()
		case "sort.Sort", "sort.Stable":
			site.Title = "sorting through an interface"
			site.Why = "Every comparison and every swap is a call through an interface, which the compiler cannot inline."
			site.Remedy, site.Withheld = s.readInterface()
		default:
			continue
		}
		switch {
		case s.keys == nil:
			site.Withheld = cmp.Or(site.Withheld, "the order is not a chain of plain comparisons of the two elements")
		case !analysis.Is[*ast.ExprStmt](p.Parent(call)):
			site.Withheld = "the call is deferred, or runs in a goroutine"
		default:
			site.Fixes = []*rule.Draft{s.fix()}
			// A function that only says which comes first may be called twice.
			last := s.keys[len(s.keys)-1]
			site.Doubtful = last.custom != nil && p.IsExactly(last.custom, types.Bool)
		}
		p.Found(site)
	}
}

// A sorting is one call.
type sorting struct {
	*rule.Pass
	call   *ast.CallExpr
	stable bool
	slice  ast.Expr
	less   *comparison
	keys   []key // nil if the order is not understood
}

func (s *sorting) readSlice() {
	if len(s.call.Args) != 2 {
		return
	}
	s.slice = ast.Unparen(s.call.Args[0])
	lit, ok := ast.Unparen(s.call.Args[1]).(*ast.FuncLit)
	if ok && analysis.Is[*types.Slice](s.Under(s.slice)) && s.Quiet(s.slice) {
		s.less = newComparison(s.Pass, s.slice, lit)
		s.keys = s.less.keys(lit.Body.List)
	}
}

// readInterface understands sort.Sort(T(x)), where T is one of sort's own slice
// types, perhaps reversed, or a slice type with the usual Len and Swap. It returns
// the advice that suits the call, and why there can be no edit, if it finds a reason.
func (s *sorting) readInterface() (remedy, withheld string) {
	arg, reversed := s.call.Args[0], false
	if inner, name := s.Call(arg); name == "sort.Reverse" {
		arg, reversed = inner.Args[0], true
	}
	if s.slice = s.Converted(arg); s.slice == nil {
		s.slice = ast.Unparen(arg)
	}
	t := s.TypeOf(arg)
	if !analysis.Is[*types.Slice](t.Underlying()) || !analysis.Is[*types.Slice](s.Under(s.slice)) {
		return "Keep what Less compares and Swap moves in one slice, and sort that with slices." + s.sortFunc() + ".", "what is sorted is not known to be one slice"
	}
	if name := analysis.TypeName(t); name == "sort.IntSlice" || name == "sort.StringSlice" {
		s.keys = []key{{descending: reversed}}
		if reversed {
			return "Use slices.Sort, which is compiled for the element's type, and then slices.Reverse.", ""
		}
		return "Use slices.Sort, which is compiled for the element's type.", ""
	}
	less := s.method(t, "Less")
	remedy = "slices." + s.sortFunc() + ", with a function that compares two elements and returns an int. It is compiled for the element's type, and needs no Len or Swap."
	if less == nil || !s.isUsual(s.method(t, "Len"), "return len(R)") || !s.isUsual(s.method(t, "Swap"), "R[I], R[J] = R[J], R[I]") {
		return "If Len counts the whole slice and Swap only exchanges two elements, use " + remedy, "Len, Less and Swap are not the usual ones of a slice type in this package"
	}
	s.less = newComparison(s.Pass, less.Recv.List[0].Names[0], less)
	s.keys = s.less.keys(less.Body.List)
	for i := range s.keys {
		s.keys[i].descending = s.keys[i].descending != reversed
	}
	return "Use " + remedy, ""
}

func (s *sorting) sortFunc() string {
	if s.stable {
		return "SortStableFunc"
	}
	return "SortFunc"
}

func (s *sorting) method(t types.Type, name string) *ast.FuncDecl {
	obj, _, _ := types.LookupFieldOrMethod(t, false, s.Pkg, name)
	fn, _ := obj.(*types.Func)
	if decl := s.Decl(fn); decl != nil && len(decl.Recv.List[0].Names) == 1 && analysis.Is[*ast.Ident](decl.Recv.List[0].Type) {
		return decl
	}
	return nil
}

// isUsual reports whether a method's body is the given statement, with R for its receiver and I and J for its parameters.
func (s *sorting) isUsual(decl *ast.FuncDecl, stmt string) bool {
	if decl == nil || len(decl.Body.List) != 1 {
		return false
	}
	pairs := []string{"R", decl.Recv.List[0].Names[0].Name}
	for i, v := range slices.Collect(s.Signature(decl).Params().Variables()) {
		pairs = append(pairs, "IJ"[i:i+1], v.Name())
	}
	return s.Text(decl.Body.List[0]) == strings.NewReplacer(pairs...).Replace(stmt) && analysis.Is[*types.Builtin](s.Lookup(decl.Body.Pos(), "len"))
}

func (s *sorting) fix() *rule.Draft {
	d := s.Draft(s.call, "sort with package slices, in the same order")
	d.NeedGo("go1.21")
	elem := s.Under(s.slice).(*types.Slice).Elem()
	for _, k := range s.keys {
		isOrdinary := k.expr != nil && k.custom == nil
		if isOrdinary && (s.IsBasic(k.expr, types.IsFloat) || analysis.Is[*types.Interface](s.Under(k.expr))) { // or a type parameter
			d.Prove("%s must not be NaN, which would now sort first", s.Text(k.expr))
		}
	}
	if !s.stable && !s.tellsApart(elem) {
		d.Prove("elements that compare equal may end up in another order; neither sort promises one")
	}
	if k := s.keys[0]; len(s.keys) == 1 && k.isPlain() && (k.expr == nil || s.less.isElement(k.expr)) {
		text := fmt.Sprintf("%s(%s)", d.Qualify("slices", "Sort"), s.Text(s.slice))
		if k.descending {
			text += fmt.Sprintf("\n%s(%s)", d.Qualify("slices", "Reverse"), s.Text(s.slice))
		}
		if !k.descending || s.InList(s.Parent(s.call)) && s.Quiet(s.slice) {
			d.Replace(s.call, text)
			return d
		}
	}
	if s.less == nil {
		d.Refuse("the reversal needs a statement of its own")
		return d
	}
	d.Replace(s.call, fmt.Sprintf("%s(%s, %s)", d.Qualify("slices", s.sortFunc()), s.Text(s.slice), s.less.function(d, s.call, elem, s.keys)))
	return d
}

// tellsApart reports whether elements that the keys call equal are equal in every way.
func (s *sorting) tellsApart(elem types.Type) bool {
	if slices.ContainsFunc(s.keys, func(k key) bool { return k.expr == nil || k.custom == nil && s.less.isElement(k.expr) }) {
		return analysis.Is[*types.Basic](elem.Underlying())
	}
	fields, ok := elem.Underlying().(*types.Struct)
	return ok && !slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool {
		return !analysis.Is[*types.Basic](f.Type().Underlying()) || !slices.ContainsFunc(s.keys, func(k key) bool {
			sel, ok := k.expr.(*ast.SelectorExpr)
			return ok && k.isPlain() && s.less.isElement(sel.X) && sel.Sel.Name == f.Name()
		})
	})
}
