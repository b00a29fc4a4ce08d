package tinygoroutines

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// batchesPerProcessor is high enough to even out items of unequal cost.
const batchesPerProcessor = 16

// A count is a loop as a run of indexes.
type count struct {
	start, end string // start is "" for 0
	index      *ast.Ident
	prelude    func(index string) string // what gives the loop's value variable its element
}

// batch moves the loop into a few goroutines, each with a part of its range:
//
//	for i := range n { wg.Add(1); go func() { defer wg.Done(); work(i) }() }
//
// becomes
//
//	for from := 0; from < n; from += batch {
//		wg.Add(1)
//		go func(from, to int) { defer wg.Done(); for i := from; i < to; i++ { work(i) } }(from, min(from+batch, n))
//	}
func (s *spawn) batch() *rule.Draft {
	if s.group == nil || s.send != nil {
		return nil
	}
	if s.sem != nil && s.sem.call != nil {
		return nil
	}
	loop := s.Outermost(s.stmt, func(loop ast.Stmt) bool { return !analysis.Within(s.wait, loop) && !analysis.DeclaredIn(s.group, loop) })
	if loop == nil {
		return nil
	}
	d := s.Draft(loop, "give each goroutine a batch of turns; they only compute, so running some in a row is an order that they could have had")
	s.reviewLocks(d)
	if after := s.After(loop); len(after) == 0 || after[0] != s.wait || s.Labelled(loop) != loop {
		d.Refuse("the Wait does not follow the loop at once")
	}
	c, counted := s.countOf(d, loop)
	if !counted || !s.onlySpawns(analysis.Body(loop), loop) {
		d.Refuse("the loop does more than count and start goroutines")
		return d
	}
	if s.mayPanicEarly(loop) {
		d.Review("what the loop works out for each goroutine now runs in one, where a panic ends the program; check that it cannot panic")
	}
	addsEach := s.add != nil && analysis.Within(s.add, loop)
	swaps := map[ast.Node]string{}
	s.dropSemaphore(d, swaps)
	if s.errs != nil {
		s.runTask(d, swaps, s.keepFirst(d))
		if s.errs.context != nil {
			d.Prove("an error now cancels %s only at the end of its batch", s.errs.context.Name())
		}
	} else if s.unwrap(d, swaps) && s.add != nil {
		if d.Delete(s.add); !addsEach && s.Strands(s.add) {
			d.Refuse("a variable is there only for the Add")
		}
	}

	size, from, to := s.LocalName(loop, "batch", "batchSize"), s.LocalName(loop, "from", "batchStart"), s.LocalName(loop, "to", "batchEnd")
	index := ""
	if c.index != nil {
		index = c.index.Name
	} else {
		index = s.LocalName(loop, "i", "index")
	}
	start, length := "0", c.end
	if c.start != "" {
		start, length = c.start, "("+c.end+"-"+c.start+")"
	}
	d.AddAbove(loop, fmt.Sprintf("%s := 1 + %s/(%d*%s(0))", size, length, batchesPerProcessor, d.Qualify("runtime", "GOMAXPROCS")))
	bound, end := "", fmt.Sprintf("min(%s+%s, %s)", from, size, c.end)
	if !s.GoAtLeast(loop, "go1.21") || s.Lookup(loop.Pos(), "min") != types.Universe.Lookup("min") {
		bound, end = fmt.Sprintf("%s := %s + %s\nif %[1]s > %[4]s {\n%[1]s = %[4]s\n}\n", to, from, size, c.end), to
	}
	open, shut := s.goroutineFor(d, from, to, end)
	d.ReplaceRange(loop.Pos(), analysis.Body(loop).Lbrace+1, fmt.Sprintf(
		"for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s += %[4]s {\n%[5]s%[6]s\nfor %[7]s := %[1]s; %[7]s < %[8]s; %[7]s++ {%[9]s",
		from, start, c.end, size, bound, open, index, to, c.prelude(index)))
	d.InsertAfter(loop, "\n"+shut+"\n}")
	return d
}

// goroutineFor returns the code before and after a batch's loop, which starts it as the group and the semaphore want.
func (s *spawn) goroutineFor(d *rule.Draft, from, to, end string) (open, shut string) {
	group, acquire, release := s.group.Name(), "", ""
	if s.sem != nil {
		acquire, release = s.Text(s.sem.acquire)+"\n", "\ndefer func() { <-"+s.sem.v.Name()+" }()"
	}
	if s.errs == nil {
		open = fmt.Sprintf("%s%s.Add(1)\ngo func(%s, %s %s) {\ndefer %[2]s.Done()%[6]s", acquire, group, from, to, d.Builtin("int"), release)
		return open, fmt.Sprintf("}(%s, %s)", from, end)
	}
	own := fmt.Sprintf("%s, %s := %[1]s, %[3]s\n", from, to, end)
	switch ownsRound := s.GoAtLeast(s.stmt, "go1.22"); {
	case end == to:
		own = from + " := " + from + "\n"
	case ownsRound:
		own = to + " := " + end + "\n"
	}
	return fmt.Sprintf("%s%s%s.Go(func() (%s %s) {%s", own, acquire, group, s.firstErr(), d.Builtin("error"), release), "return " + s.firstErr() + "\n})"
}

// countOf accepts a range over an int, a slice or an array, and i := a; i < b; i++.
func (s *spawn) countOf(d *rule.Draft, loop ast.Stmt) (c count, ok bool) {
	c.prelude = func(string) string { return "" }
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if key, ok := loop.Key.(*ast.Ident); ok && !analysis.Blank(key) {
			c.index = key
		}
		_, isSlice := s.Under(loop.X).(*types.Slice)
		hasValue := loop.Value != nil && !analysis.Blank(loop.Value)
		switch {
		case s.IsExactly(loop.X, types.Int):
			c.end = s.Operand(loop.X)
		case isSlice || analysis.Is[*types.Array](s.Under(loop.X)) && !hasValue:
			c.end = d.Builtin("len") + "(" + s.Text(loop.X) + ")"
		default:
			return c, false
		}
		if hasValue {
			if analysis.Any(loop.X, func(call *ast.CallExpr) bool { return s.Called(call) != "len" }) {
				d.Refuse("%s would be worked out again for each element", s.Text(loop.X))
			}
			c.prelude = func(i string) string { return "\n" + s.Text(loop.Value) + " := " + s.Operand(loop.X) + "[" + i + "]" }
			s.reviewElements(d, loop)
		}
		if loop.Tok == token.ASSIGN || !s.steady(loop.X, loop) || s.Reassigned(s.Var(loop.Key)) {
			return c, false
		}
		if !hasValue {
			return c, true
		}
		hidden := s.HasName(loop.X, s.Text(loop.Key)) || s.HasName(loop.X, s.Text(loop.Value))
		return c, !hidden && (!s.Redeclares(loop.Body, s.Var(loop.Value)) || s.dropCopy(d, loop))
	case *ast.ForStmt:
		h := s.CounterOf(loop)
		inclusive := h.Op == token.LEQ
		if inclusive {
			h.Op = token.LSS
		}
		if !h.CountsUp() || s.SetBetween(h.Var, loop.Body.Pos(), loop.End()) {
			return c, false
		}
		c.index, c.end = s.Def(h.Var), s.Operand(h.To)
		if inclusive {
			c.end = "(" + s.Text(h.To) + "+1)"
		}
		if !s.HasValue(h.From, "0") {
			c.start = s.Operand(h.From)
		}
		return c, s.IsExactly(c.index, types.Int) && s.steady(h.To, loop) && s.steady(h.From, loop)
	}
	return c, false
}

// dropCopy takes away `item := item`, since each turn now declares its own.
func (s *spawn) dropCopy(d *rule.Draft, loop *ast.RangeStmt) bool {
	def := s.Def(s.TypesInfo.Scopes[loop.Body].Lookup(s.Text(loop.Value)))
	stmt, ok := s.Parent(def).(*ast.AssignStmt)
	if !ok || len(stmt.Lhs) != len(stmt.Rhs) {
		return false
	}
	// Before Go 1.22, closures would share the loop's variable.
	if analysis.Has[*ast.FuncLit](analysis.Body(s.fn)) && !s.GoAtLeast(loop, "go1.22") {
		return false
	}
	for i := range stmt.Lhs {
		if s.Text(stmt.Lhs[i]) != s.Text(stmt.Rhs[i]) || s.Var(stmt.Rhs[i]) != s.Var(loop.Value) && s.Reassigned(s.Var(stmt.Lhs[i])) {
			return false
		}
	}
	d.Delete(stmt)
	return true
}
