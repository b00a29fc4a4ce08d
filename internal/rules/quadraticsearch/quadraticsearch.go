// Package quadraticsearch is the cause quadratic-search.
package quadraticsearch

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "quadratic-search",
	Area:   "Work done again",
	Title:  "searching a slice again and again",
	Why:    "Each search walks the slice from its start, so the work grows with the number of searches times the length.",
	Remedy: "Put the keys in a map once, and look them up there. For a handful of elements, the walk is faster.",
	Before: "for _, tag := range tags {\n\tif !slices.Contains(unique, tag) {\n\t\tunique = append(unique, tag)\n\t}\n}",
	After:  "seen := map[string]bool{}\nfor _, tag := range tags {\n\tif !seen[tag] {\n\t\tunique = append(unique, tag)\n\t\tseen[tag] = true\n\t}\n}",
	HoldsBack: []string{
		"No edit unless the test is ==; strings.EqualFold has no exact key. The first of several equal elements still wins.",
		"No edit where the loop changes the slice other than by appending to it, or where the search is in another package.",
		"A map that must outlive the call goes in the struct beside the slice, graded review, since a copy of the struct would share it.",
		"Graded review where the loop may change the elements by another name, an element may be nil, or the key is an interface, whose value may not be hashable.",
		"Graded review where the map takes over four times the memory of the slice, as it does for a slice of numbers.",
	},
}, find)

// few is the length up to which a walk is as fast as a map.
const few = 8

func find(p *rule.Pass) {
	answered := map[ast.Node]bool{} // searches in helpers, which are reported where those are called
	var searches []*search
	for c := range p.Tree.Preorder((*ast.CallExpr)(nil), (*ast.RangeStmt)(nil), (*ast.ForStmt)(nil)) {
		if n := c.Node(); p.Func(n) != nil && !p.InTest(n) {
			if s := read(p, n); s != nil {
				searches, answered[s.inner] = append(searches, s), true
			}
		}
	}
	names := map[mapKey]string{}
	for _, s := range searches {
		if !answered[s.at] && !s.isShort() {
			s.report(names)
		}
	}
}

func (s *search) report(names map[mapKey]string) {
	site := rule.Site{Node: s.at, Withheld: s.inexact}
	if s.walk != nil {
		site.Costs = []rule.Cost{s.Cost(analysis.Span{From: s.at.Pos(), To: s.walk.guard.Cond.End()})}
	}
	root, _ := s.Root(s.list.base)
	region := s.region()
	inReceiver := root != nil && root.Kind() == types.RecvVar && s.list.field != nil
	lasting := inReceiver || root != nil && analysis.Global(root)
	isVariable := s.list.field == nil && lasting && s.Var(s.list.base) == root
	seldom := !lasting && !s.Repeated(s.at) || s.RunsOnce(s.at)
	switch {
	case region == nil && seldom:
		return
	case s.inexact != "":
	case isVariable && root.Pkg() == s.Pkg && s.Fixed(root):
		site.Fixes, site.Doubtful = []*rule.Draft{s.indexForGood(root)}, true
	case region == nil:
		site.Withheld = "no loop here searches one slice many times, so the map must be kept beside the slice"
	default:
		x := s.indexFor(region, names)
		site.Fixes, site.Doubtful = []*rule.Draft{x.d}, x.appends == nil
	}
	if s.inexact == "" && (site.Fixes == nil || site.Fixes[0].Refused()) {
		site.Fixes, site.Doubtful = append(site.Fixes, s.indexInField(names)), true
	}
	s.Found(site)
}

// isShort reports whether the source shows that the list has only a few elements.
func (s *search) isShort() bool {
	lit, ok := s.Source(s.list.base).(*ast.CompositeLit)
	return ok && s.list.field == nil && len(lit.Elts) <= few
}

// region returns the largest statement that repeats the search, and in which the
// list is one slice that at most grows. It is nil if there is none.
func (s *search) region() (largest ast.Stmt) {
	if root, _ := s.Root(s.list.base); root == nil || analysis.Has[*ast.IndexExpr](s.list.base) {
		return nil
	}
	for stmt := s.repeater(s.at); stmt != nil && s.InList(stmt) && s.VisibleAt(s.list.base, stmt); stmt = s.repeater(stmt) {
		if s.replacedIn(stmt) {
			break
		}
		largest = stmt
	}
	return largest
}

// repeater returns the loop around n, or the statement that hands the function
// literal around n to something that calls it at once.
func (s *search) repeater(n ast.Node) ast.Stmt {
	if loop := s.Loop(n); loop != nil {
		return loop
	}
	lit, _ := s.Func(n).(*ast.FuncLit)
	if lit == nil {
		return nil
	}
	call, name := s.Call(s.Parent(lit))
	if name == "" || s.Func(call) == nil {
		return nil
	}
	// The function may run after the call has ended.
	isKept := s.UsageOf(lit)&(analysis.Kept|analysis.OutOfSight) != 0
	if isKept || analysis.Is[*ast.DeferStmt](s.Parent(call)) || analysis.Is[*types.Signature](s.Under(call)) {
		return nil
	}
	if s.Decl(s.Callee(call)) != nil && s.UsageOf(lit) != 0 {
		return nil
	}
	return s.Line(call)
}

// replacedIn reports whether stmt gives the list, or what holds it, a value other than by one append.
func (s *search) replacedIn(stmt ast.Stmt) bool {
	return analysis.Cached(s.Package, "list is replaced", s.placeIn(stmt), func() bool {
		if slices.ContainsFunc(s.mentions(stmt), func(e ast.Expr) bool { return s.Sets(e) && s.appended(e) == nil }) {
			return true
		}
		return analysis.Any(s.list.base, func(holder ast.Expr) bool {
			return !s.names(holder) && slices.ContainsFunc(s.Occurrences(holder, stmt), s.Assigned)
		})
	})
}
