// Package channelhandoff is the cause channel-handoff.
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

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "channel-handoff",
	Area:   "Scheduling",
	Title:  "handing small pieces of work over a channel",
	Why:    "When the other end is not ready, each value parks one goroutine and wakes another, which costs as much as the work that it carries.",
	Remedy: "Send a batch of items at a time and give the channel a buffer, or let each worker take a range of the input with no channel.",
	Before: `jobs := make(chan Item)
for _, item := range items {
	jobs <- item
}`,
	After: `jobs := make(chan []Item, workers)
for batch := range slices.Chunk(items, 256) {
	jobs <- batch
}`,
	HoldsBack: []string{
		"No edit adds a buffer, which changes what a sender knows once its send has returned.",
		"One goroutine that feeds one loop becomes an iterator, and a pool of workers becomes a function that each send calls. Both are for review: the work then uses one processor, and a panic reaches the caller.",
		"No edit where the channel leaves its function, other than to the loops of a private function's callers, or where the goroutines wait for anything else.",
	},
}, find)

// A handoff is a local channel that is filled, and then closed.
type handoff struct {
	*queue.Channel
	sends  []*ast.SendStmt
	closed ast.Stmt
	others []*ast.Ident // its other mentions
	// own holds the channels that the fix takes away.
	own []*types.Var
}

// find matches only what it has an edit for. Measurements of waiting show the other channels.
func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		h := handoffOf(p, call)
		if h == nil {
			continue
		}
		d := h.asIterator()
		if d == nil {
			d = h.withoutWorkers()
		}
		if d == nil || d.Refused() {
			continue
		}
		p.Found(rule.Site{Node: h.sends[0], Costs: h.costs(), Fixes: []*rule.Draft{d}, Doubtful: true})
	}
}

func handoffOf(p *rule.Pass, made *ast.CallExpr) *handoff {
	if p.Called(made) != "make" || len(p.Targets(made)) != 1 || p.HasGoto(p.Func(made)) {
		return nil
	}
	ch := queue.Of(p, p.Targets(made)[0])
	if ch == nil || ch.Made != made {
		return nil
	}
	h := &handoff{Channel: ch, own: []*types.Var{ch.Held}}
	for _, id := range p.Uses(ch.Held) {
		switch {
		case ch.Send(id) != nil:
			h.sends = append(h.sends, ch.Send(id))
		case ch.Close(id) != nil && h.closed == nil:
			h.closed = ch.Close(id)
		default:
			h.others = append(h.others, id)
		}
	}
	if h.sends == nil || h.closed == nil {
		return nil
	}
	return h
}

// costs selects the sends, and the receives of the loops that take what they send.
func (h *handoff) costs() (costs []rule.Cost) {
	for _, send := range h.sends {
		costs = append(costs, h.Cost(send, "runtime.chansend"))
	}
	receivers := []ast.Node{h.others[0]}
	if decl, ok := h.Func(h.Decl).(*ast.FuncDecl); ok && analysis.Is[*ast.ReturnStmt](h.Parent(h.others[0])) {
		for _, call := range h.Calls(h.TypesInfo.Defs[decl.Name].(*types.Func)) {
			receivers = append(receivers, call)
		}
	}
	for _, n := range receivers {
		costs = append(costs, h.Cost(n, "runtime.chanrecv"))
	}
	return costs
}

// review holds a fix to account for running a goroutine's code in the one that it served.
func (h *handoff) review(d *rule.Draft, body *ast.BlockStmt) {
	d.Review("the work now uses one processor, and a panic in it reaches the caller; check that it need not overlap with other work")
	isOwn := func(e ast.Expr) bool { return slices.Contains(h.own, h.Var(e)) }
	waits := analysis.Any(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SendStmt:
			return !isOwn(n.Chan)
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.CallExpr:
			name := h.Called(n)
			blocks := h.CallIs(n, analysis.Sleeps) || strings.HasSuffix(name, ".Wait")
			return blocks || name == "recover" || strings.HasPrefix(name, "net")
		}
		return analysis.Is[*ast.GoStmt](n) || analysis.Is[*ast.SelectStmt](n)
	})
	if waits || h.callsWhatWaits(body) {
		d.Refuse("the goroutine may wait for something else")
	}
}

// callsWhatWaits leaves out the generators that the code ranges over: a stage of a pipeline
// waits for the stage before, which goes on by itself.
func (h *handoff) callsWhatWaits(body *ast.BlockStmt) bool {
	mayWait := func(_ types.Object, decl ast.Node) bool { return h.Waits(decl) }
	return analysis.Any(body, func(call *ast.CallExpr) bool {
		return !analysis.Is[*ast.RangeStmt](h.Parent(call)) && h.Reaches(call.Fun, "what waits", mayWait) != nil
	})
}
