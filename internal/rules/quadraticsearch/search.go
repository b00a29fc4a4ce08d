package quadraticsearch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// An answer is what a search wants to know, and so what its map holds.
type answer int

const (
	whether   answer = iota // map[K]bool
	position                // map[K]int: where the first is
	ordinal                 // map[K]int: that plus one, for a call that gives -1 for none
	positions               // map[K][]int: where all are
	start                   // map[K]int: where a helper need only begin, or else 0
	value                   // map[K]V: something of the first, or else zero
)

// A list is the slice that is searched: base, or a field of it.
type list struct {
	base  ast.Expr
	field *types.Var
}

// A search compares a key of each element of a list with one wanted value.
type search struct {
	*rule.Pass
	at     ast.Node // the call or the loop
	inner  ast.Node // for a call of a helper, the search in it
	list   list
	wanted ast.Expr
	answer answer
	// key and result are written in terms of element. A nil key is the element itself.
	key, result ast.Expr
	element     element
	walk        *walk  // for a loop
	inexact     string // why a map cannot stand in
}

// An element is how some code names the element that it looks at.
type element struct {
	copy, index *types.Var
	over        ast.Expr
}

func (s *search) isElement(e ast.Expr) bool {
	if index, ok := e.(*ast.IndexExpr); ok {
		return s.element.index != nil && s.Var(index.Index) == s.element.index && s.Same(index.X, s.element.over)
	}
	return s.element.copy != nil && analysis.Is[*ast.Ident](e) && s.Var(e) == s.element.copy
}

func (s *search) mentionsElement(e ast.Expr) bool {
	return slices.ContainsFunc(s.Free(e), func(v *types.Var) bool { return v == s.element.copy || v == s.element.index })
}

// ofElement reports whether e depends on the element and on nothing else.
func (s *search) ofElement(e ast.Expr) bool {
	alone := s.Effects(e) == 0
	ast.Inspect(e, func(n ast.Node) bool {
		part, _ := n.(ast.Expr)
		if part == nil || s.isElement(part) {
			return false
		}
		if v := s.Var(part); v != nil && !analysis.Global(v) || analysis.Is[*ast.FuncLit](part) {
			alone = false
		}
		return alone
	})
	return alone
}

func listOf(p *rule.Pass, e ast.Expr) list {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && p.TypesInfo.Selections[sel] != nil && len(p.TypesInfo.Selections[sel].Index()) == 1 {
		return list{ast.Unparen(sel.X), p.TypesInfo.Uses[sel.Sel].(*types.Var)}
	}
	return list{base: ast.Unparen(e)}
}

// names reports whether e is the list.
func (s *search) names(e ast.Expr) bool {
	if s.list.field == nil {
		return !analysis.Is[*ast.ParenExpr](e) && s.Same(e, s.list.base)
	}
	sel, ok := e.(*ast.SelectorExpr)
	return ok && sel.Sel.Name == s.list.field.Name() && s.Same(sel.X, s.list.base)
}

// mentions lists the places in n that name the list.
func (s *search) mentions(n ast.Node) (found []ast.Expr) {
	if s.list.field == nil {
		return s.Occurrences(s.list.base, n)
	}
	for _, id := range s.UsesIn(s.list.field, n) {
		if s.names(s.Whole(id)) {
			found = append(found, s.Whole(id))
		}
	}
	return found
}

// placeIn returns a key for the list in a region, which its other searches there share.
func (s *search) placeIn(region ast.Node) any {
	return [2]any{s.PlaceIn(region, s.list.base), s.list.field}
}

// read returns the search that a call or a loop makes, or nil.
func read(p *rule.Pass, n ast.Node) *search {
	call, name := p.Call(n)
	if call == nil {
		return readLoop(p, n.(ast.Stmt))
	}
	if s := readLibrary(p, call, name); s != nil {
		return s
	}
	return readHelper(p, call)
}

func readLibrary(p *rule.Pass, call *ast.CallExpr, name string) *search {
	fn, ok := strings.CutPrefix(strings.TrimPrefix(name, "golang.org/x/exp/"), "slices.")
	plain, byFunc := strings.CutSuffix(fn, "Func")
	if !ok || plain != "Contains" && plain != "Index" {
		return nil
	}
	if len(call.Args) != 2 || !analysis.Is[*types.Slice](p.Under(call.Args[0])) {
		return nil
	}
	s := &search{Pass: p, at: call, list: listOf(p, call.Args[0]), wanted: call.Args[1]}
	if plain == "Index" {
		s.answer = ordinal
	}
	if !byFunc {
		return s
	}
	lit, ok := ast.Unparen(call.Args[1]).(*ast.FuncLit)
	if !ok || len(lit.Body.List) != 1 || !analysis.Is[*ast.ReturnStmt](lit.Body.List[0]) {
		return nil
	}
	s.element.copy = p.TypeOf(lit).(*types.Signature).Params().At(0)
	if results := lit.Body.List[0].(*ast.ReturnStmt).Results; len(results) != 1 || !s.readTest(results[0], token.EQL) {
		return nil
	}
	return s
}

// readTest reads key == wanted, either way round.
func (s *search) readTest(test ast.Expr, op token.Token) bool {
	var x, y ast.Expr
	call, name := s.Call(test)
	comparesTwo := name == "strings.EqualFold" || name == "bytes.Equal" || name == "reflect.DeepEqual"
	if op == token.EQL && comparesTwo && len(call.Args) == 2 {
		x, y, s.inexact = call.Args[0], call.Args[1], "a map compares keys with ==, which is not "+name
	} else if e, ok := ast.Unparen(test).(*ast.BinaryExpr); ok && e.Op == op {
		x, y = e.X, e.Y
	} else {
		return false
	}
	if s.mentionsElement(y) {
		x, y = y, x
	}
	s.key, s.wanted = ast.Unparen(x), ast.Unparen(y)
	keyAgainstOther := s.mentionsElement(x) && !s.mentionsElement(y) && s.ofElement(x)
	if !keyAgainstOther || s.IsConstant(y) || s.IsNil(y) {
		s.inexact = ""
		return false
	}
	if !s.Pure(y) || !types.Identical(s.TypeOf(x), s.TypeOf(y)) {
		s.inexact = "what is looked for has an effect, or another type than the key"
	}
	if s.isElement(s.key) {
		s.key = nil
	}
	return true
}
