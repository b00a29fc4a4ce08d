package tinygoroutines

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
	"github.com/pitstop/pitstop/internal/rule/queue"
)

// inline does each goroutine's work on the spot. A channel of results becomes a slice.
func (s *spawn) inline() *rule.Draft {
	d := s.Draft(s.stmt, "do the work in the loop; the goroutines only compute, so this is an order that they could have had")
	d.Review("the work now uses one processor, and a panic in it reaches the caller; check that inputs are never large enough to need more")
	s.reviewLocks(d)
	if s.errs != nil {
		s.inlineGroup(d)
		return d
	}
	swaps := map[ast.Node]string{}
	gone := s.dropSemaphore(d, swaps)
	if s.sem != nil {
		gone = append(gone, s.sem.decl)
		d.Delete(s.sem.decl)
	}
	if s.send != nil {
		gone = append(gone, s.queue(d, swaps)...)
	} else if s.Func(s.wait) != s.Func(s.stmt) {
		d.Refuse("another goroutine waits for these")
	}
	if !s.unwrap(d, swaps) || s.group == nil {
		if s.group != nil {
			d.Summarize("do the work in the loop, which leaves the WaitGroup nothing to wait for")
		}
		s.Tidy(d, gone...)
		return d
	}
	for _, stmt := range []ast.Stmt{s.add, s.wait} {
		if stmt != nil && !slices.ContainsFunc(gone, func(n ast.Node) bool { return analysis.Within(stmt, n) }) {
			gone = append(gone, stmt)
			d.Delete(stmt)
		}
	}
	// Where the group is still passed to the literal, or has other rounds, its declaration stays.
	_, plain := s.bindings()
	unused := !slices.ContainsFunc(s.Uses(s.group), func(id *ast.Ident) bool {
		if analysis.Within(id, s.stmt) {
			return s.call != nil && !analysis.Within(id, s.done) && (!plain || slices.ContainsFunc(s.body(), s.needsOwnFunction))
		}
		return !slices.ContainsFunc(gone, func(n ast.Node) bool { return analysis.Within(id, n) })
	})
	if decl := s.Declaration(s.Def(s.group)); unused && decl != nil {
		gone = append(gone, decl)
		d.Delete(decl)
	} else if unused || s.hasOtherRounds() {
		d.Refuse("the WaitGroup serves other code too")
	}
	s.Tidy(d, gone...)
	return d
}

func (s *spawn) hasOtherRounds() bool {
	return slices.ContainsFunc(s.Uses(s.group), func(id *ast.Ident) bool {
		return s.groupCall(s.Line(id), "Wait") != nil && s.Line(id) != s.wait
	})
}

// queue turns the channel on which each goroutine sends its result into a slice,
// and returns the statements that it takes away.
func (s *spawn) queue(d *rule.Draft, swaps map[ast.Node]string) (gone []ast.Node) {
	results := queue.Of(s.Pass, s.send.Chan)
	if results == nil || s.Func(results.Decl) != s.Func(s.stmt) {
		d.Refuse("the results go to a channel that other code may use")
		return nil
	}
	loop := s.Outermost(s.stmt, func(loop ast.Stmt) bool { return !analysis.Within(results.Decl, loop) })
	if loop == nil {
		d.Refuse("each goroutine has a channel of its own")
		return nil
	}
	if len(results.Made.Args) == 1 {
		s.presize(d, results, loop)
	}
	return results.AsSlice(d, s.send, loop, s.wait, swaps)
}

// presize gives the results their room at once, if the loop says how many may come.
func (s *spawn) presize(d *rule.Draft, results *queue.Channel, loop ast.Stmt) {
	sized := s.Draft(loop, "")
	size := bound.Of(s.Pass, sized, loop, []bound.Add{{Stmt: s.stmt, Count: 1}}, s.SizeOf(results.Elem()))
	if !sized.Refused() {
		size.Above(fmt.Sprintf("%s = %s([]%s, 0, %s)", results.Held.Name(), sized.Builtin("make"), sized.Type(results.Elem()), size.Size))
	}
	if !sized.Refused() {
		d.Include(sized)
	}
}
