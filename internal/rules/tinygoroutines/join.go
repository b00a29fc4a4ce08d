package tinygoroutines

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// examine finds how the goroutines are joined, or says why they must stay as they are.
func (s *spawn) examine() string {
	if s.fn == nil {
		return "the goroutine's code is out of sight"
	}
	s.findSemaphore()
	list := s.body()
	if len(list) > 0 && analysis.Is[*ast.FuncLit](s.fn) {
		s.send, _ = list[len(list)-1].(*ast.SendStmt)
	}
	if s.group == nil && s.errs == nil {
		s.findDone()
	}
	switch {
	case s.HasGoto(s.Func(s.stmt)):
		return "a goto makes the order of the code unclear"
	case s.effects()&analysis.Unknown != 0 && s.mayBlock():
		return "the goroutines do more than compute, so one may wait for another or for the outside"
	case s.group == nil && s.send == nil, s.group != nil && !s.findWait():
		return "the function is not seen to wait for all of the goroutines"
	case s.setsLoopVariable():
		return "the goroutine changes a variable of the loop"
	}
	return ""
}

// groupCall returns the WaitGroup on which stmt calls a method, or nil.
func (s *spawn) groupCall(stmt ast.Node, method string) *types.Var {
	call := callOf(stmt)
	if call == nil || s.Called(call) != "sync.WaitGroup."+method {
		return nil
	}
	return s.Var(analysis.Operand(call, analysis.Receiver))
}

// callOf returns the call that a statement makes or defers, or nil.
func callOf(stmt ast.Node) (call *ast.CallExpr) {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		call, _ = stmt.X.(*ast.CallExpr)
	case *ast.DeferStmt:
		call = stmt.Call
	}
	return call
}

// findDone accepts a Done that is deferred first, or that comes last and cannot be passed over.
func (s *spawn) findDone() {
	list := s.body()
	if len(list) == 0 || s.call == nil {
		return
	}
	done := list[0]
	if s.sem != nil && s.HasCall(s.sem.release, "sync.WaitGroup.Done") {
		done = s.sem.release
	}
	if !analysis.Is[*ast.DeferStmt](done) || s.doneIn(done) == nil {
		if done = list[len(list)-1]; analysis.Has[*ast.ReturnStmt](s.fn) {
			return
		}
	}
	v := s.doneIn(done)
	if v == nil {
		return
	}
	if i := slices.Index(s.params(), v); i >= 0 && i < len(s.call.Args) && len(s.Uses(v)) == 1 {
		if !analysis.Is[*types.Pointer](v.Type()) {
			return // a copy
		}
		v = s.Var(analysis.Pointee(s.call.Args[i]))
	}
	if v != nil {
		s.group, s.done = v, done
	}
}

// doneIn returns the WaitGroup on which a statement calls Done, itself or in a function that it defers for no other work.
func (s *spawn) doneIn(stmt ast.Stmt) *types.Var {
	if call := callOf(stmt); call != nil && analysis.Is[*ast.FuncLit](call.Fun) {
		inner := analysis.Body(call.Fun).List
		i := slices.IndexFunc(inner, func(stmt ast.Stmt) bool { return s.groupCall(stmt, "Done") != nil })
		releases := s.sem != nil && s.sem.release == stmt
		if i >= 0 && (len(inner) == 1 || releases) {
			stmt = inner[i]
		}
	}
	return s.groupCall(stmt, "Done")
}

func (s *spawn) params() []*types.Var { return slices.Collect(s.Signature(s.fn).Params().Variables()) }

// findWait accepts a local WaitGroup that has one Add for the goroutines and a Wait after their loop.
func (s *spawn) findWait() bool {
	if s.errs != nil {
		return s.findGroupWait()
	}
	if s.group.Kind() != types.LocalVar || s.Func(s.Def(s.group)) != s.Func(s.stmt) {
		return false
	}
	for _, id := range s.Uses(s.group) {
		stmt := s.Line(id)
		switch {
		case s.wait != nil, s.done != nil && analysis.Within(id, s.done), analysis.Within(id, s.stmt) && stmt == s.stmt:
		case s.groupCall(stmt, "Wait") != nil && analysis.Is[*ast.ExprStmt](stmt) && id.Pos() < s.stmt.Pos():
			s.add = nil // an earlier round
		case s.groupCall(stmt, "Wait") != nil && analysis.Is[*ast.ExprStmt](stmt):
			s.wait = stmt
		case s.groupCall(stmt, "Add") != nil && s.add == nil && id.Pos() < s.stmt.Pos():
			s.add = stmt
		case id.Pos() > s.stmt.Pos() || !s.waitsAfter(id):
			return false
		}
	}
	// A go statement needs an Add, and WaitGroup.Go makes its own.
	if s.wait == nil || (s.add != nil) != (s.call != nil) {
		return false
	}
	return s.add == nil || s.Quiet(callOf(s.add).Args[0])
}

// waitsAfter reports whether a Wait stands between a use of the group and this spawn.
func (s *spawn) waitsAfter(use *ast.Ident) bool {
	return slices.ContainsFunc(s.Uses(s.group), func(id *ast.Ident) bool {
		return use.Pos() < id.Pos() && id.Pos() < s.stmt.Pos() && s.groupCall(s.Line(id), "Wait") != nil
	})
}

// setsLoopVariable reports whether the goroutine changes a variable that a for
// clause declares. Each goroutine has its own copy, which the loop goes on from.
func (s *spawn) setsLoopVariable() bool {
	for loop := s.Loop(s.stmt); loop != nil; loop = s.Loop(loop) {
		clause, ok := loop.(*ast.ForStmt)
		if ok && clause.Init != nil && analysis.Any(s.stmt, func(id *ast.Ident) bool {
			v := s.Var(id)
			return v != nil && analysis.DeclaredIn(v, clause.Init) && s.Sets(id)
		}) {
			return true
		}
	}
	return false
}

// mayBlock reports whether the goroutine, or a function of the package that it uses, is seen to do more than compute.
func (s *spawn) mayBlock() bool {
	blocks := func(_ types.Object, n ast.Node) bool {
		return s.Waits(n) || analysis.Any(n, func(call *ast.CallExpr) bool {
			name := s.Called(call)
			return name == "recover" || name == "close" || strings.HasSuffix(name, ".Read") || s.CallIs(call, analysis.MayBlock)
		})
	}
	return slices.ContainsFunc(s.work(), func(n ast.Node) bool {
		for _, v := range s.Free(n) {
			if init, _ := s.Init(v); analysis.Is[*ast.FuncLit](init) && blocks(nil, init) {
				return true
			}
		}
		return blocks(nil, n) || s.Reaches(n, "what may block", blocks) != nil
	})
}
