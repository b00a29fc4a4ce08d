package quadraticsearch

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A walk is a loop whose body does nothing for an element with another key.
type walk struct {
	loop  ast.Stmt
	guard *ast.IfStmt
	hit   []ast.Stmt // what runs for a match
	// skips: the guard is "if key != wanted { continue }".
	skips bool
	// narrowed: the guard tests more than the key, and so has to stay.
	narrowed bool
	// before or after, if set, is an outer loop's index, and the loop walks only that side of it.
	before, after *types.Var
}

func readLoop(p *rule.Pass, loop ast.Stmt) *search {
	over, index := p.Walks(loop)
	if over == nil {
		return readPartial(p, loop)
	}
	s := &search{Pass: p, at: loop, list: listOf(p, over), element: element{index: index, over: over}}
	if r, ok := loop.(*ast.RangeStmt); ok {
		s.element.copy = p.Var(r.Value)
	}
	if !s.readGuard(loop) {
		return nil
	}
	switch w := s.walk; {
	case w.narrowed || !s.stopsAtFirst():
		s.answer = positions
	case s.uses(s.element.copy) || s.uses(index):
		s.answer = position
	}
	return s
}

// readPartial reads a loop over a part of a slice, such as the elements before i.
func readPartial(p *rule.Pass, loop ast.Stmt) *search {
	counted, _ := loop.(*ast.ForStmt)
	if counted == nil || !analysis.Is[*ast.IncDecStmt](counted.Post) || len(counted.Body.List) == 0 || p.Loop(loop) == nil {
		return nil
	}
	index := p.Var(counted.Post.(*ast.IncDecStmt).X)
	for e := range analysis.Inside[*ast.IndexExpr](counted.Body.List[0]) {
		s := &search{Pass: p, at: loop, list: listOf(p, e.X), element: element{index: index, over: e.X}}
		if analysis.Is[*types.Slice](p.Under(e.X)) && !p.IsSliceOf(e.X, types.Byte) && s.isElement(e) && s.readGuard(loop) {
			if !s.readSide(counted) {
				s.inexact = "the loop searches only a part of the slice, or from its end"
			}
			return s
		}
	}
	return nil
}

// readSide reads j := 0; j < i; j++ and j := i + 1; j < len(x); j++, in a loop that counts i through x.
func (s *search) readSide(loop *ast.ForStmt) bool {
	over, i := s.Walks(s.Loop(loop))
	c := s.CounterOf(loop)
	j := c.Var
	switch {
	case i == nil, !c.CountsUp(), j != s.element.index, !s.names(over), i.Name() == j.Name():
		return false
	case !s.Private(i), s.Captured(j), s.SetBetween(j, loop.Body.Pos(), loop.End()):
		return false // the loops may not count as their headers say
	}
	next, _ := c.From.(*ast.BinaryExpr)
	startsAfter := next != nil && next.Op == token.ADD && s.Var(next.X) == i
	switch {
	case s.HasValue(c.From, "0") && s.Var(c.To) == i:
		s.walk.before = i
	case startsAfter && s.HasValue(next.Y, "1") && s.names(s.Measured(c.To)):
		s.walk.after = i
	default:
		return false
	}
	s.answer = positions
	if s.walk.before != nil && !s.walk.narrowed && s.stopsAtFirst() {
		s.answer = position
	}
	return true
}

func (s *search) readGuard(loop ast.Stmt) bool {
	body := analysis.Body(loop).List
	if len(body) == 0 {
		return false
	}
	guard, ok := body[0].(*ast.IfStmt)
	if !ok || guard.Init != nil || guard.Else != nil || len(guard.Body.List) == 0 {
		return false
	}
	s.walk = &walk{loop: loop, guard: guard, hit: guard.Body.List}
	if skip, ok := guard.Body.List[0].(*ast.BranchStmt); ok && skip.Tok == token.CONTINUE && skip.Label == nil {
		s.walk.hit, s.walk.skips = body[1:], true
		return len(body) > 1 && s.readTest(guard.Cond, token.NEQ)
	}
	return len(body) == 1 && s.readConjunction(guard.Cond)
}

// readConjunction finds the test in a && b && c. What stands before it is no
// longer evaluated for other keys, so it must do nothing.
func (s *search) readConjunction(cond ast.Expr) bool {
	and, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok || and.Op != token.LAND {
		return s.readTest(cond, token.EQL)
	}
	s.walk.narrowed = true
	if s.readConjunction(and.X) {
		return true
	}
	// The lookup will come first, so what stood before it must be safe to skip.
	return s.Quiet(and.X) && !s.MayPanic(and.X) && s.readTest(and.Y, token.EQL)
}

// uses reports whether what stays of the loop's body mentions v.
func (s *search) uses(v *types.Var) bool {
	w := s.walk
	if v == nil {
		return false
	}
	inGuard := w.narrowed && s.Mentions(w.guard, v)
	return inGuard || slices.ContainsFunc(w.hit, func(stmt ast.Stmt) bool { return s.Mentions(stmt, v) })
}

// finalBreak returns the break that ends a match, or nil.
func (w *walk) finalBreak() ast.Stmt {
	if last, ok := w.hit[len(w.hit)-1].(*ast.BranchStmt); ok && last.Tok == token.BREAK && last.Label == nil {
		return last
	}
	return nil
}

// stopsAtFirst reports whether only the first match counts, so that the loop can become an if.
func (s *search) stopsAtFirst() bool {
	w := s.walk
	if s.Labelled(w.loop) != w.loop {
		return false
	}
	for _, stmt := range w.hit {
		if stmt != w.finalBreak() && s.Exits(stmt, w.loop)&(analysis.Breaks|analysis.Continues) != 0 {
			return false
		}
	}
	return s.Leaves(&ast.BlockStmt{List: w.hit}) || s.flag() != nil
}

// flag returns the assignment if all that a match does is to set a bool to a constant.
func (s *search) flag() *ast.AssignStmt {
	w := s.walk
	set, ok := w.hit[0].(*ast.AssignStmt)
	alone := len(w.hit) == 1 || len(w.hit) == 2 && w.finalBreak() != nil
	if !ok || !alone || s.AssignedValue(set.Lhs[0]) == nil {
		return nil
	}
	isFlag := analysis.Is[*ast.Ident](set.Lhs[0]) && s.IsExactly(set.Lhs[0], types.Bool)
	if isFlag && set.Tok == token.ASSIGN && s.IsConstant(set.Rhs[0]) {
		return set
	}
	return nil
}

// rewriteLoop makes the loop visit only the matches, which lookup gives.
func (s *search) rewriteLoop(d *rule.Draft, lookup string) {
	w := s.walk
	if s.answer == whether && s.collapse(d, lookup) {
		return
	}
	var i string
	if s.element.index != nil {
		i = s.element.index.Name()
	} else if s.answer != whether {
		i = s.LocalName(w.loop, "i", "j", "at")
	}
	var header string
	switch {
	case w.before != nil && s.answer == position:
		header = fmt.Sprintf("if %s, %s := %s; %[2]s && %[1]s < %[4]s {", i, s.LocalName(w.loop, "ok", "listed"), lookup, w.before.Name())
	case w.before != nil:
		header = fmt.Sprintf("for _, %s := range %s {\nif %[1]s >= %[3]s {\nbreak\n}", i, lookup, w.before.Name())
	case w.after != nil:
		header = fmt.Sprintf("for _, %s := range %s {\nif %[1]s <= %[3]s {\ncontinue\n}", i, lookup, w.after.Name())
	case s.answer == whether:
		header = "if " + lookup + " {"
	case s.answer == position:
		header = fmt.Sprintf("if %s, %s := %s; %[2]s {", i, s.LocalName(w.loop, "ok", "listed"), lookup)
	case s.uses(s.element.copy) || s.uses(s.element.index):
		header = fmt.Sprintf("for _, %s := range %s {", i, lookup)
	default:
		header = "for range " + lookup + " {"
	}
	if v := s.element.copy; s.uses(v) {
		header += fmt.Sprintf("\n%s := %s[%s]", v.Name(), s.listText(), i)
		if s.Redeclares(w.guard.Body, v) || s.Redeclares(analysis.Body(w.loop), v) {
			d.Refuse("the loop declares %s again", v.Name())
		}
	}
	for _, v := range []*types.Var{s.element.copy, s.element.index} {
		if s.uses(v) && s.answer == positions && s.SharedByRounds(v) {
			d.Refuse("%s is one variable for the whole loop, and outlives its round", v.Name())
		}
	}
	if !s.VisibleAt(s.list.base, w.guard) {
		d.Refuse("the loop hides the slice's name")
	}
	end := w.guard.Body.Lbrace + 1
	switch {
	case w.narrowed:
		end = analysis.Body(w.loop).Lbrace + 1
	case w.skips:
		end = w.guard.End()
	default:
		d.ReplaceRange(w.guard.End(), w.loop.End(), "")
	}
	d.ReplaceRange(w.loop.Pos(), end, strings.Join(append(s.Comments(w.loop.Pos(), end), header), "\n"))
	if s.answer != positions && w.finalBreak() != nil {
		d.Delete(w.finalBreak())
	}
}

// collapse writes "found := set[x]" for a loop that only sets a flag, and
// "return set[x]" for one that only returns it.
func (s *search) collapse(d *rule.Draft, lookup string) bool {
	w := s.walk
	siblings, i := s.Siblings(w.loop)
	var first, last, other ast.Node = w.loop, w.loop, nil
	var hit, miss ast.Expr
	text := "return "
	if set := s.flag(); set != nil && i > 0 {
		v := s.Var(set.Lhs[0])
		if miss, _ = s.Init(v); s.Def(v) != nil && s.Declaration(s.Def(v)) == siblings[i-1] && !s.Mentions(s.wanted, v) {
			first, other, hit, text = siblings[i-1], siblings[i-1], set.Rhs[0], v.Name()+" := "
		}
	} else if ret, ok := w.hit[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 && i+1 < len(siblings) && s.IsExactly(ret.Results[0], types.Bool) {
		if next, ok := siblings[i+1].(*ast.ReturnStmt); ok && len(next.Results) == 1 {
			last, other, hit, miss = next, next, ret.Results[0], next.Results[0]
		}
	}
	switch {
	case other == nil:
		return false
	case s.HasValue(hit, "false") && s.HasValue(miss, "true"):
		text += "!"
	case !s.HasValue(hit, "true") || miss != nil && !s.HasValue(miss, "false"):
		return false
	}
	d.ReplaceRange(first.Pos(), last.End(), strings.Join(append(s.Comments(first.Pos(), last.End()), text+lookup), "\n"))
	return true
}
