package tinygoroutines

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

// A semaphore limits how many of the goroutines run at once, and does nothing else.
// It is a local channel, or a semaphore.Weighted.
type semaphore struct {
	v    *types.Var
	decl ast.Stmt
	// acquire stands in the loop's body or in the goroutine, and release in the goroutine.
	acquire, release ast.Stmt
	// call is that of Acquire, or nil for a channel.
	call *ast.CallExpr
}

func (s *spawn) findSemaphore() {
	for _, v := range s.Free(s.fn) {
		if sem := s.semaphoreOf(v); sem != nil {
			s.sem = sem
			return
		}
	}
}

func (s *spawn) semaphoreOf(v *types.Var) *semaphore {
	uses := s.Uses(v)
	init, _ := s.Init(v)
	if len(uses) != 2 || init == nil {
		return nil
	}
	sem := &semaphore{v: v, decl: s.Declaration(s.Def(v))}
	isWeighted := strings.HasSuffix(s.Called(init), "semaphore.NewWeighted")
	ch := queue.Of(s.Pass, uses[0])
	lacksRoom := ch == nil || len(ch.Made.Args) != 2
	if sem.decl == nil || !isWeighted && (lacksRoom) {
		return nil
	}
	for _, id := range uses {
		call, name := s.User(id)
		receive, _ := s.Parent(id).(*ast.UnaryExpr)
		switch {
		case isWeighted && strings.HasSuffix(name, ".Acquire") && s.Quiet(call.Args[1]):
			sem.acquire, sem.call = s.Line(id), call
		case isWeighted && strings.HasSuffix(name, ".Release"):
			sem.release = s.endingStatement(s.Line(id))
		case !isWeighted && ch.Send(id) != nil && s.Quiet(ch.Send(id).Value):
			sem.acquire = ch.Send(id)
		case receive != nil && receive.Op == token.ARROW && analysis.Is[*ast.ExprStmt](s.Parent(receive)):
			sem.release = s.endingStatement(s.Line(id))
		}
	}
	if sem.acquire == nil || sem.release == nil {
		return nil
	}
	inLoop := s.Parent(sem.acquire) == s.Parent(s.stmt) && sem.acquire.Pos() < s.stmt.Pos()
	if !inLoop && s.Parent(sem.acquire) != analysis.Body(s.fn) {
		return nil
	}
	return sem
}

// endingStatement returns the statement of the goroutine that is stmt, or that defers stmt with at most a Done beside it.
func (s *spawn) endingStatement(stmt ast.Stmt) ast.Stmt {
	body := analysis.Body(s.fn)
	if s.Parent(stmt) == body {
		return stmt
	}
	lit, _ := s.Func(stmt).(*ast.FuncLit)
	deferred, ok := s.Line(lit).(*ast.DeferStmt)
	if lit == nil || !ok {
		return nil
	}
	if s.Parent(deferred) != body || s.Parent(stmt) != lit.Body {
		return nil
	}
	if slices.ContainsFunc(lit.Body.List, func(other ast.Stmt) bool { return other != stmt && s.groupCall(other, "Done") == nil }) {
		return nil
	}
	return deferred
}

// dropSemaphore takes the semaphore's statements away, or puts them in swaps, and returns those that go.
// An Acquire also says whether its context has ended, and that stays.
func (s *spawn) dropSemaphore(d *rule.Draft, swaps map[ast.Node]string) (gone []ast.Node) {
	sem := s.sem
	if sem == nil {
		return nil
	}
	var taken ast.Node = sem.acquire
	text := ""
	if sem.call != nil && !analysis.Is[*ast.ExprStmt](sem.acquire) {
		taken, text = sem.call, s.Operand(sem.call.Args[0])+".Err()"
	} else {
		gone = append(gone, sem.acquire)
	}
	switch inside := analysis.Within(taken, s.fn); {
	case inside && text == "":
		swaps[s.withBreak(sem.acquire)] = ""
	case inside:
		swaps[taken] = text
	case text == "":
		d.Delete(taken)
	default:
		d.Replace(taken, text)
	}
	swaps[s.withBreak(sem.release)] = ""
	return append(gone, sem.release)
}
