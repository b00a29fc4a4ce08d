package tinygoroutines

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/queue"
)

// direct calls a goroutine's function on the spot, where that computes and then sends
// one result on a channel with room for it. It returns nil for any other.
//
//	go square(n, results)   =>   square(n, results)
func (s *spawn) direct() *rule.Draft {
	if s.fn == nil || s.call == nil || s.sem != nil {
		return nil
	}
	list := s.body()
	if len(list) == 0 || s.HasGoto(s.Func(s.stmt)) || s.setsLoopVariable() {
		return nil
	}
	// A select may give up on work that takes too long, and no longer could.
	if analysis.Has[*ast.SelectStmt](s.Func(s.stmt)) {
		return nil
	}
	send, ok := list[len(list)-1].(*ast.SendStmt)
	if !ok || !s.Computes(send.Value) || slices.ContainsFunc(list[:len(list)-1], func(stmt ast.Stmt) bool { return !s.Computes(stmt) }) {
		return nil
	}
	channel := s.channelOf(send)
	if channel == nil || !s.hasOwnRoom(channel) && !s.hasRoomForAll(channel) {
		return nil
	}
	d := s.Draft(s.stmt, "do the work in the loop; it only computes, and the channel has room for its result")
	d.Review("the work now uses one processor, and a panic in it reaches the caller; check that inputs are never large enough to need more, " +
		"and that nothing gives up on a result after a timeout")
	if s.done == nil {
		s.unwrap(d, map[ast.Node]string{})
	} else {
		d.Replace(s.stmt, s.Text(s.call))
	}
	return d
}

// channelOf returns the channel of a send, as the go statement writes it, or nil.
func (s *spawn) channelOf(send *ast.SendStmt) ast.Expr {
	v := s.Var(send.Chan)
	i := slices.Index(s.params(), v)
	switch {
	case i < 0 && analysis.Within(send, s.stmt):
		return send.Chan
	case i >= 0 && len(s.call.Args) == len(s.params()) && len(s.Uses(v)) == 1:
		return s.call.Args[i]
	}
	return nil
}

// hasOwnRoom reports whether the statement just above makes the channel, with room for a result.
func (s *spawn) hasOwnRoom(channel ast.Expr) bool {
	list, i := s.Siblings(s.stmt)
	// The channel may be put in a list in between.
	if i > 1 && s.onlyKeeps(list[i-1], channel) {
		i--
	}
	if i < 1 {
		return false
	}
	left, right := analysis.Sides(list[i-1])
	if len(left) != 1 || len(right) != 1 || !s.Same(left[0], channel) {
		return false
	}
	made, name := s.Call(right[0])
	if name != "make" || len(made.Args) != 2 {
		return false
	}
	room, _ := s.IntValue(made.Args[1])
	// The goroutine may have variables of its own with the same names, but none that it sets.
	return room > 0 && s.IsPlace(channel) && !s.SetsAny(channel, s.stmt.Pos(), s.stmt.End())
}

// onlyKeeps reports whether stmt is list[i] = channel or list = append(list, channel), for a channel in a variable.
func (s *spawn) onlyKeeps(stmt ast.Stmt, channel ast.Expr) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.ASSIGN || s.Var(channel) == nil {
		return false
	}
	return s.Computes(stmt) && !s.SetsAny(channel, stmt.Pos(), stmt.End())
}

// hasRoomForAll reports whether the channel is made with room for each round of the loop, and nothing else sends on it.
func (s *spawn) hasRoomForAll(channel ast.Expr) bool {
	results, loop := queue.Of(s.Pass, channel), s.Loop(s.stmt)
	if results == nil || len(results.Made.Args) != 2 || s.Func(results.Decl) != s.Func(s.stmt) {
		return false
	}
	if analysis.Within(results.Decl, loop) || s.OutermostLoop(loop, results.Decl.Pos()) != nil {
		return false
	}
	over, _ := s.Walks(loop)
	if over == nil || !analysis.Is[*types.Slice](s.Under(over)) || !s.Same(s.Measured(results.Made.Args[1]), over) {
		return false
	}
	if !s.Unchanged(over, results.Decl.Pos(), loop.End()) {
		return false
	}
	return !slices.ContainsFunc(s.Uses(results.Held), func(id *ast.Ident) bool {
		takes := analysis.Is[*ast.RangeStmt](s.Parent(id)) || results.Close(id) != nil
		if receive, ok := s.Parent(id).(*ast.UnaryExpr); ok {
			takes = receive.Op == token.ARROW
		}
		return !takes && id != ast.Unparen(channel)
	})
}
