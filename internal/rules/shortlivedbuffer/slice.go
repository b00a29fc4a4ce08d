package shortlivedbuffer

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

const (
	smallestPooled = 64       // bytes; below this, allocating is as quick as a pool
	smallestArray  = 256      // a smaller array on the heap is a matter of escape
	stackRoom      = 1 << 10  // what an edit sets aside on the stack
	largestOnStack = 64 << 10 // the compiler's limit for make
)

// A slice is a local variable that is declared with make.
type slice struct {
	*rule.Lease
	call  *ast.CallExpr
	elem  types.Type
	room  ast.Expr // the capacity
	empty bool     // the length is 0, and otherwise the capacity
}

func findMake(p *rule.Pass, call *ast.CallExpr) {
	typ, ok := types.Unalias(p.TypeOf(call)).(*types.Slice)
	v, stmt := p.Declares(call)
	if !ok || v == nil {
		return
	}
	s := slice{Lease: p.Lease(v, stmt), call: call, elem: typ.Elem(), room: call.Args[len(call.Args)-1], empty: len(call.Args) == 3}
	count, fixed := p.IntValue(s.room)
	bytes := count * p.SizeOf(s.elem)
	// A fixed size stays on the stack, unless it is large or the slice meets an interface.
	mayEscape := s.Usage&(analysis.PassedToIO|analysis.OutOfSight) != 0 || bytes > largestOnStack
	loop := p.OutermostLoop(stmt, token.NoPos)
	smallAndOnce := bytes < smallestPooled && loop == nil
	costsLittle := fixed && (!mayEscape || smallAndOnce)
	if lasts(s.Lease) || costsLittle || p.SizeOf(s.elem) == 0 {
		return
	}
	site := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, "runtime.makeslice", "runtime.newobject")}, Doubtful: !fixed || bytes < 4<<10}
	switch {
	case s.empty && !p.HasValue(call.Args[1], "0"):
		site.Withheld = "the slice has both a length and spare room"
	case fixed:
		site.Fixes = []*rule.Draft{s.reuseFixed(loop)}
	case mayEscape:
		site.Fixes = []*rule.Draft{s.reuseGrown(loop)}
	default:
		site.Fixes = []*rule.Draft{s.reuseGrown(loop), s.onStack()}
	}
	p.Found(site)
}

// start begins a fix that uses the memory again.
func (s slice) start() *rule.Draft {
	d := s.Draft(s.Stmt, "use the memory again; nothing refers to %s afterwards, and it is cleared before each use", s.Holder.Name())
	if !needsZeros(s.Lease, s.empty) {
		d.Summarize("use the memory again; nothing refers to %s afterwards, or looks at a part that it has not filled", s.Holder.Name())
	}
	s.Guard(d)
	return d
}

// zeroed returns the statement that clears what the variable called name can reach, if that is needed.
func (s slice) zeroed(d *rule.Draft, name string) string {
	switch {
	case !needsZeros(s.Lease, s.empty):
		return ""
	case s.empty:
		name = fmt.Sprintf("%s[:%s(%[1]s)]", name, d.Builtin("cap"))
	}
	return "\n" + clearing(s.Pass, d, s.Stmt, name, s.elem)
}

// reuseFixed is for a constant size.
func (s slice) reuseFixed(loop ast.Stmt) *rule.Draft {
	d, name := s.start(), s.Holder.Name()
	count, _ := s.IntValue(s.room)
	if loop == nil {
		former := d.Move(s.Top(s.Stmt))
		array := "[" + s.constant(s.room, s.Top(s.Stmt)) + "]" + d.Type(s.elem)
		pool := s.DeclarePool(d, s.Stmt, s.Holder, rule.Code("@.new(")+array+")")
		d.Move(former)
		reviewPooled(s.Pass, d, s.elem, count)
		pooled := s.LocalName(s.Stmt, "pooled", "pooled"+rule.Upper(name))
		array = "[" + s.Text(s.room) + "]" + d.Type(s.elem)
		d.Replace(s.Stmt, borrow(pooled, pool, array)+name+" := "+pooled+s.bounds("")+s.zeroed(d, name))
		return d
	}
	if !s.VisibleAt(s.call, loop) {
		d.Refuse("the slice's size or type is declared in the loop")
	}
	bytes := count * s.SizeOf(s.elem)
	if bytes > rule.LargestKept || !s.FitsFrame(loop, bytes) && s.Parent(s.Stmt) != analysis.Body(loop) {
		d.Review("each call now takes %d bytes, even if no round needs them; check that most calls did", bytes)
	}
	if s.Reassigned(s.Holder) || !s.CanRaise(s.Holder, loop) {
		space := s.LocalName(loop, name+"Space")
		d.AddAbove(loop, space+" := "+s.Text(s.call))
		d.Replace(s.Stmt, name+" := "+space+s.zeroed(d, name))
		return d
	}
	d.AddAbove(loop, s.Text(s.Stmt))
	if zero := s.zeroed(d, name); zero != "" {
		d.Replace(s.Stmt, zero[1:])
	} else {
		d.Delete(s.Stmt)
	}
	return d
}

// constant returns a constant as it can be written just before at.
func (s slice) constant(e ast.Expr, at ast.Node) string {
	if s.VisibleAt(e, at) {
		return s.Text(e)
	}
	return s.TypesInfo.Types[e].Value.ExactString()
}

// bounds returns the slice expression that cuts n elements, or all, to the shape that make gave.
func (s slice) bounds(n string) string {
	switch {
	case n == "" && s.empty:
		return "[:0]"
	case n == "":
		return "[:]"
	case s.empty:
		return "[:0:" + n + "]"
	}
	return "[:" + n + ":" + n + "]"
}

// size returns the capacity as text that may be repeated, and what must come before it.
func (s slice) size(d *rule.Draft) (n, before string) {
	if !s.IsExactly(s.room, types.Int) {
		if s.SizeOf(s.TypeOf(s.room)) > 4 {
			d.Review("the size is now converted to int; check that it fits on 32-bit systems")
		}
		n = s.LocalName(s.Stmt, "size", s.Holder.Name()+"Size")
		return n, n + " := " + d.As(s.room, types.Int) + "\n"
	}
	simple := s.Var(cmp.Or(s.Measured(s.room), s.room)) != nil && s.Settled(s.room)
	if simple && !s.HasName(s.room, s.Holder.Name()) {
		return s.Text(s.room), ""
	}
	n = s.LocalName(s.Stmt, "size", s.Holder.Name()+"Size")
	return n, n + " := " + s.Text(s.room) + "\n"
}

// tooLarge is the condition under which make must still run, if only to panic.
func (s slice) tooLarge(n, limit string) string {
	if neverNegative(s.Pass, s.room) {
		return n + " > " + limit
	}
	return n + " < 0 || " + n + " > " + limit
}

func (s slice) remake(n string) string {
	return s.TextRange(s.call.Pos(), s.room.Pos()) + n + ")"
}

// reuseGrown is for a size that is only known at run time. The memory starts
// empty, not nil, because make never gives nil.
func (s slice) reuseGrown(loop ast.Stmt) *rule.Draft {
	d, name := s.start(), s.Holder.Name()
	n, text := s.size(d)
	var space, operand string
	if loop != nil {
		space = s.LocalName(loop, name+"Space")
		operand = space
		former := d.Move(loop)
		d.AddAbove(loop, space+" := []"+d.Type(s.elem)+"{}")
		d.Move(former)
		if s.MayLast(loop) {
			d.Replace(s.Stmt, text+s.reuseIfSmall(d, space, n))
			return d
		}
	} else {
		former := d.Move(s.Top(s.Stmt))
		pool := s.DeclarePool(d, s.Stmt, s.Holder, "&[]"+d.Type(s.elem)+"{}")
		d.Move(former)
		pooled := s.LocalName(s.Stmt, "pooled"+rule.Upper(name))
		reviewPooled(s.Pass, d, s.elem, 0)
		text += borrowGrowing(d, pooled, pool, "[]"+d.Type(s.elem), d.Builtin("cap")+"(*"+pooled+")", s.SizeOf(s.elem))
		space, operand = "*"+pooled, "(*"+pooled+")"
	}
	text += fmt.Sprintf("if %s {\n%s = %s\n}\n", s.tooLarge(n, d.Builtin("cap")+"("+space+")"), space, s.remake(n))
	d.Replace(s.Stmt, text+name+" := "+operand+s.bounds(n)+s.zeroed(d, name))
	return d
}

// reuseIfSmall is for a loop that may never end, and so must not keep what one large round needed.
func (s slice) reuseIfSmall(d *rule.Draft, space, n string) string {
	name := s.Holder.Name()
	reviewPooled(s.Pass, d, s.elem, 0)
	return d.RuleCode(fmt.Sprintf("%s := %s\nif %s {\nif %[1]s = %[4]s; %[5]s <= %[6]s {\n%[2]s = %[1]s\n}\n}",
		name, space, s.tooLarge(n, d.Builtin("cap")+"("+name+")"), s.remake(n), n, rule.MostKept(s.SizeOf(s.elem)))) +
		"\n" + name + " = " + name + s.bounds(n) + s.zeroed(d, name)
}

// onStack needs no proof of lifetime, as the compiler moves the array to the heap if it must.
func (s slice) onStack() *rule.Draft {
	if analysis.SizeVaries(s.elem) {
		return nil
	}
	count := min(stackRoom/s.SizeOf(s.elem), 256)
	if count < 8 || !s.FitsFrame(s.Stmt, count*s.SizeOf(s.elem)) {
		return nil
	}
	if top, ok := s.Top(s.Stmt).(*ast.FuncDecl); ok && top.Doc != nil && strings.Contains(s.Text(top.Doc), "//go:nosplit") {
		return nil
	}
	name := s.Holder.Name()
	d := s.Draft(s.Stmt, "keep up to %d elements on the stack, which needs a size that the compiler knows", count)
	d.CheckJumps(s.Stmt)
	n, before := s.size(d)
	small := s.LocalName(s.Stmt, "small"+rule.Upper(name))
	d.Replace(s.Stmt, d.RuleCode(fmt.Sprintf("%svar %s []%s\nif %s {\n%[2]s = %[5]s\n} else {\nvar %s [%d]%[3]s\n%[2]s = %[6]s%[8]s\n}",
		before, name, d.Type(s.elem), s.tooLarge(n, fmt.Sprint(count)), s.remake(n), small, count, s.bounds(n))))
	return d
}

// neverNegative reports whether e is a sum of lengths and constants that are not negative.
func neverNegative(p *rule.Pass, e ast.Expr) bool {
	if n, known := p.IntValue(e); known {
		return n >= 0
	}
	if sum, ok := p.Source(e).(*ast.BinaryExpr); ok {
		return sum.Op == token.ADD && neverNegative(p, sum.X) && neverNegative(p, sum.Y)
	}
	return p.Called(p.Source(e)) == "len"
}

// findArray matches a large array that moves to the heap because a slice of it meets an interface.
func findArray(p *rule.Pass, v *types.Var, stmt ast.Stmt) {
	if init, _ := p.Init(v); init != nil || p.SizeOf(v.Type()) < smallestArray || p.Loop(stmt) != nil {
		return
	}
	lease := p.Lease(v, stmt)
	if lasts(lease) || lease.Usage&(analysis.PassedToIO|analysis.OutOfSight) == 0 && p.SizeOf(v.Type()) <= 2*largestOnStack {
		return
	}
	d := p.Draft(p.Top(stmt), "take the array from a pool; nothing refers to it afterwards")
	lease.Guard(d)
	reviewPooled(p, d, v.Type(), 1)
	for _, id := range p.Uses(v) {
		if outer := p.Parent(id); !analysis.Is[*ast.SliceExpr](outer) && !analysis.Is[*ast.IndexExpr](outer) && p.Called(outer) != "len" {
			d.Refuse("%s is used as a whole", v.Name())
		}
	}
	pool := p.DeclarePool(d, stmt, v, rule.Code("@.new(")+d.Type(v.Type())+")")
	d.Move(stmt)
	array := p.Text(p.Parent(p.Def(v)).(*ast.ValueSpec).Type)
	text := borrow(v.Name(), pool, array)
	if needsZeros(lease, false) {
		text += "*" + v.Name() + " = " + array + "{}\n"
	}
	d.Replace(stmt, text[:len(text)-1])
	p.Found(rule.Site{Node: stmt, Costs: []rule.Cost{p.Cost(stmt, "runtime.newobject")}, Fixes: []*rule.Draft{d}, Doubtful: true})
}
