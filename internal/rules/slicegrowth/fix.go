package slicegrowth

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
)

// local returns the target if it is a variable of its own function, and not a parameter.
func (t *target) local() *types.Var {
	v := t.Flow.Var(t.expr)
	if v == nil || t.Flow.Def(v) == nil || t.Flow.Func(t.Flow.Def(v)) != t.fn || v.Kind() != types.LocalVar && v.Kind() != types.ResultVar {
		return nil
	}
	return v
}

// mentions returns the places in n that name the target.
func (t *target) mentions(n ast.Node) (found []ast.Expr) {
	for e := range rule.Inside[ast.Expr](n) {
		if !rule.Is[*ast.ParenExpr](e) && rule.Is[*ast.Ident](e) == rule.Is[*ast.Ident](t.expr) && t.Same(e, t.expr) {
			found = append(found, e)
		}
	}
	return found
}

func (t *target) isAdd(n ast.Node) bool {
	return slices.ContainsFunc(t.adds, func(a bound.Add) bool { return a.Stmt == n })
}

// replaces reports whether a mention gives the target a value, other than by appending.
func (t *target) replaces(e ast.Expr) bool { return t.Flow.Sets(e) && !t.isAdd(t.Flow.Parent(e)) }

// loopOf returns the largest loop around stmt in which the target is one slice that only grows.
func (t *target) loopOf(stmt ast.Stmt) (largest ast.Stmt) {
	for loop := t.Flow.Loop(stmt); loop != nil; loop = t.Flow.Loop(loop) {
		varies := slices.ContainsFunc(t.Flow.Free(t.expr), func(v *types.Var) bool {
			return flow.DeclaredIn(v, loop) || rule.Has[*ast.IndexExpr](t.expr) && t.SetBetween(v, loop.Pos(), loop.End())
		})
		if varies || rule.Has[*ast.CallExpr](t.expr) || slices.ContainsFunc(t.mentions(loop), t.replaces) {
			break
		}
		largest = loop
	}
	return largest
}

// sized reports whether the function already gives the target room, and
// whether that is only a constant guess.
func (t *target) sized() (sized, guessed bool) {
	for _, e := range t.values() {
		cut, _ := e.(*ast.SliceExpr)
		call, name := t.Call(e)
		switch {
		case cut != nil && t.Same(cut.X, t.expr) && !t.empties(cut):
		case name == "make" && len(call.Args) == 3 && t.IsConstant(call.Args[2]):
			guessed = true
		case name == "make" && len(call.Args) == 3 || name == "slices.Grow" || cut != nil:
			return true, false
		}
	}
	return guessed, guessed
}

// empties recognises x[:0], which keeps the room for another use.
func (t *target) empties(cut *ast.SliceExpr) bool {
	n, known := t.IntValue(cut.High)
	return known && n == 0
}

// values returns what the function assigns to the target, in composite literals too.
func (t *target) values() (values []ast.Expr) {
	sel, _ := t.expr.(*ast.SelectorExpr)
	for e := range rule.Inside[ast.Expr](t.fn) {
		if to := t.Flow.Targets(e); len(to) == 1 && t.Same(to[0], t.expr) {
			values = append(values, e)
		}
		if field, ok := e.(*ast.KeyValueExpr); ok && sel != nil && t.Same(field.Key, sel.Sel) {
			values = append(values, field.Value)
		}
	}
	return values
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
	s := t.measure(loop, elemSize)
	if inner := t.Flow.Loop(stmt); s.d.Refused() && inner != loop {
		s, site.Doubtful = t.measure(inner, elemSize), true
	}
	if sized, _ := t.sized(); s.d.Refused() && !sized && t.local() != nil && t.InList(loop) {
		s, site.Doubtful = t.guess(loop, elemSize), true
	}
	if !s.d.Refused() {
		s.edit()
		if reason := t.reliance(); reason != "" {
			s.d.Review("the capacity of %s changes, and %s", s.name, reason)
		}
		site.Doubtful = site.Doubtful || s.size.Filtered() || t.local() == nil
	}
	site.Fixes = []*rule.Draft{s.d}
}

func (t *target) start(loop ast.Stmt, room string) sizing {
	s := sizing{target: t, loop: loop, name: t.Text(t.expr), room: room}
	s.d = t.Draft(loop, "give %s %s; if it stayed nil, it still does", s.name, room)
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
	s.size = bound.Guess(t.Pass, s.d, loop, t.adds, count)
	return s
}

func (s sizing) edit() {
	v, init := s.local(), ast.Expr(nil)
	if v != nil {
		init, _ = s.Flow.Init(v)
	}
	declared := v != nil && (init != nil || v.Kind() == types.ResultVar || rule.Is[*ast.ValueSpec](s.Flow.Parent(s.Flow.Def(v))))
	onlyGrows := declared && s.Private(v) && !slices.ContainsFunc(s.mentions(s.fn), func(e ast.Expr) bool {
		return e.Pos() > v.Pos() && s.replaces(e) && (e.Pos() < s.loop.End() || s.repeats(v))
	})
	untouched := onlyGrows && s.adds[0].Stmt.Pos() > s.loop.Pos() && !s.repeats(v)
	isNil := init == nil || s.TypesInfo.Types[init].IsNil() || s.Converted(init) != nil && s.TypesInfo.Types[s.Converted(init)].IsNil()
	_, maker := s.Call(init)
	neverNil := onlyGrows && (maker == "make" || rule.Is[*ast.CompositeLit](init))
	fills := s.size.Always && s.unseen(v)
	switch inLoop := s.addsInLoop(); {
	case neverNil && s.IsEmptyMake(init) && s.size.Remake(flow.Enclosing[ast.Stmt](s.Flow, init), init, s.make(s.size.Size)):
		s.d.Summarize("give %s %s", s.name, s.room)
	case neverNil && s.GoAtLeast(s.loop, "go1.21") && (!s.Captured(v) || s.Flow.Computes(s.loop)): // or a lock may guard it
		s.size.Above(fmt.Sprintf("%s = %s(%[1]s, %[3]s)", s.name, s.d.Qualify("slices", "Grow"), s.size.Size))
	case untouched && isNil && fills && s.size.Runs != "":
		s.size.Above(fmt.Sprintf("if %s {\n%s = %s\n}", s.size.Runs, s.name, s.make(s.size.SizeIfRuns)))
	case onlyGrows && isNil && !untouched && !s.repeats(v) && fills && s.size.Runs != "" && s.GoAtLeast(s.loop, "go1.21"):
		s.size.Above(fmt.Sprintf("%s = %s(%[1]s, %[3]s)", s.name, s.d.Qualify("slices", "Grow"), s.size.Size))
	case len(inLoop) <= 2 && s.lazily(inLoop, onlyGrows && isNil):
	case untouched && isNil && s.unseen(v) && !s.Terminates(s.loop) && s.Exits(rule.Body(s.loop), s.loop)&rule.Jumps == 0:
		s.size.Above(s.name + " = " + s.make(s.size.Size))
		s.d.AddBelow(s.loop, s.d.Stock(fmt.Sprintf("if %s(%s) == 0 {\n%[2]s = nil\n}", s.d.Builtin("len"), s.name)))
	default:
		s.d.Refuse("%s could end up empty where it was nil", s.name)
	}
}

// repeats reports whether the loop may run again on the same variable.
func (s sizing) repeats(v *types.Var) bool {
	return s.OutermostLoop(s.loop, v.Pos()) != nil || rule.HasGoto(s.fn)
}

func (s sizing) addsInLoop() (stmts []ast.Stmt) {
	for _, add := range s.adds {
		if flow.Within(add.Stmt, s.loop) {
			stmts = append(stmts, add.Stmt)
		}
	}
	return stmts
}

// unseen reports whether nothing can tell nil from empty until the loop has ended.
func (s sizing) unseen(v *types.Var) bool {
	if v == nil || s.Exposed(v) {
		return false
	}
	for ret := range rule.Inside[*ast.ReturnStmt](s.loop) {
		if len(ret.Results) == 0 && v.Kind() == types.ResultVar {
			return false
		}
	}
	return !slices.ContainsFunc(s.mentions(s.loop), func(e ast.Expr) bool {
		outer := s.Flow.Parent(e)
		call, name := s.Call(outer)
		grows := (name == "append" || appendedBytes(name) > 0) && ast.Unparen(call.Args[0]) == e && s.isAdd(flow.Enclosing[ast.Stmt](s.Flow, e))
		return !grows && !s.isAdd(outer) && name != "len" && !rule.Is[*ast.IndexExpr](outer) && !rule.Is[*ast.RangeStmt](outer)
	})
}

// lazily makes the slice just before its first element is appended, which suits
// any target, since only the append can see what happens there.
func (s sizing) lazily(stmts []ast.Stmt, startsNil bool) bool {
	root, _ := s.Flow.Root(s.expr)
	for _, stmt := range stmts {
		add, _ := selfAppend(s.Pass, stmt.(*ast.AssignStmt))
		if add.Count == 0 || !s.InList(stmt) || len(s.mentions(stmt)) > 2 {
			return false
		}
		if root != nil && root == s.Flow.Var(s.expr) && !s.Exposed(root) {
			continue
		}
		for call, name := s.Call(stmt.(*ast.AssignStmt).Rhs[0]); name == "append" || appendedBytes(name) > 0; call, name = s.Call(call.Args[0]) {
			if slices.ContainsFunc(call.Args[1:], func(e ast.Expr) bool { return !s.Quiet(e) || s.MayPanic(e) }) {
				s.d.Review("if an argument of the append panics or looks at %s, it may find it empty and not nil", s.name)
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
	return fmt.Sprintf("%s(%s, 0, %s)", s.d.Builtin("make"), s.d.Type(s.TypesInfo.TypeOf(s.expr)), size)
}
