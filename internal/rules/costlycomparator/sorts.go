package costlycomparator

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A sorting is one call that sorts, with its comparison.
type sorting struct {
	*rule.Pass
	call *ast.CallExpr
	// sorter is the function that will sort the keyed elements: "sort.Slice".
	sorter   string
	reversed bool
	// collects says that the call takes an iterator, and returns its elements in a new slice.
	collects bool
	// compare is a function literal or a declaration. Its sides are two indexes, or two elements.
	compare ast.Node
	sides   [2]*types.Var
	byIndex bool
	// slice is what is sorted: as a Less method writes it, or else as the call does.
	slice ast.Expr
	// elements are the places where a comparison by index writes slice[i] or slice[j].
	elements []ast.Expr
	// fetches are the calls to which it gives an index, and which only look at that element.
	fetches []*ast.CallExpr
	// receiver is the value whose method compare is, or nil.
	receiver ast.Expr
	// usual holds the Len and Swap beside a Less.
	usual    []*ast.FuncDecl
	withheld string
}

// readSort returns nil unless call sorts by a comparison whose source is at hand.
func readSort(p *rule.Pass, call *ast.CallExpr) *sorting {
	s := &sorting{Pass: p, call: call, sorter: p.Called(call)}
	switch s.sorter {
	case "sort.Slice", "sort.SliceStable":
		s.byIndex = true
		s.readFunction()
	case "slices.SortFunc", "slices.SortStableFunc":
		s.readFunction()
	case "slices.SortedFunc", "slices.SortedStableFunc":
		s.sorter, s.collects = strings.Replace(s.sorter, "Sorted", "Sort", 1), true
		s.readFunction()
	case "sort.Sort", "sort.Stable":
		s.sorter = map[string]string{"sort.Sort": "sort.Slice", "sort.Stable": "sort.SliceStable"}[s.sorter]
		s.readInterface()
	case "container/heap.Push", "container/heap.Init":
		s.readInterface()
		s.withheld = "a heap outlives the call; keep each key in its element"
	}
	if s.compare == nil {
		return nil
	}
	if s.withheld == "" {
		s.withheld = s.obstacle()
	}
	return s
}

// elem returns the type of what is sorted.
func (s *sorting) elem() types.Type {
	if s.collects {
		return s.Under(s.call).(*types.Slice).Elem()
	}
	return s.Under(s.slice).(*types.Slice).Elem()
}

// readFunction reads a sort whose second argument is a literal, a function, a method value or a method expression.
func (s *sorting) readFunction() {
	if len(s.call.Args) != 2 {
		return
	}
	s.slice = ast.Unparen(s.call.Args[0])
	arg := ast.Unparen(s.call.Args[1])
	if lit, ok := s.Source(arg).(*ast.FuncLit); ok {
		s.setComparison(lit, nil)
		return
	}
	decl := s.Decl(s.Callee(&ast.CallExpr{Fun: arg}))
	if decl == nil {
		return
	}
	var first *types.Var
	if sel, ok := arg.(*ast.SelectorExpr); ok && s.TypesInfo.Selections[sel].Kind() == types.MethodExpr {
		first = s.Signature(decl).Recv()
	} else if ok {
		s.receiver = sel.X
	}
	s.setComparison(decl, first)
	if s.byIndex {
		s.withheld = "the comparison finds its elements in another way than the call does"
	}
}

// setComparison takes the sides from fn's parameters, after first if that is not nil.
func (s *sorting) setComparison(fn ast.Node, first *types.Var) {
	sides := slices.Collect(s.Signature(fn).Params().Variables())
	if first != nil {
		sides = slices.Insert(sides, 0, first)
	}
	if len(sides) == 2 {
		s.compare, s.sides = fn, [2]*types.Var(sides)
	}
}

func (s *sorting) readInterface() {
	s.receiver, s.byIndex = ast.Unparen(s.call.Args[0]), true
	if inner, name := s.Call(s.receiver); name == "sort.Reverse" {
		s.receiver, s.reversed = ast.Unparen(inner.Args[0]), true
	}
	less, length, swap := s.method("Less"), s.method("Len"), s.method("Swap")
	if less == nil {
		return
	}
	s.setComparison(less, nil)
	s.usual = []*ast.FuncDecl{length, swap}
	path, ok := s.usualPath(length, swap)
	for index := range analysis.Inside[*ast.IndexExpr](less.Body) {
		if ok && s.pathOf(less, index.X) == path {
			s.slice = ast.Unparen(index.X)
		}
	}
	// Less may leave it to other methods to look at the elements.
	if ok && s.slice == nil && s.Text(length.Recv) == s.Text(less.Recv) {
		s.slice = s.Measured(length.Body.List[0].(*ast.ReturnStmt).Results[0])
	}
	if s.slice == nil {
		s.withheld = "Len, Less and Swap are not the usual ones of one slice"
	}
}

// method returns a method that the receiver's own type declares.
func (s *sorting) method(name string) *ast.FuncDecl {
	obj, index, _ := types.LookupFieldOrMethod(s.TypeOf(s.receiver), false, s.Pkg, name)
	if fn, ok := obj.(*types.Func); ok && len(index) == 1 {
		return s.Decl(fn)
	}
	return nil
}

// pathOf returns how e follows from a method's receiver, such as "R" or "R.items"; or "".
func (s *sorting) pathOf(method *ast.FuncDecl, e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if s.Var(e) == s.Signature(method).Recv() {
			return "R"
		}
	case *ast.StarExpr:
		return s.pathOf(method, e.X)
	case *ast.SelectorExpr:
		if base := s.pathOf(method, e.X); base != "" {
			return base + "." + e.Sel.Name
		}
	}
	return ""
}

// usualPath returns the path of x if Len is return len(x), and Swap is x[i], x[j] = x[j], x[i].
func (s *sorting) usualPath(length, swap *ast.FuncDecl) (path string, ok bool) {
	isShort := func(decl *ast.FuncDecl) bool { return decl != nil && len(decl.Body.List) == 1 }
	if !isShort(length) || !isShort(swap) {
		return "", false
	}
	ret, _ := length.Body.List[0].(*ast.ReturnStmt)
	exchange, _ := swap.Body.List[0].(*ast.AssignStmt)
	if ret == nil || exchange == nil {
		return "", false
	}
	if len(ret.Results) != 1 || len(exchange.Rhs) != 2 {
		return "", false
	}
	path = s.pathOf(length, s.Measured(ret.Results[0]))
	for i, place := range exchange.Lhs {
		element, ok := place.(*ast.IndexExpr)
		if !ok || s.pathOf(swap, element.X) != path || !s.Same(place, exchange.Rhs[1-i]) {
			return "", false
		}
		if v := s.Var(element.Index); v == nil || v.Kind() != types.ParamVar {
			return "", false
		}
	}
	return path, path != "" && !s.Same(exchange.Lhs[0], exchange.Lhs[1])
}
