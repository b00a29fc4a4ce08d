package channelhandoff

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/queue"
)

// A pool is a loop that starts workers, which all range over the channel.
type pool struct {
	*handoff
	d       *rule.Draft
	starter ast.Stmt     // the loop that starts them
	spawn   ast.Stmt     // the statement in it that starts one
	worker  *ast.FuncLit // what they run
	jobs    *ast.RangeStmt
	wait    ast.Stmt // for their WaitGroup, or nil
	// gone holds the statements that the fix takes away, and swaps its edits to the code that it moves.
	gone  []ast.Node
	swaps map[ast.Node]string
}

// withoutWorkers makes the workers' loop a function, which each send calls:
//
//	for range n { wg.Go(func() { for j := range jobs { use(j) } }) }   =>   work := func(j T) { use(j) }
//	jobs <- j                                                               work(j)
func (h *handoff) withoutWorkers() *rule.Draft {
	p := h.pool()
	if p == nil {
		return nil
	}
	d, producer := p.d, p.feeder()
	if producer == nil {
		return nil
	}
	p.dropGroup()
	last := ast.Node(p.starter)
	if producer.End() > last.End() {
		last = producer
	}
	p.collect(last)
	if p.wait != nil && !slices.ContainsFunc(p.gone, func(n ast.Node) bool { return analysis.Within(p.wait, n) }) {
		if p.Func(p.wait) != p.Func(p.Decl) || p.wait.Pos() < last.End() {
			d.Refuse("other code waits for the workers")
		}
		p.drop(p.wait)
	}
	h.review(d, p.worker.Body)
	work := p.LocalName(p.starter, "work", "handle")
	before, after := p.workerCode(work)
	feeding := p.feederCode(producer, work) + after
	if last == p.starter {
		d.Delete(producer)
		d.Replace(p.starter, before+"\n"+feeding)
	} else {
		d.Replace(p.starter, before)
		d.Replace(producer, feeding)
	}
	p.drop(p.Decl)
	p.Tidy(d, append(p.gone, analysis.Span{From: p.starter.Pos(), To: analysis.Body(p.starter).Pos()})...)
	return d
}

func (h *handoff) pool() *pool {
	if len(h.others) != 1 {
		return nil
	}
	p := &pool{handoff: h, swaps: map[ast.Node]string{}}
	p.jobs, _ = h.Parent(h.others[0]).(*ast.RangeStmt)
	p.worker, _ = h.Func(h.others[0]).(*ast.FuncLit)
	if p.jobs == nil || p.worker == nil {
		return nil
	}
	if h.Parent(p.jobs) != p.worker.Body || p.jobs.Tok == token.ASSIGN {
		return nil
	}
	p.spawn = h.Line(p.worker)
	started, isGo := p.spawn.(*ast.GoStmt)
	isStarted := isGo && started.Call.Fun == ast.Expr(p.worker) || h.Called(h.Parent(p.worker)) == "sync.WaitGroup.Go"
	if p.starter = h.Loop(p.spawn); !isStarted || p.starter == nil || h.Parent(p.starter) != h.Parent(h.Decl) {
		return nil
	}
	p.d = h.Draft(p.starter, "do each job where it was sent; that is an order that the workers could have had")
	return p
}

func (p *pool) drop(stmt ast.Stmt) {
	p.gone = append(p.gone, stmt)
	p.d.Delete(stmt)
}

// feeder returns the code that makes all the sends and then closes the channel: a goroutine, or some statements in a row.
func (p *pool) feeder() ast.Node {
	if started := p.producer(); started != nil && p.Parent(started) == p.Parent(p.Decl) {
		return started
	}
	first := analysis.Holding(p.After(p.Decl), p.sends[0])
	span := analysis.Span{From: first.Pos(), To: p.closed.End()}
	isOutside := func(send *ast.SendStmt) bool { return !analysis.Within(send, span) || p.Func(send) != p.Func(p.Decl) }
	if p.Parent(p.closed) != p.Parent(p.Decl) || analysis.Is[*ast.DeferStmt](p.closed) || slices.ContainsFunc(p.sends, isOutside) {
		return nil
	}
	if span.From > p.starter.End() {
		return span
	}
	// It will move down past what stands before the workers, which must not be able to tell.
	between := analysis.Between(p.After(p.closed), analysis.Span{From: span.To, To: p.starter.Pos()})
	depends := func(stmt ast.Stmt) bool {
		isAdd := strings.HasPrefix(p.Called(callOf(stmt)), "sync.WaitGroup.")
		usesIts := slices.ContainsFunc(p.Free(stmt), func(v *types.Var) bool { return analysis.DeclaredIn(v, span) })
		needsIt := p.SetsAny(stmt, span.From, span.To) || usesIts
		return !isAdd && (!p.Quiet(stmt) || needsIt)
	}
	if span.To > p.starter.Pos() || slices.ContainsFunc(between, depends) {
		return nil
	}
	return span
}

// callOf returns the call that a statement makes or defers, or nil.
func callOf(stmt ast.Node) ast.Expr {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		return stmt.X
	case *ast.DeferStmt:
		return stmt.Call
	}
	return nil
}

// dropGroup takes away the workers' WaitGroup, but for its Wait. The loop may do nothing else than start them.
func (p *pool) dropGroup() {
	var group *types.Var
	for _, v := range p.Free(p.starter) {
		if analysis.TypeName(v.Type()) == "sync.WaitGroup" {
			group = v
		}
	}
	for _, stmt := range analysis.Body(p.starter).List {
		if stmt != p.spawn && p.Called(callOf(stmt)) != "sync.WaitGroup.Add" {
			p.d.Refuse("the loop does more than start workers")
		}
	}
	if group == nil {
		return
	}
	declared := p.Declaration(p.Def(group))
	if declared == nil {
		p.d.Refuse("the WaitGroup serves other code too")
		return
	}
	p.drop(declared)
	for _, id := range p.Uses(group) {
		switch stmt := p.Line(id); strings.TrimPrefix(p.Called(callOf(stmt)), "sync.WaitGroup.") {
		case "Go":
			if stmt != p.spawn {
				p.d.Refuse("the WaitGroup serves other code too")
			}
		case "Add":
			if !analysis.Within(stmt, p.starter) {
				p.drop(stmt)
			}
		case "Done":
			if p.swaps[stmt] = ""; p.Parent(stmt) != p.worker.Body {
				p.d.Refuse("the WaitGroup serves other code too")
			}
		case "Wait":
			if p.wait != nil || analysis.Is[*ast.DeferStmt](stmt) {
				p.d.Refuse("the workers are not waited for just once")
			}
			p.wait = stmt
		default:
			p.d.Refuse("the WaitGroup serves other code too")
		}
	}
}

// collect makes a slice of each channel on which the workers send. filled is the last of the code that now fills them.
func (p *pool) collect(filled ast.Node) {
	var done []*types.Var
	for send := range analysis.Inside[*ast.SendStmt](p.worker) {
		results := queue.Of(p.Pass, send.Chan)
		if results == nil || p.Func(results.Decl) != p.Func(p.Decl) {
			p.d.Refuse("the results go to a channel that other code may use")
			return
		}
		// Each worker's own result is counted by their number, unless a loop takes all that come.
		isRanged := slices.ContainsFunc(p.Uses(results.Held), func(id *ast.Ident) bool { return analysis.Is[*ast.RangeStmt](p.Parent(id)) })
		if !analysis.Within(send, p.jobs) && !isRanged {
			p.d.Refuse("the function expects a result from each worker")
		}
		if !slices.Contains(done, results.Held) {
			done = append(done, results.Held)
			p.gone = append(p.gone, results.AsSlice(p.d, p.worker, filled, p.wait, p.swaps)...)
			p.own = append(p.own, results.Held)
		}
	}
	if p.wait == nil && done == nil {
		p.d.Refuse("the function is not seen to wait for the workers")
	}
}
