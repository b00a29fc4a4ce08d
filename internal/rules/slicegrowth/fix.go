package slicegrowth

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
	"github.com/pitstop/pitstop/internal/rule/reuse"
)

// local returns the target if it is a variable of its own function, and not a parameter.
func (t *target) local() *types.Var {
	v := t.Var(t.expr)
	if !analysis.IsLocal(v) || t.Func(t.Def(v)) != t.fn {
		return nil
	}
	return v
}

func (t *target) isAdd(n ast.Node) bool {
	return slices.ContainsFunc(analysis.Between(t.adds, analysis.Span{From: n.Pos(), To: n.Pos() + 1}), func(a bound.Add) bool { return a.Stmt == n })
}

// replaces reports whether a mention gives the target a value, other than by appending.
func (t *target) replaces(e ast.Expr) bool { return t.Sets(e) && !t.isAdd(t.Parent(e)) }

// loopOf returns the largest loop around stmt in which the target is one slice that only grows.
func (t *target) loopOf(stmt ast.Stmt) (largest ast.Stmt) {
	for loop := t.Loop(stmt); loop != nil; loop = t.Loop(loop) {
		varies := slices.ContainsFunc(t.Free(t.expr), func(v *types.Var) bool {
			return analysis.DeclaredIn(v, loop) || analysis.Has[*ast.IndexExpr](t.expr) && t.SetBetween(v, loop.Pos(), loop.End())
		})
		if varies || analysis.Has[*ast.CallExpr](t.expr) || slices.ContainsFunc(t.Occurrences(t.expr, loop), t.replaces) {
			break
		}
		largest = loop
	}
	return largest
}

// sized reports whether the function already gives the target room, and
// whether that is only a constant guess.
func (t *target) sized() (sized, guessed bool) {
	for _, e := range t.Values(t.expr, t.fn) {
		cut, _ := e.(*ast.SliceExpr)
		call, name := t.Call(e)
		switch {
		case cut != nil && t.Same(cut.X, t.expr) && !t.HasValue(cut.High, "0"): // x[:0] keeps the room for another use
		case name == "make" && len(call.Args) == 3 && t.IsConstant(call.Args[2]):
			guessed = true
		case name == "make" && len(call.Args) == 3 || name == "slices.Grow" || cut != nil:
			return true, false
		}
	}
	return guessed, guessed
}

// A sizing is one fix in the making.
type sizing struct {
	*target
	d    *rule.Draft
	loop ast.Stmt
	size bound.Estimate
	name string // the target's source
	room string // what the summary says that it is given
}

func (t *target) offer(site *rule.Site, stmt ast.Stmt) {
	slice, ok := t.Under(t.expr).(*types.Slice)
	if !ok {
		site.Withheld = "the slice's type is a type parameter"
		return
	}
	loop, elemSize := t.loopOf(stmt), t.SizeOf(slice.Elem())
	s, isGuess := t.measure(loop, elemSize), false
	if inner := t.Loop(stmt); s.d.Refused() && inner != loop {
		s, site.Doubtful = t.measure(inner, elemSize), true
	}
	if sized, _ := t.sized(); s.d.Refused() && !sized && t.local() != nil && t.InList(loop) {
		s, site.Doubtful, isGuess = t.guess(loop, elemSize), true, true
	}
	if !s.d.Refused() {
		if exact := s.edit(); exact {
			s.d.ShiftsCapacity(t.expr)
		} else {
			s.d.ChangesCapacity(t.expr)
		}
		if reason := t.reliance(); reason != "" {
			s.d.Review("the capacity of %s changes, and %s", s.name, reason)
		}
		site.Doubtful = site.Doubtful || s.size.Filtered() || t.local() == nil
	}
	site.Fixes = []*rule.Draft{s.d}
	inDoubt := !s.d.Refused() && !s.d.Safe()
	if inDoubt && bound.Brief(t.Pass, t.expr) && t.reliance() == "" {
		site.Fixes, site.Doubtful = append(site.Fixes, t.capped(s.loop, elemSize)), true
	} else if inDoubt && isGuess && t.reliance() == "" {
		site.Fixes = append(site.Fixes, t.guess(loop, elemSize).clipped())
	}
}

// offerReuse adds a fix for a slice that is only scratch space.
func (t *target) offerReuse(site *rule.Site) {
	if t.local() == nil {
		return
	}
	again := reuse.Slice(t.Pass, t.local())
	seesCapacity := func(e ast.Expr) bool {
		// A stack that is popped shares its array only with itself.
		cut, _ := t.Parent(e).(*ast.SliceExpr)
		pops := cut != nil && t.Target(cut) == t.local()
		if cmp.Or(t.readsCapacity(e), t.calleeReads(e)) != "" {
			return true
		}
		return !pops && t.shares(e) && t.reliance() != ""
	}
	if again == nil || again.Refused() || slices.ContainsFunc(t.Occurrences(t.expr, t.fn), seesCapacity) {
		return
	}
	hasOther := len(site.Fixes) > 0 && !site.Fixes[0].Refused()
	site.Fixes, site.Doubtful = append(site.Fixes, again), site.Doubtful || !hasOther
}

// capped is for a slice that does not outlive its function. It returns nil unless that makes the fix safe.
func (t *target) capped(loop ast.Stmt, elemSize int64) *rule.Draft {
	s := t.start(loop, "its capacity from the loop's bound, up to a small limit")
	s.size = bound.Capped(t.Pass, s.d, loop, t.adds, elemSize)
	if !s.d.Refused() {
		s.edit()
	}
	if !s.d.Safe() {
		return nil
	}
	return s.d
}

func (t *target) start(loop ast.Stmt, room string) sizing {
	s := sizing{target: t, loop: loop, name: t.Text(t.expr), room: room}
	s.d = t.Draft(loop, "give %s %s; if it stayed nil, it still does", s.name, room)
	if t.IsSliceOf(t.expr, types.Rune) {
		s.d.Rely(t.adds[0].Stmt.(*ast.AssignStmt).Lhs[0]) // another edit may make it a slice of bytes
	}
	return s
}

func (t *target) measure(loop ast.Stmt, elemSize int64) sizing {
	s := t.start(loop, "its capacity once, from the loop's bound")
	s.size = bound.Of(t.Pass, s.d, loop, t.adds, elemSize)
	return s
}

// guess spares a short slice the first steps of its growth.
func (t *target) guess(loop ast.Stmt, elemSize int64) sizing {
	count := min(max(256/max(elemSize, 1), 4), 8)
	if elemSize == 1 {
		count = 32
	}
	s := t.start(loop, fmt.Sprintf("room for its first %d elements at once", count))
	s.d.GrowsFrame(loop, count*elemSize)
	s.size = bound.Guess(t.Pass, s.d, loop, t.adds, count)
	return s
}

// edit gives the target its room, and reports whether the loop then fills that exactly.
func (s sizing) edit() (exact bool) {
	v := s.local()
	init, _ := s.Init(v)
	onlyGrows := s.onlyGrows()
	startsNil := onlyGrows && s.startsNil(init)
	neverNil := onlyGrows && (s.Called(init) == "make" || analysis.Is[*ast.CompositeLit](init))
	once := onlyGrows && !s.repeats(v)
	untouched := once && s.adds[0].Pos() > s.loop.Pos()
	// Where each round adds, the header tells whether the slice would have stayed nil.
	foreseen := s.size.Always && s.size.Runs != "" && s.unseen(v)
	hasGrow := s.GoAtLeast(s.loop, "go1.21")
	inLoop := s.addsInLoop()
	switch {
	case neverNil && s.IsEmptyMake(init) && s.size.Remake(analysis.Enclosing[ast.Stmt](s, init), init, s.make(s.size.Size)):
		s.d.Summarize("give %s %s", s.name, s.room)
	case neverNil && hasGrow && !s.mayBeLocked(v):
		s.grow()
		return false
	case startsNil && untouched && foreseen:
		s.size.Above(fmt.Sprintf("if %s {\n%s = %s\n}", s.size.Runs, s.name, s.make(s.size.SizeIfRuns)))
	case startsNil && once && foreseen && hasGrow:
		s.grow()
		return false
	case len(inLoop) <= 2 && s.lazily(inLoop, startsNil):
	case startsNil && untouched && s.unseen(v) && s.EndsBelow(s.loop):
		s.size.Above(s.name + " = " + s.make(s.size.Size))
		s.d.AddBelow(s.loop, s.d.RuleCode(fmt.Sprintf("if %s(%s) == 0 {\n%[2]s = nil\n}", s.d.Builtin("len"), s.name)))
	default:
		s.d.Refuse("%s could end up empty where it was nil", s.name)
	}
	return s.size.Exact && untouched && !s.returnedUnfilled(v)
}

// returnedUnfilled reports whether a return in the loop may hand out the part of v that is filled so far.
func (s sizing) returnedUnfilled(v *types.Var) bool {
	return analysis.ReturnsBare(s.loop, v) || slices.ContainsFunc(s.Occurrences(s.expr, s.loop), func(e ast.Expr) bool {
		return analysis.Is[*ast.ReturnStmt](s.Parent(e))
	})
}

// onlyGrows reports whether the target is a local variable that nothing but appends set until the loop has ended.
func (s sizing) onlyGrows() bool {
	v := s.local()
	if !s.Private(v) || analysis.Is[*ast.RangeStmt](s.Parent(s.Def(v))) {
		return false
	}
	return !slices.ContainsFunc(s.Setters(v), func(id *ast.Ident) bool {
		return s.replaces(id) && (id.Pos() < s.loop.End() || s.repeats(v))
	})
}

// startsNil reports whether a variable that is declared with init starts as nil.
func (s sizing) startsNil(init ast.Expr) bool {
	return init == nil || s.IsNil(cmp.Or(s.Converted(init), init))
}

// mayBeLocked reports whether a closure shares v, and the loop may take a lock that guards it.
func (s sizing) mayBeLocked(v *types.Var) bool { return s.Captured(v) && !s.Computes(s.loop) }

func (s sizing) grow() {
	s.size.Above(fmt.Sprintf("%s = %s(%[1]s, %[3]s)", s.name, s.d.Qualify("slices", "Grow"), s.size.Size))
}

// repeats reports whether the loop may run again on the same variable.
func (s sizing) repeats(v *types.Var) bool {
	return s.OutermostLoop(s.loop, v.Pos()) != nil || s.HasGoto(s.fn)
}

func (s sizing) addsInLoop() (stmts []ast.Stmt) {
	for _, add := range analysis.Between(s.adds, s.loop) {
		stmts = append(stmts, add.Stmt)
	}
	return stmts
}

// unseen reports whether nothing can tell nil from empty until the loop has ended.
func (s sizing) unseen(v *types.Var) bool {
	if v == nil || s.Exposed(v) || analysis.ReturnsBare(s.loop, v) {
		return false
	}
	return !slices.ContainsFunc(s.Occurrences(s.expr, s.loop), func(e ast.Expr) bool {
		outer := s.Parent(e)
		call, name := s.Call(outer)
		appends := name == "append" || appendedBytes(name) > 0
		grows := appends && ast.Unparen(call.Args[0]) == e && s.isAdd(analysis.Enclosing[ast.Stmt](s, e))
		onlyReads := name == "len" || analysis.Is[*ast.IndexExpr](outer) || analysis.Is[*ast.RangeStmt](outer)
		return !grows && !s.isAdd(outer) && !onlyReads
	})
}

// lazily makes the slice just before its first element is appended, which suits
// any target, since only the append can see what happens there.
func (s sizing) lazily(stmts []ast.Stmt, startsNil bool) bool {
	root, _ := s.Root(s.expr)
	for _, stmt := range stmts {
		add, _ := selfAppend(s.Pass, stmt.(*ast.AssignStmt))
		if add.Count == 0 || !s.InList(stmt) || len(s.Occurrences(s.expr, stmt)) > 2 {
			return false
		}
		if root != nil && root == s.Var(s.expr) && !s.Exposed(root) {
			continue
		}
		for call, name := s.Call(stmt.(*ast.AssignStmt).Rhs[0]); name == "append" || appendedBytes(name) > 0; call, name = s.Call(call.Args[0]) {
			if slices.ContainsFunc(call.Args[1:], func(e ast.Expr) bool { return !s.Quiet(e) || s.MayPanic(e) }) {
				s.d.Prove("if an argument of the append panics or looks at %s, it may find it empty and not nil", s.name)
			}
		}
	}
	size := s.size.Inside(stmts)
	for _, stmt := range stmts {
		s.d.Move(stmt)
		empty := s.name + " == nil"
		if !startsNil {
			empty = s.d.Builtin("cap") + "(" + s.name + ") == 0"
		}
		s.d.AddAbove(stmt, fmt.Sprintf("if %s {\n%s = %s\n}", empty, s.name, s.make(size)))
	}
	return true
}

func (s sizing) make(size string) string {
	return fmt.Sprintf("%s(%s, 0, %s)", s.d.Builtin("make"), s.d.Type(s.TypeOf(s.expr)), size)
}
