package channelhandoff

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// workerCode returns one worker's code up to the end of its loop, which becomes the function work, and its code after that.
func (p *pool) workerCode(work string) (before, after string) {
	d, body := p.d, p.worker.Body
	swaps := maps.Clone(p.swaps)
	for stmt := range analysis.Inside[ast.Stmt](body) {
		branch, _ := stmt.(*ast.BranchStmt)
		endsJob := branch != nil && p.BranchTarget(branch) == p.jobs
		_, isBookkeeping := swaps[stmt]
		switch {
		case p.Func(stmt) != p.worker || isBookkeeping:
		case endsJob && branch.Tok == token.CONTINUE && branch.Label == nil:
			swaps[branch] = "return"
		case endsJob, analysis.Is[*ast.ReturnStmt](stmt), analysis.Is[*ast.DeferStmt](stmt):
			d.Refuse("a worker may stop early, or defers something")
		}
	}
	job := "_"
	if p.jobs.Key != nil {
		job = p.Text(p.jobs.Key)
	}
	swaps[analysis.Span{From: p.jobs.Pos(), To: p.jobs.Body.Lbrace}] = work + " := func(" + job + " " + d.Type(p.Elem()) + ") "
	for _, name := range p.TypesInfo.Scopes[p.worker.Type].Names() {
		p.checkFree(name, p.starter)
	}
	before = p.firstWorker() + strings.TrimSpace(p.Spliced(analysis.Span{From: body.Lbrace + 1, To: p.jobs.End()}, swaps))
	return before, strings.TrimRight(p.Spliced(analysis.Span{From: p.jobs.End(), To: body.Rbrace}, swaps), " \t\r\n")
}

// checkFree refuses the fix if a name that moves out of the code in from would clash in the function's block.
func (p *pool) checkFree(name string, from ast.Node) {
	if slices.ContainsFunc(p.Named(name, p.Parent(p.Decl)), func(id *ast.Ident) bool {
		obj := p.TypesInfo.ObjectOf(id)
		inScope := obj != nil && obj.Parent() != nil
		isInner := inScope && obj.Parent() != p.Held.Parent() && analysis.DeclaredIn(obj, p.Parent(p.Decl))
		return !analysis.Within(id, from) && !isInner && p.Whole(id) == id
	}) {
		p.d.Refuse("the name %s would mean two things", name)
	}
}

// firstWorker returns the declarations that give a worker the number of the first.
func (p *pool) firstWorker() (text string) {
	counter, from := p.CounterOf(p.starter).Var, "0"
	if ranged, ok := p.starter.(*ast.RangeStmt); ok && ranged.Key != nil {
		counter = p.Var(ranged.Key)
	} else if counter != nil {
		from = p.Text(p.CounterOf(p.starter).From)
	}
	number := func(v *types.Var) {
		if len(p.UsesIn(v, p.worker)) > 0 {
			p.checkFree(v.Name(), p.starter)
			text += v.Name() + " := " + from + "\n"
		}
		if len(p.UsesIn(v, p.worker)) > 0 && !p.IsExactly(p.Def(v), types.Int) {
			p.d.Refuse("the workers are not told apart by an int")
		}
	}
	for _, v := range p.Free(p.worker) {
		if v == counter {
			number(v)
		} else if analysis.DeclaredIn(v, p.starter) {
			p.d.Refuse("each worker has a %s of its own", v.Name())
		}
	}
	if started, ok := p.spawn.(*ast.GoStmt); ok {
		for i, arg := range started.Call.Args {
			if counter == nil || p.Var(arg) != counter {
				p.d.Refuse("the workers take more than their number")
				return ""
			}
			number(p.Signature(p.worker).Params().At(i))
		}
	}
	return text
}

// feederCode returns the code that made the sends, with calls of work in their place.
func (p *pool) feederCode(feeder ast.Node, work string) string {
	swaps := map[ast.Node]string{p.closed: ""}
	for _, send := range p.sends {
		swaps[send] = work + "(" + p.Text(send.Value) + ")"
	}
	started, ok := feeder.(*ast.GoStmt)
	if !ok {
		return strings.TrimSpace(p.Spliced(feeder, swaps))
	}
	lit := started.Call.Fun.(*ast.FuncLit)
	p.review(p.d, lit.Body)
	text := strings.TrimSpace(p.Spliced(analysis.Span{From: lit.Body.Lbrace + 1, To: lit.Body.Rbrace}, swaps))
	needsFunction := analysis.Any(lit.Body, func(stmt ast.Stmt) bool {
		return analysis.Is[*ast.ReturnStmt](stmt) || analysis.Is[*ast.DeferStmt](stmt) && stmt != p.closed
	})
	if needsFunction {
		return "func() {\n" + text + "\n}()"
	}
	for _, name := range p.TypesInfo.Scopes[lit.Type].Names() {
		p.checkFree(name, started)
	}
	return text
}
