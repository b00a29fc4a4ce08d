package slicegrowth

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// onStack gives more room to a slice that starts with a small constant capacity and stays in
// its function, where room costs nothing. It returns nil for any other.
//
//	b := make([]byte, 0, 5)   =>   b := make([]byte, 0, 64)
func (t *target) onStack() *rule.Draft {
	v := t.local()
	slice, isSlice := t.Under(t.expr).(*types.Slice)
	if v == nil || !isSlice || analysis.SizeVaries(slice.Elem()) {
		return nil
	}
	init, _ := t.Init(v)
	made, name := t.Call(init)
	if name != "make" || len(made.Args) != 3 || !t.IgnoresRoom(made) {
		return nil
	}
	elemSize := max(t.SizeOf(slice.Elem()), 1)
	room := min(max(128/elemSize, 8), 64)
	// A named constant says something about the data, and so does a length.
	old, known := t.IntValue(made.Args[2])
	if !known || !analysis.Is[*ast.BasicLit](made.Args[2]) || !t.IsConstant(made.Args[1]) {
		return nil
	}
	if old >= room || room*elemSize > 1<<10 {
		return nil
	}
	d := t.Draft(made, "give %s room for %d elements; it stays on the stack", v.Name(), room)
	d.GrowsFrame(made, (room-old)*elemSize)
	d.Replace(made.Args[2], fmt.Sprint(room))
	return d
}

// clipped makes a fix that has not been written yet, and cuts off the spare room wherever the
// slice is returned. It returns nil unless that makes the fix safe.
func (s sizing) clipped() *rule.Draft {
	v := s.local()
	if !s.Private(v) || s.repeats(v) {
		return nil
	}
	// An array from elsewhere has spare room that its owner may count on.
	init, _ := s.Init(v)
	isBorrowed := func(id *ast.Ident) bool { return s.replaces(id) && !s.IsEmptyMake(s.AssignedValue(id)) }
	if !s.startsNil(init) && !s.IsEmptyMake(init) || slices.ContainsFunc(s.Setters(v), isBorrowed) {
		return nil
	}
	if analysis.Is[*ast.RangeStmt](s.Parent(s.Def(v))) {
		return nil
	}
	// A closure or a deferred call would see the slice before it is cut.
	if s.Captured(v) || v.Kind() == types.ResultVar && s.Defers(s.fn) {
		return nil
	}
	leavesOtherwise := func(id *ast.Ident) bool { return s.shares(id) && !analysis.Is[*ast.ReturnStmt](s.Parent(id)) }
	if slices.ContainsFunc(s.Uses(v), leavesOtherwise) {
		return nil
	}
	const mostReturns = 3
	exits := s.exits(v)
	if len(exits) == 0 || len(exits) > mostReturns {
		return nil
	}
	s.edit()
	for _, exit := range exits {
		s.d.Move(exit)
		clip := fmt.Sprintf("%s[:%s(%[1]s):%[2]s(%[1]s)]", s.name, s.d.Builtin("len"))
		if s.GoAtLeast(exit, "go1.21") {
			clip = s.d.Qualify("slices", "Clip") + "(" + s.name + ")"
		}
		if analysis.Is[*ast.ReturnStmt](exit) {
			s.d.AddAbove(exit, s.name+" = "+clip)
		} else {
			s.d.Replace(exit, clip)
		}
	}
	s.d.Summarize("give %s %s, and return it without spare room", s.name, s.room)
	s.d.ShiftsCapacity(s.expr)
	if !s.d.Safe() {
		return nil
	}
	return s.d
}

// exits lists where v is returned with its new room: its mentions in a return, and the bare returns that give it.
func (s sizing) exits(v *types.Var) (exits []ast.Node) {
	from := s.loop.Pos()
	if init, _ := s.Init(v); init != nil {
		from = v.Pos() // the room may be made there
	}
	for ret := range analysis.Inside[*ast.ReturnStmt](s.fn) {
		if ret.Pos() < from || s.Func(ret) != s.fn {
			continue
		}
		if analysis.ReturnsBare(ret, v) {
			exits = append(exits, ret)
		}
		for _, result := range ret.Results {
			if s.Var(result) == v {
				exits = append(exits, result)
			}
		}
	}
	return exits
}
