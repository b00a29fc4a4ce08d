package safeguards

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// anyCloser stands for all the interfaces that have Close.
const anyCloser = "stream"

// closerName returns how a type that must be closed is known on both sides; "" for another type.
func closerName(t types.Type) string {
	if t == nil {
		return ""
	}
	if types.Unalias(t).String() == "context.CancelFunc" {
		return "context"
	}
	if !hasMethod(t, "Close") && !hasMethod(t, "Rollback") {
		return ""
	}
	if types.IsInterface(t) {
		return anyCloser
	}
	// These hold only memory, and what their Close writes shows in results.
	if path := packageOf(t); strings.HasPrefix(path, "compress/") || strings.HasPrefix(path, "archive/") {
		return ""
	}
	return strings.TrimPrefix(types.TypeString(t, (*types.Package).Name), "*")
}

func (s *scanner) noteHeld(t types.Type) {
	name := closerName(t)
	if name != "" && !slices.ContainsFunc(s.f.sites, func(known site) bool { return known.guard == guard{holding, name} }) {
		s.add(holding, name)
	}
}

// release notes a call that closes or cancels something, or that makes something to cancel.
func (s *scanner) release(call *ast.CallExpr, callee string) {
	if results, ok := s.info.TypeOf(call).(*types.Tuple); ok && strings.HasPrefix(callee, "context.With") {
		s.noteHeld(results.At(1).Type())
	}
	closed := s.closed(call)
	if closed == nil {
		return
	}
	name := closerName(s.info.TypeOf(closed))
	s.add(closing, name)
	if slices.ContainsFunc(s.stack, is[*ast.DeferStmt]) || !s.mayReturnOpen(closed) {
		s.add(alwaysClosing, name)
	}
}

// closed returns what a call closes, or nil.
func (s *scanner) closed(call *ast.CallExpr) ast.Expr {
	closed := call.Fun // a function that cancels
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && (method.Sel.Name == "Close" || method.Sel.Name == "Rollback") {
		closed = method.X
	}
	if closerName(s.info.TypeOf(closed)) == "" {
		return nil
	}
	return closed
}

// mayReturnOpen reports whether the function has a return, after its first use of a value, with no Close of it on the way.
func (s *scanner) mayReturnOpen(value ast.Expr) bool {
	name := types.ExprString(value)
	closes := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		return ok && s.closed(call) != nil && types.ExprString(s.closed(call)) == name
	}
	// A Close inside an earlier if is on another path, but one in its first clause is not.
	surelyCloses := func(stmt ast.Stmt) bool {
		if test, ok := stmt.(*ast.IfStmt); ok {
			return test.Init != nil && contains(test.Init, closes)
		}
		return contains(stmt, closes)
	}
	used, open := false, false
	ast.PreorderStack(s.stack[0], nil, func(node ast.Node, stack []ast.Node) bool {
		if e, ok := node.(ast.Expr); ok && s.objectOf(e) != nil && types.ExprString(e) == name {
			used = true
		}
		if !used || !is[*ast.ReturnStmt](node) {
			return !is[*ast.FuncLit](node)
		}
		closedBefore := slices.ContainsFunc(stack, func(outer ast.Node) bool {
			return slices.ContainsFunc(statementsOf(outer), func(stmt ast.Stmt) bool { return stmt.Pos() <= node.Pos() && surelyCloses(stmt) })
		})
		open = open || !closedBefore
		return true
	})
	return open
}

func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}

// reachesOutside matches the functions whose errors generated inputs can seldom bring about.
var reachesOutside = regexp.MustCompile(`^\(?\*?(os|io|bufio|net|net/http|database/sql|syscall|compress/\w+|golang.org/x/sys/\w+)\.|^fmt\.Fprint|\)\.(Encode|Flush|Close|Commit)$`)

// errorOf notes whether the error of a call that reaches outside is looked at.
func (s *scanner) errorOf(call *ast.CallExpr, callee types.Object) {
	fn, ok := callee.(*types.Func)
	if !ok || !reachesOutside.MatchString(keyOf(fn)) {
		return
	}
	results := fn.Signature().Results()
	if results.Len() == 0 || !types.Identical(results.At(results.Len()-1).Type(), errorType) {
		return
	}
	// The method's own name is enough, so that a file and an interface for it count as one.
	switch {
	case !s.dropsError():
		s.add(checkedError, fn.Name())
	case !s.writesToMemory(call, fn.Name()):
		s.add(ignoredError, fn.Name())
	}
}

// dropsError reports whether the last result of the call at hand goes nowhere.
func (s *scanner) dropsError() bool {
	if len(s.stack) == 0 {
		return false
	}
	switch parent := s.stack[len(s.stack)-1].(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return true
	case *ast.AssignStmt:
		return len(parent.Rhs) == 1 && types.ExprString(parent.Lhs[len(parent.Lhs)-1]) == "_"
	}
	return false
}

// writesToMemory reports whether a call writes where nothing fails, or where Flush reports the failure later.
func (s *scanner) writesToMemory(call *ast.CallExpr, name string) bool {
	targets := slices.Clone(call.Args[:min(1, len(call.Args))])
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		targets = append(targets, method.X)
	}
	return name != "Flush" && slices.ContainsFunc(targets, func(target ast.Expr) bool {
		t := s.info.TypeOf(target)
		return t != nil && slices.Contains([]string{"bufio", "bytes", "strings", "hash"}, packageOf(t))
	})
}
