package quadraticsearch

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// readHelper reads a call of one of the package's functions that does nothing but search.
func readHelper(p *rule.Pass, call *ast.CallExpr) *search {
	fn := p.Callee(call)
	decl := p.Decl(fn)
	if decl == nil || fn.Signature().Variadic() || len(call.Args) != fn.Signature().Params().Len() {
		return nil
	}
	s := readBody(p, decl.Body.List)
	isGeneric := fn.Signature().TypeParams() != nil || fn.Signature().RecvTypeParams() != nil
	if s == nil || s.key != nil && isGeneric {
		return nil
	}
	argument := func(e ast.Expr) ast.Expr {
		v := p.Var(e)
		if i := analysis.ParamIndex(fn, v); i >= 0 {
			return ast.Unparen(call.Args[i])
		}
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && v != nil && v == fn.Signature().Recv() && len(p.TypesInfo.Selections[sel].Index()) == 1 {
			return ast.Unparen(sel.X)
		}
		return nil
	}
	base, wanted := argument(s.list.base), argument(s.wanted)
	operands := len(call.Args)
	if decl.Recv != nil {
		operands++
	}
	if base == nil || wanted == nil || operands != 2 || p.IsNil(base) {
		return nil
	}
	isPlainParameter := s.list.field == nil && decl.Recv == nil
	if s.answer == start && (!isPlainParameter || len(p.Uses(p.Var(s.list.base))) != s.listUses()) {
		return nil
	}
	if s.list.base = base; s.list.field == nil {
		s.list = listOf(p, base)
	}
	s.inner, s.at, s.wanted, s.walk = s.at, call, wanted, nil
	return s
}

// readBody reads a return of a library's search, or a loop that returns what it finds.
func readBody(p *rule.Pass, body []ast.Stmt) *search {
	if len(body) == 0 || len(body) > 2 {
		return nil
	}
	miss, ok := body[len(body)-1].(*ast.ReturnStmt)
	if !ok || len(miss.Results) == 0 {
		return nil
	}
	if call, name := p.Call(miss.Results[0]); len(body) == 1 {
		if len(miss.Results) > 1 {
			return nil
		}
		return readLibrary(p, call, name)
	}
	s := readLoop(p, body[0])
	if s == nil || s.walk.narrowed || len(s.walk.hit) != 1 {
		return nil
	}
	hit, ok := s.walk.hit[0].(*ast.ReturnStmt)
	if !ok || len(hit.Results) != len(miss.Results) {
		return nil
	}
	last := len(hit.Results) - 1
	flags := last <= 1 && s.HasValue(hit.Results[last], "true") && s.HasValue(miss.Results[last], "false")
	found, none := hit.Results[0], miss.Results[0]
	// In an interface, 0 is not the zero value.
	boxed := types.IsInterface(p.Signature(p.Func(miss)).Results().At(0).Type()) && !p.IsNil(none)
	missesWithZero := (last == 0 || flags) && s.isZero(none) && !boxed
	switch {
	case last == 0 && flags:
		s.answer = whether
	case last == 0 && s.HasValue(none, "-1") && s.element.index != nil && p.Var(found) == s.element.index:
		s.answer = ordinal
	case missesWithZero && s.ofElement(found) && s.isPart(found):
		s.answer, s.result = value, found
	case s.ignoresPosition():
		s.answer = start
	default:
		return nil
	}
	return s
}

// ignoresPosition reports whether the loop uses its index only to name the element.
func (s *search) ignoresPosition() bool {
	return s.element.index == nil || !slices.ContainsFunc(s.Uses(s.element.index), func(id *ast.Ident) bool {
		outer, _ := s.Parent(id).(ast.Expr)
		return analysis.Within(id, analysis.Body(s.at)) && !s.isElement(outer)
	})
}

// listUses counts the mentions of the list that only walk it.
func (s *search) listUses() (n int) {
	for e := range analysis.Inside[ast.Expr](s.at) {
		indexes := s.isElement(e) && analysis.Is[*ast.IndexExpr](e)
		inHeader := s.names(e) && !analysis.Within(e, analysis.Body(s.at))
		if indexes || inHeader {
			n++
		}
	}
	return n
}

func (s *search) isZero(e ast.Expr) bool {
	lit, _ := e.(*ast.CompositeLit)
	if lit != nil {
		return len(lit.Elts) == 0 && analysis.Is[*types.Struct](s.Under(e))
	}
	return s.IsNil(e) || slices.ContainsFunc([]string{"0", `""`, "false"}, func(zero string) bool { return s.HasValue(e, zero) })
}

// isPart reports whether e is the element, a field of it, or the address of one in the list.
func (s *search) isPart(e ast.Expr) bool {
	if analysis.IsAddress(e) {
		return analysis.Has[*ast.IndexExpr](e) && s.isPart(analysis.Pointee(e))
	}
	sel, ok := e.(*ast.SelectorExpr)
	isField := ok && s.isElement(sel.X) && analysis.Is[*types.Var](s.TypesInfo.Uses[sel.Sel])
	return s.isElement(e) || isField
}
