package channelhandoff

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// asIterator makes the one goroutine that fills the channel an iterator, which its one loop ranges over:
//
//	ch := make(chan T)
//	go func() { defer close(ch); ch <- v }()   =>   ch := func(yield func(T) bool) { if !yield(v) { return } }
//	for v := range ch {                             for v := range ch {
//
// The loop may be in the callers of a private function that returns the channel.
func (h *handoff) asIterator() *rule.Draft {
	started := h.producer()
	if started == nil || len(h.others) != 1 || h.Parent(started) != h.Parent(h.Decl) {
		return nil
	}
	lit := started.Call.Fun.(*ast.FuncLit)
	d := h.Draft(started, "make the goroutine an iterator; the same values arrive in the same order")
	d.NeedGo("go1.23")
	typ := "func(" + d.Type(h.Elem()) + ") " + d.Builtin("bool")
	loops, ret := h.consumers(d, started)
	if loops == nil {
		return nil
	}
	h.review(d, lit.Body)
	mayStop := false
	for _, loop := range loops {
		mayStop = mayStop || h.Exits(loop.Body, loop)&^analysis.Continues != 0
		d.MovesFrames(loop.Body)
		if h.HasCall(loop.Body, "recover") {
			d.Refuse("recover would stop working inside an iterator's loop")
		}
	}
	yield := h.LocalName(lit.Body.List[0], "yield")
	for _, send := range h.sends {
		call := yield + "(" + h.Text(send.Value) + ")"
		switch {
		case h.Func(send) == lit:
			d.Replace(send, d.RuleCode("if !"+call+" {\nreturn\n}"))
		case mayStop || h.UsageOf(h.Func(send).(ast.Expr)).Outlives():
			d.Refuse("a loop may stop early, and the function that sends could not pass that on")
		default:
			d.Replace(send, call)
		}
	}
	d.Delete(h.Decl)
	d.Delete(h.closed)
	head := "func(" + yield + " " + typ + ") "
	if ret == nil {
		d.ReplaceRange(started.Pos(), lit.Body.Lbrace, h.Held.Name()+" := "+head)
		d.ReplaceRange(lit.End(), started.End(), "")
	} else {
		decl := h.Func(ret).(*ast.FuncDecl)
		d.ReplaceRange(started.Pos(), lit.Body.Lbrace, "return "+head)
		d.ReplaceRange(lit.End(), ret.End(), "")
		d.Replace(decl.Type.Results.List[0].Type, d.QualifyAt(decl, "iter", "Seq")+"["+d.Type(h.Elem())+"]")
	}
	h.Tidy(d, h.Decl)
	return d
}

// consumers returns the loops that range over the channel, and the return that hands it to them if they are in callers.
func (h *handoff) consumers(d *rule.Draft, started *ast.GoStmt) (loops []*ast.RangeStmt, ret *ast.ReturnStmt) {
	use := h.others[0]
	if loop, ok := h.Parent(use).(*ast.RangeStmt); ok {
		runsOnce := h.OutermostLoop(loop, h.Decl.Pos()) == nil && h.isOnlyRange(loop)
		if !runsOnce || loop.Pos() < started.End() {
			return nil, nil
		}
		return []*ast.RangeStmt{loop}, nil
	}
	ret, _ = h.Parent(use).(*ast.ReturnStmt)
	decl, ok := h.Func(use).(*ast.FuncDecl)
	if !ok || ret == nil || len(ret.Results) != 1 {
		return nil, nil
	}
	if !slices.Equal(h.After(started), []ast.Stmt{ret}) {
		return nil, nil
	}
	fn := h.TypesInfo.Defs[decl.Name].(*types.Func)
	if h.MentionedElsewhere(fn) || !h.OnlyCalled(fn) || h.InInterface(fn.Name()) {
		d.Refuse("%s has callers out of sight, which expect a channel", fn.Name())
	}
	if analysis.Any(decl.Body, func(other *ast.ReturnStmt) bool { return other != ret && h.Func(other) == decl }) {
		return nil, nil
	}
	for _, call := range h.Calls(fn) {
		loop, ok := h.Parent(call).(*ast.RangeStmt)
		if !ok || !h.GoAtLeast(loop, "go1.23") {
			return nil, nil
		}
		loops = append(loops, loop)
	}
	return loops, ret
}

// isOnlyRange reports whether no other goroutine runs the same loop.
func (h *handoff) isOnlyRange(loop *ast.RangeStmt) bool {
	for fn := h.Func(loop); fn != h.Func(h.Decl); fn = h.Func(fn) {
		started, ok := h.Line(fn).(*ast.GoStmt)
		if !ok || started.Call.Fun != fn || h.OutermostLoop(started, h.Decl.Pos()) != nil {
			return false
		}
	}
	return true
}

// producer returns the statement that starts the one goroutine which makes all the sends, and then closes the channel.
func (h *handoff) producer() *ast.GoStmt {
	lit, ok := h.Func(h.closed).(*ast.FuncLit)
	if !ok {
		return nil
	}
	started, ok := h.Line(lit).(*ast.GoStmt)
	if !ok || started.Call.Fun != ast.Expr(lit) || len(started.Call.Args) > 0 {
		return nil
	}
	list := lit.Body.List
	closesLast := h.closed == list[len(list)-1] && !analysis.Any(lit.Body, func(ret *ast.ReturnStmt) bool { return h.Func(ret) == lit })
	closesAtEnd := h.closed == list[0] && analysis.Is[*ast.DeferStmt](h.closed)
	sendsElsewhere := slices.ContainsFunc(h.sends, func(send *ast.SendStmt) bool { return !analysis.Within(send, lit) })
	if !closesLast && !closesAtEnd || sendsElsewhere {
		return nil
	}
	return started
}
