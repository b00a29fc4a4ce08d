package twin

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A lentSite is a call whose result is only looked at, or written out, before its block ends.
type lentSite struct {
	at place
}

func (s *lentSite) place() place { return s.at }

func lent(p *rule.Pass, call *ast.CallExpr) *lentSite {
	callee, stmt := newOnly(appenderOf(p, call)), p.Line(call)
	if callee == nil || stmt == nil || analysis.Is[*ast.ExprStmt](p.Parent(call)) {
		return nil
	}
	trail := p.Follow(call, p.Rest(stmt))
	if v := declaredBy(p, call); v != nil {
		trail = p.FollowVar(v, p.Rest(stmt)) // and not the error beside it
	} else if analysis.Is[*types.Tuple](p.TypeOf(call)) || p.Targets(call) != nil {
		return nil
	}
	elem := callee.result().Type().Underlying().(*types.Slice).Elem()
	if analysis.Shares(elem) {
		// The trail would follow the elements too, which may go anywhere.
		if !onlyWalked(p, call) {
			return nil
		}
		trail = analysis.Trail{}
	}
	if trail.Usage.Outlives() || trail.Usage&analysis.Compared != 0 {
		return nil
	}
	if slices.ContainsFunc(trail.Exprs, func(e ast.Expr) bool {
		// A new slice has zeros in its spare room, and a reused one has not.
		if cut, ok := p.Parent(e).(*ast.SliceExpr); ok && p.MayPassLength(cut) {
			return true
		}
		return seesMoreThanElements(p, e) || analysis.Enclosing[*ast.DeferStmt](p, e) != nil
	}) {
		return nil
	}
	return &lentSite{place{p, call, callee}}
}

// declaredBy returns the local variable that is declared with the first value of e, or nil.
func declaredBy(p *rule.Pass, e ast.Expr) *types.Var {
	v := p.Target(e)
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	if init, _ := p.Init(v); init != e || !types.Identical(v.Type(), firstType(p.TypeOf(e))) {
		return nil
	}
	return v
}

// onlyWalked reports whether the code only ranges over the slice e, measures it or reads its elements.
func onlyWalked(p *rule.Pass, e ast.Expr) bool {
	if v := declaredBy(p, e); v != nil {
		return !p.Captured(v) && !slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return p.Assigned(id) || !onlyWalked(p, id) })
	}
	switch outer := p.Parent(e).(type) {
	case *ast.RangeStmt:
		return true
	case *ast.IndexExpr:
		return !p.Sets(outer)
	}
	return p.Measured(p.Parent(e)) != nil
}

// onStack is how many bytes a call is given to start with.
const onStack = 256

// convert gives the callee a buffer: the writer's own, one for all the rounds of a loop, or one on the stack.
func (s *lentSite) convert(f *family, d *rule.Draft) {
	p := s.at
	typ := firstType(p.TypeOf(p.call))
	elem := typ.Underlying().(*types.Slice).Elem()
	if room := s.roomOfWriter(); room != "" {
		f.passFirst(d, p, room)
		return
	}
	// A buffer that lasts would keep the largest result alive, and what its elements refer to.
	loop := p.OutermostLoop(p.call, token.NoPos)
	endsSoon := loop != nil && !p.MayLast(loop) && p.InList(loop)
	if endsSoon && s.reuse(f, d, loop, typ) {
		return
	}
	bytes := int64(onStack)
	if !p.FitsFrame(p.call, bytes) || analysis.IsBytes(typ) {
		bytes = 64
	}
	count := max(bytes/max(p.SizeOf(elem), 1), 1)
	if analysis.SizeVaries(elem) {
		count = 1 // each may be large
	}
	d.GrowsFrame(p.call, count*p.SizeOf(elem))
	f.passFirst(d, p, fmt.Sprintf("%s(%s, 0, %d)", d.Builtin("make"), d.Type(typ), count))
}

// roomOfWriter returns w.AvailableBuffer() if the call is in w.Write(call), and cannot use w itself.
func (s *lentSite) roomOfWriter() string {
	p := s.at
	write, name := p.Call(p.Parent(p.call))
	if name != "bufio.Writer.Write" || !p.GoAtLeast(write, "go1.18") || !p.Computes(p.call) {
		return ""
	}
	w := analysis.Operand(write, analysis.Receiver)
	if !p.IsPlace(w) || p.MayAffect(p.call, w) || analysis.TypeName(p.TypeOf(w)) != "bufio.Writer" {
		return ""
	}
	return p.Operand(w) + ".AvailableBuffer()"
}

// reuse declares a buffer above loop, and reports whether the call stands where it can fill that.
func (s *lentSite) reuse(f *family, d *rule.Draft, loop ast.Stmt, typ types.Type) bool {
	p := s.at
	v, stmt := p.Declares(p.call)
	host := p.Host(p.call)
	canMove := host != nil && !analysis.Is[*types.Tuple](p.TypeOf(p.call)) && !analysis.Any(p.call, f.holdsOther(p.call))
	if v == nil && !canMove {
		return false
	}
	name := analysis.Cached(p.Package, "buffer for a twin", p.call, func() string {
		if v != nil && len(p.Targets(p.call)) == 1 && p.CanRaise(v, loop) {
			return v.Name()
		}
		return p.LocalName(loop, "buf", "scratch")
	})
	d.Move(loop)
	d.AddAbove(loop, "var "+name+" "+d.Type(typ))
	switch {
	case v == nil:
		args := p.TextRange(p.call.Lparen+1, p.call.Rparen)
		d.AddAbove(host, fmt.Sprintf("%s = %s(%[1]s[:0], %[3]s)", name, f.twinOf(p), args))
		d.Replace(p.call, name)
	case name == v.Name():
		d.ReplaceRange(stmt.Pos(), p.call.Pos(), name+" = ")
		f.passFirst(d, p, name+"[:0]")
	default:
		f.passFirst(d, p, name+"[:0]")
		d.AddBelow(stmt, name+" = "+v.Name())
	}
	return true
}

// holdsOther returns a test for the converted calls other than call, whose text cannot be moved.
func (f *family) holdsOther(call *ast.CallExpr) func(*ast.CallExpr) bool {
	return func(inner *ast.CallExpr) bool { return inner != call && f.converts(inner) }
}
