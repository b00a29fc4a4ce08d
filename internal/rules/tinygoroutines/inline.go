package tinygoroutines

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// inline does each goroutine's work on the spot. A channel of results becomes a slice.
func (s *spawn) inline() *rule.Draft {
	d := s.Draft(s.stmt, "do the work in the loop; the goroutines only compute, so this is an order that they could have had")
	d.Review("the work now uses one processor, and a panic in it reaches the caller; check that inputs are never large enough to need more")
	s.reviewLocks(d)
	swaps := map[ast.Node]string{}
	var gone []ast.Node
	if s.send != nil {
		gone = s.queue(d, swaps)
	} else if s.Func(s.wait) != s.Func(s.stmt) {
		d.Refuse("another goroutine waits for these")
	}
	if !s.unwrap(d, swaps) || s.group == nil {
		if s.group != nil {
			d.Summarize("do the work in the loop, which leaves the WaitGroup nothing to wait for")
		}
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
	if s.Strands(gone...) {
		d.Refuse("a variable is there only for the WaitGroup or the channel")
	}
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
	ch := s.Var(s.send.Chan)
	var decl ast.Stmt
	if ch != nil && ch.Kind() == types.LocalVar && !s.Reassigned(ch) {
		decl = s.Declaration(s.Def(ch))
	}
	loop := s.Outermost(s.stmt, func(loop ast.Stmt) bool { return decl != nil && !analysis.Within(decl, loop) })
	if loop == nil {
		d.Refuse("the results go to a channel that other code may use")
		return nil
	}
	init, _ := s.Init(ch)
	made, name := s.Call(init)
	if name != "make" || !s.Quiet(made) || s.Func(decl) != s.Func(s.stmt) {
		d.Refuse("the results go to a channel that other code may use")
		return nil
	}
	results, elem := ch.Name(), d.Type(s.Under(made).(*types.Chan).Elem())
	if len(made.Args) == 2 {
		d.Replace(made, d.Builtin("make")+"([]"+elem+", 0, "+s.Text(made.Args[1])+")")
	} else {
		d.Replace(decl, "var "+results+" []"+elem)
	}
	swaps[s.send] = results + " = " + d.Builtin("append") + "(" + results + ", " + s.Text(s.send.Value) + ")"
	for _, id := range s.Uses(ch) {
		if id == s.send.Chan {
			continue
		}
		if closer := s.closer(id); closer != nil {
			gone = append(gone, closer)
			d.Delete(closer)
		} else if id.Pos() < loop.End() || s.Func(id) != s.Func(s.stmt) || !s.receive(d, id) {
			d.Refuse("line %d uses %s in a way that a slice cannot follow", s.Fset.Position(id.Pos()).Line, results)
		}
	}
	return gone
}

// closer returns the statement that closes the channel after the Wait, with the goroutine that does only that.
func (s *spawn) closer(id *ast.Ident) ast.Stmt {
	stmt := s.Line(id)
	if s.Called(s.Parent(id)) != "close" || s.wait == nil || !slices.Contains(s.After(s.wait), stmt) {
		return nil
	}
	fn := s.Func(stmt)
	if fn == s.Func(s.stmt) {
		return stmt
	}
	if started, ok := s.Line(s.Parent(fn)).(*ast.GoStmt); ok && len(analysis.Body(fn).List) == 2 && len(started.Call.Args) == 0 {
		return started
	}
	return nil
}

// receive takes results from the slice where the code took them from the channel.
func (s *spawn) receive(d *rule.Draft, id *ast.Ident) bool {
	switch outer := s.Parent(id).(type) {
	case *ast.RangeStmt:
		if outer.Key != nil {
			d.InsertBefore(outer.Key, "_, ")
		}
		// A later receive would see the same results again.
		return !slices.ContainsFunc(s.Uses(s.Var(id)), func(other *ast.Ident) bool { return other.Pos() > id.Pos() }) &&
			(s.Loop(outer) == nil || analysis.DeclaredIn(s.Var(id), s.Loop(outer)))
	case *ast.UnaryExpr:
		stmt := s.Line(outer)
		drop := id.Name + " = " + id.Name + "[1:]"
		if _, alone := s.Parent(outer).(*ast.ExprStmt); alone && s.Parent(outer) == stmt {
			d.Replace(stmt, drop)
			return true
		}
		assign, ok := stmt.(*ast.AssignStmt)
		receivesOne := outer.Op == token.ARROW && ok && len(assign.Lhs) == 1
		if !receivesOne || s.Host(outer) != stmt || len(s.Named(id.Name, stmt)) > 1 {
			return false
		}
		d.Replace(outer, id.Name+"[0]")
		d.AddBelow(stmt, drop)
		return true
	}
	return false
}
