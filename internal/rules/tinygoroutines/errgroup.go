package tinygoroutines

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// An errGroup is the errgroup.Group that starts the goroutines.
type errGroup struct {
	wait  *ast.CallExpr
	limit ast.Stmt // its SetLimit, or nil
	// context is the one that it cancels, if the code uses that.
	context *types.Var
	// firstErr names the variable that stands for its error, once that is chosen.
	firstErr string
}

// findGroupWait accepts a local errgroup.Group that serves only this loop.
func (s *spawn) findGroupWait() bool {
	if s.group.Kind() != types.LocalVar || s.Func(s.Def(s.group)) != s.Func(s.stmt) {
		return false
	}
	for _, id := range s.Uses(s.group) {
		isFirstBefore := id.Pos() < s.stmt.Pos() && s.errs.limit == nil
		switch call, name := s.User(id); {
		case s.Line(id) == s.stmt:
		case strings.HasSuffix(name, ".SetLimit") && isFirstBefore && s.Quiet(call.Args[0]):
			s.errs.limit = s.Line(id)
		case strings.HasSuffix(name, ".Wait") && id.Pos() > s.stmt.Pos() && s.wait == nil:
			s.wait, s.errs.wait = s.Line(id), call
		default:
			return false
		}
	}
	if init, _ := s.Init(s.group); strings.HasSuffix(s.Called(init), "errgroup.WithContext") {
		if ctx := s.Targets(init)[1]; !analysis.Blank(ctx) {
			s.errs.context = s.Var(ctx)
		}
	}
	// Nothing may run between the loop and the Wait, in the Wait's own statement either.
	waits := s.wait != nil && !analysis.Is[*ast.DeferStmt](s.wait)
	return waits && s.Func(s.wait) == s.Func(s.stmt) && s.Host(s.errs.wait) == s.wait
}

func (s *spawn) firstErr() string {
	if s.errs.firstErr == "" {
		s.errs.firstErr = s.LocalName(s.Line(s.Def(s.group)), "firstErr")
	}
	return s.errs.firstErr
}

// runTask puts a task's code in the place of its Go. onError is the rest of an if statement that has declared err.
func (s *spawn) runTask(d *rule.Draft, swaps map[ast.Node]string, onError string) {
	lit, ok := s.fn.(*ast.FuncLit)
	if !ok || !analysis.Within(lit, s.stmt) {
		d.Refuse("the goroutine's code is not written where it starts")
		return
	}
	body := s.body()
	last, _ := body[len(body)-1].(*ast.ReturnStmt)
	returnsOnce := last != nil && len(last.Results) == 1 && !analysis.Any(lit.Body, func(stmt ast.Stmt) bool {
		return stmt != last && s.isWork(stmt) && s.needsOwnFunctionItself(stmt)
	})
	if !returnsOnce || lit.Type.Results.List[0].Names != nil {
		d.Replace(s.stmt, "if err := "+s.Spliced(lit, swaps)+"(); "+onError)
		return
	}
	if swaps[last] = ""; !s.IsNil(last.Results[0]) {
		if !analysis.IsError(s.TypeOf(last.Results[0])) {
			d.Refuse("the goroutine's error has a type of its own")
		}
		swaps[last] = "if err := " + s.Text(last.Results[0]) + "; " + onError
	}
	text := strings.TrimSpace(s.Spliced(analysis.Span{From: lit.Body.Lbrace + 1, To: lit.Body.Rbrace}, swaps))
	if s.collides(lit, "") {
		text = "{\n" + text + "\n}"
	}
	d.Replace(s.stmt, text)
}

// keepFirst is the onError that remembers the first error, as the Group does.
func (s *spawn) keepFirst(d *rule.Draft) string {
	return d.RuleCode(fmt.Sprintf("err != nil && %s == nil {\n%[1]s = err\n}", s.firstErr()))
}

// inlineGroup is inline for an errgroup. One whose context is in use stays, to take the errors.
func (s *spawn) inlineGroup(d *rule.Draft) {
	swaps := map[ast.Node]string{}
	gone := s.dropSemaphore(d, swaps)
	if s.sem != nil {
		gone = append(gone, s.sem.decl)
		d.Delete(s.sem.decl)
	}
	declared := s.Line(s.Def(s.group))
	init, _ := s.Init(s.group)
	if s.errs.context != nil || s.Targets(init) == nil && s.Declaration(s.Def(s.group)) == nil {
		s.runTask(d, swaps, d.RuleCode(fmt.Sprintf("err != nil {\n%s.Go(func() error { return err })\n}", s.group.Name())))
		s.Tidy(d, gone...)
		return
	}
	if assign, ok := declared.(*ast.AssignStmt); ok && (len(assign.Rhs) > 1 || assign.Tok != token.DEFINE) {
		d.Refuse("the Group is declared along with something else")
	}
	s.runTask(d, swaps, s.keepFirst(d))
	d.Replace(declared, "var "+s.firstErr()+" "+d.Builtin("error"))
	if s.Parent(s.errs.wait) == s.wait && analysis.Is[*ast.ExprStmt](s.wait) {
		d.Delete(s.wait)
	} else {
		d.Replace(s.errs.wait, s.firstErr())
	}
	if s.errs.limit != nil {
		gone = append(gone, s.errs.limit)
		d.Delete(s.errs.limit)
	}
	if s.Strands(declared) && init != nil && s.Strands(init) {
		d.Refuse("a variable is there only for the Group")
	}
	s.Tidy(d, gone...)
}

// pollsContext recognises select { case <-ctx.Done(): ...; default: }, which never waits.
func (s *spawn) pollsContext(stmt ast.Stmt) (clauses []ast.Stmt, ok bool) {
	choice, isSelect := stmt.(*ast.SelectStmt)
	if !isSelect || len(choice.Body.List) != 2 {
		return nil, false
	}
	polls, hasDefault := false, false
	for _, clause := range choice.Body.List {
		clause := clause.(*ast.CommClause)
		hasDefault = hasDefault || clause.Comm == nil
		polls = polls || analysis.Is[*ast.ExprStmt](clause.Comm) && s.HasCall(clause.Comm, "context.Context.Done")
		clauses = append(clauses, clause.Body...)
	}
	return clauses, polls && hasDefault
}
