package blocks

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Careful code has branches that no single call reaches, and that can do little harm.

// markSecondLooks excuses the branch in which a function, now that it has the lock, finds what it had looked for before.
func markSecondLooks(found []Block, decl ast.Node) {
	for node := range ast.Preorder(decl) {
		body, ok := node.(*ast.BlockStmt)
		if !ok {
			continue
		}
		for i, stmt := range body.List {
			test, ok := stmt.(*ast.IfStmt)
			if ok && endsWithLock(body.List[:i]) && onlyReturns(test.Body.List) && wasLookedUp(subjectOf(test), decl, test.Pos()) {
				excuse(found, test.Body, "run only when two calls race")
			}
		}
	}
}

func excuse(found []Block, body *ast.BlockStmt, why string) {
	if b := firstIn(found, body); b != nil {
		b.Excuse = why
	}
}

// calls reports whether a statement is a call of a method of the given name.
func calls(stmt ast.Stmt, method string) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := expr.X.(*ast.CallExpr)
	return ok && lastName(call.Fun) == method
}

func endsWithLock(list []ast.Stmt) bool {
	for _, stmt := range slices.Backward(list) {
		if !is[*ast.DeferStmt](stmt) {
			return calls(stmt, "Lock")
		}
	}
	return false
}

func onlyReturns(list []ast.Stmt) bool {
	list = slices.DeleteFunc(slices.Clone(list), func(stmt ast.Stmt) bool { return calls(stmt, "Unlock") })
	return len(list) == 1 && is[*ast.ReturnStmt](list[0])
}

// subjectOf returns what a test asks about: m[k] in "if v, ok := m[k]; ok", and c.v in "if c.v != nil". It may be nil.
func subjectOf(test *ast.IfStmt) ast.Expr {
	if init, ok := test.Init.(*ast.AssignStmt); ok {
		return init.Rhs[0]
	}
	if e, ok := test.Cond.(*ast.BinaryExpr); ok && e.Op == token.NEQ && lastName(e.Y) == "nil" {
		return e.X
	}
	return nil
}

func wasLookedUp(subject ast.Expr, decl ast.Node, before token.Pos) bool {
	if subject == nil || is[*ast.Ident](subject) {
		return false
	}
	for node := range ast.Preorder(decl) {
		if e, ok := node.(ast.Expr); ok && e.End() < before && types.ExprString(e) == types.ExprString(subject) {
			return true
		}
	}
	return false
}

// markDeclining excuses the branches in which a new fast path gives up, and leaves the work to the code that did it before.
//
//	if v, ok := quick(s); ok { return v }
func markDeclining(found []Block, files []*file, before map[string][][]line) {
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || before[declName(fn)] != nil || fn.Name.IsExported() || !isOnlyTried(fn.Name, found, files) {
				continue
			}
			for node := range ast.Preorder(fn) {
				if test, ok := node.(*ast.IfStmt); ok && declines(test.Body.List) {
					excuse(found, test.Body, "only fall back on the old code")
				}
			}
		}
	}
}

func declines(list []ast.Stmt) bool {
	if len(list) != 1 {
		return false
	}
	ret, ok := list[0].(*ast.ReturnStmt)
	return ok && len(ret.Results) > 1 && lastName(ret.Results[len(ret.Results)-1]) == "false"
}

// isOnlyTried reports whether every mention of a function is such a try, with unchanged code after it.
func isOnlyTried(name *ast.Ident, found []Block, files []*file) bool {
	mentions, tries := 0, 0
	for _, f := range files {
		if !strings.Contains(string(f.src), name.Name) {
			continue
		}
		for node := range ast.Preorder(f.syntax) {
			if ident, ok := node.(*ast.Ident); ok && ident != name && ident.Name == name.Name {
				mentions++
			}
			if test, ok := node.(*ast.IfStmt); ok && triedBy(test) == name.Name && isFollowedByOldCode(test, found) {
				tries++
			}
		}
	}
	return tries > 0 && tries == mentions
}

// triedBy returns the name of the function that a test tries, or "".
func triedBy(test *ast.IfStmt) string {
	init, ok := test.Init.(*ast.AssignStmt)
	if !ok || test.Else != nil || !is[*ast.Ident](test.Cond) || lastName(test.Cond) != lastName(init.Lhs[len(init.Lhs)-1]) {
		return ""
	}
	if call, ok := init.Rhs[0].(*ast.CallExpr); ok {
		return lastName(call.Fun)
	}
	return ""
}

func isFollowedByOldCode(test *ast.IfStmt, found []Block) bool {
	i := slices.IndexFunc(found, func(b Block) bool { return b.to == test.End() && b.from < test.Body.Lbrace })
	return i >= 0 && i+1 < len(found) && !found[i+1].Changed
}
