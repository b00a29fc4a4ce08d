package tinygoroutines

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

// examine finds how the goroutines are joined, or says why they must stay as they are.
func (s *spawn) examine() string {
	if s.fn == nil {
		return "the goroutine's code is out of sight"
	}
	list := rule.Body(s.fn).List
	if len(list) > 0 && rule.Is[*ast.FuncLit](s.fn) {
		s.send, _ = list[len(list)-1].(*ast.SendStmt)
	}
	if s.group == nil {
		s.findDone()
	}
	switch {
	case rule.HasGoto(s.Flow.Func(s.stmt)):
		return "a goto makes the order of the code unclear"
	case s.effects()&flow.Unknown != 0 && s.mayBlock():
		return "the goroutines do more than compute, so one may wait for another or for the outside"
	case s.group == nil && s.send == nil || s.group != nil && !s.findWait():
		return "the function is not seen to wait for all of the goroutines"
	case s.setsLoopVariable():
		return "the goroutine changes a variable of the loop"
	}
	return ""
}

// groupCall returns the WaitGroup on which stmt calls a method, or nil.
func (s *spawn) groupCall(stmt ast.Node, method string) *types.Var {
	var call *ast.CallExpr
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		call, _ = stmt.X.(*ast.CallExpr)
	case *ast.DeferStmt:
		call = stmt.Call
	}
	if call == nil || s.Called(call) != "sync.WaitGroup."+method {
		return nil
	}
	return s.Flow.Var(flow.Operand(call, -1))
}

// findDone accepts a Done that is deferred first, or that comes last and cannot be passed over.
func (s *spawn) findDone() {
	list := rule.Body(s.fn).List
	if len(list) == 0 || s.call == nil {
		return
	}
	done := list[0]
	if !rule.Is[*ast.DeferStmt](done) || s.groupCall(done, "Done") == nil {
		if done = list[len(list)-1]; rule.Has[*ast.ReturnStmt](s.fn) {
			return
		}
	}
	v := s.groupCall(done, "Done")
	if v == nil {
		return
	}
	if i := slices.Index(s.params(), v); i >= 0 && i < len(s.call.Args) && len(s.Flow.Uses(v)) == 1 {
		arg := ast.Unparen(s.call.Args[i])
		if address, ok := arg.(*ast.UnaryExpr); ok && address.Op == token.AND {
			arg = address.X
		} else if !rule.Is[*types.Pointer](v.Type()) {
			return // a copy
		}
		v = s.Flow.Var(arg)
	}
	if v != nil {
		s.group, s.done = v, done
	}
}

func (s *spawn) params() []*types.Var {
	typ := s.TypesInfo.TypeOf(s.call.Fun)
	if decl, ok := s.fn.(*ast.FuncDecl); ok {
		typ = s.TypesInfo.Defs[decl.Name].Type()
	}
	return slices.Collect(typ.Underlying().(*types.Signature).Params().Variables())
}

// findWait accepts a local WaitGroup that has one Add for the goroutines and a Wait after their loop.
func (s *spawn) findWait() bool {
	if s.group.Kind() != types.LocalVar || s.Flow.Func(s.Flow.Def(s.group)) != s.Flow.Func(s.stmt) {
		return false
	}
	for _, id := range s.Flow.Uses(s.group) {
		stmt := s.Line(id)
		switch {
		case s.wait != nil || flow.Within(id, s.stmt) && stmt == s.stmt || stmt == s.done:
		case s.groupCall(stmt, "Wait") != nil && rule.Is[*ast.ExprStmt](stmt) && id.Pos() < s.stmt.Pos():
			s.add = nil // an earlier round
		case s.groupCall(stmt, "Wait") != nil && rule.Is[*ast.ExprStmt](stmt):
			s.wait = stmt
		case s.groupCall(stmt, "Add") != nil && s.add == nil && id.Pos() < s.stmt.Pos():
			s.add = stmt
		case id.Pos() > s.stmt.Pos() || !s.waitsAfter(id):
			return false
		}
	}
	return s.wait != nil && (s.add != nil) == (s.call != nil) && (s.add == nil || s.Quiet(s.addCount()))
}

// waitsAfter reports whether a Wait stands between a use of the group and this spawn.
func (s *spawn) waitsAfter(use *ast.Ident) bool {
	return slices.ContainsFunc(s.Flow.Uses(s.group), func(id *ast.Ident) bool {
		return use.Pos() < id.Pos() && id.Pos() < s.stmt.Pos() && s.groupCall(s.Line(id), "Wait") != nil
	})
}

func (s *spawn) addCount() ast.Expr {
	for call := range rule.Inside[*ast.CallExpr](s.add) {
		return call.Args[0]
	}
	return nil
}

// setsLoopVariable reports whether the goroutine changes a variable that a for
// clause declares. Each goroutine has its own copy, which the loop goes on from.
func (s *spawn) setsLoopVariable() bool {
	for loop := s.Flow.Loop(s.stmt); loop != nil; loop = s.Flow.Loop(loop) {
		clause, ok := loop.(*ast.ForStmt)
		if ok && clause.Init != nil && rewrite.Any(s.stmt, func(id *ast.Ident) bool {
			v := s.Flow.Var(id)
			return v != nil && flow.DeclaredIn(v, clause.Init) && s.Flow.Sets(id)
		}) {
			return true
		}
	}
	return false
}

// blocking lists the starts of the names of functions that wait, or that need a goroutine of their own.
var blocking = strings.Fields(`time.Sleep os. os/ net. net/http io.Pipe syscall. log fmt.Print fmt.Fprint fmt.Scan fmt.Fscan context. database/
	sync.WaitGroup. sync.Cond. runtime. testing. golang.org/x/sync/ golang.org/x/time/ recover close`)

// mayBlock reports whether the goroutine, or a function of the package that it uses, is seen to do more than compute.
func (s *spawn) mayBlock() bool {
	var code []ast.Node
	for _, stmt := range s.body() {
		var n ast.Node = stmt
		if s.send != nil && stmt == ast.Stmt(s.send) {
			n = s.send.Value
		}
		code = append(code, n)
		for obj := range s.Flow.Reach(n) {
			if fn, ok := obj.(*types.Func); ok && s.Flow.Decl(fn) != nil {
				code = append(code, s.Flow.Decl(fn))
			}
		}
		for _, v := range s.Flow.Free(n) {
			if init, _ := s.Flow.Init(v); rule.Is[*ast.FuncLit](init) {
				code = append(code, init)
			}
		}
	}
	return slices.ContainsFunc(code, func(n ast.Node) bool {
		return s.Waits(n) || rewrite.Any(n, func(call *ast.CallExpr) bool {
			name := s.Called(call)
			return strings.HasSuffix(name, ".Read") || slices.ContainsFunc(blocking, func(start string) bool { return strings.HasPrefix(name, start) })
		})
	})
}
