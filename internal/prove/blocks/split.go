package blocks

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// split returns the blocks of one declaration.
func split(decl ast.Node, falseIsFalse bool) []Block {
	var found []Block
	ast.PreorderStack(decl, nil, func(node ast.Node, stack []ast.Node) bool {
		if falseIsFalse && isDead(node, stack) {
			return false
		}
		switch node := node.(type) {
		case *ast.BlockStmt:
			switch parent := stack[len(stack)-1].(type) {
			case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			case *ast.IfStmt:
				guarded := node == parent.Body && testsForError(parent.Cond)
				found = append(found, runs(node.List, node.Lbrace+1, node.Lbrace, node.End(), guarded)...)
			case *ast.FuncDecl:
				// The first block answers for the signature.
				found = append(found, runs(node.List, node.Lbrace+1, parent.Pos(), node.End(), false)...)
			default:
				found = append(found, runs(node.List, node.Lbrace+1, node.Lbrace, node.End(), false)...)
			}
		case *ast.CaseClause:
			guarded := len(node.List) == 1 && testsForError(node.List[0])
			found = append(found, runs(node.Body, node.Colon+1, node.Pos(), node.End(), guarded)...)
		case *ast.CommClause:
			found = append(found, runs(node.Body, node.Colon+1, node.Pos(), node.End(), false)...)
		}
		return true
	})
	return found
}

// isDead reports whether a node is the body of an if false, which no input can reach.
func isDead(node ast.Node, stack []ast.Node) bool {
	if len(stack) == 0 {
		return false
	}
	test, ok := stack[len(stack)-1].(*ast.IfStmt)
	if !ok || node != test.Body {
		return false
	}
	cond := test.Cond
	if both, ok := cond.(*ast.BinaryExpr); ok && both.Op == token.LAND {
		cond = both.X
	}
	name, ok := cond.(*ast.Ident)
	return ok && name.Name == "false"
}

// declaresFalse reports whether a package may give the name another meaning anywhere.
func declaresFalse(files []*file) bool {
	isFalse := func(name *ast.Ident) bool { return name != nil && name.Name == "false" }
	for _, f := range files {
		for node := range ast.Preorder(f.syntax) {
			var declared []*ast.Ident
			switch node := node.(type) {
			case *ast.ValueSpec:
				declared = node.Names
			case *ast.Field:
				declared = node.Names
			case *ast.AssignStmt:
				declared = identifiers(node.Lhs...)
			case *ast.RangeStmt:
				declared = identifiers(node.Key, node.Value)
			}
			if slices.ContainsFunc(declared, isFalse) {
				return true
			}
		}
	}
	return false
}

// identifiers has nil for each expression that is none.
func identifiers(list ...ast.Expr) []*ast.Ident {
	names := make([]*ast.Ident, len(list))
	for i, e := range list {
		names[i], _ = e.(*ast.Ident)
	}
	return names
}

// runs cuts a list of statements after each one that control may not get past.
func runs(list []ast.Stmt, probeAt, from, to token.Pos, guarded bool) []Block {
	var found []Block
	for {
		n := min(1, len(list))
		for n < len(list) && !branches(list[n-1]) && !is[*ast.LabeledStmt](list[n]) {
			n++
		}
		block := Block{probeAt: probeAt, from: from, to: to, OnlyFails: guarded && leaves(list) || onlyFails(list[:n], guarded)}
		if block.OnlyFails && !guarded && !exits(list[n-1]) {
			block.raises = list[n-1]
		}
		if n == len(list) {
			return append(found, block)
		}
		block.to = list[n-1].End()
		found, list = append(found, block), list[n:]
		from, probeAt = list[0].Pos(), list[0].Pos()
		// A goto passes over what stands before its label, but a loop must keep its own.
		if label, ok := list[0].(*ast.LabeledStmt); ok && (!branches(label.Stmt) || is[*ast.IfStmt](label.Stmt)) {
			probeAt = label.Colon + 1
		}
	}
}

func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

func branches(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.LabeledStmt:
		return branches(stmt.Stmt)
	case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.BlockStmt:
		return true
	}
	return false
}

// Errors are known by the names that Go code gives them, since a cgo file has no types to go by.
var (
	errorVariable = regexp.MustCompile(`^(e|er|[a-z]{0,5}err\d?|\w+Err|err[A-Z]\w*)$`)
	errorValue    = regexp.MustCompile(`^([eE]rr[A-Z0-9]\w*|EOF|Err|\w*Errorf?|Wrapf?)$`)
	exitFunction  = regexp.MustCompile(`^(panic|Exit|([fF]atal|Panic)(f|ln)?)$`)
)

func lastName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		if pkg, ok := e.X.(*ast.Ident); ok && pkg.Name == "errors" {
			return "Error"
		}
		return e.Sel.Name
	case *ast.UnaryExpr:
		return lastName(e.X)
	case *ast.CompositeLit:
		return lastName(e.Type)
	}
	return ""
}

func namesError(e ast.Expr) bool { return errorVariable.MatchString(lastName(e)) }

// testsForError reports whether cond holds only if some error is not nil.
func testsForError(cond ast.Expr) bool {
	e, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	switch {
	case !ok:
		return false
	case e.Op == token.LAND:
		return testsForError(e.X) || testsForError(e.Y)
	case e.Op == token.NEQ:
		call, ok := e.X.(*ast.CallExpr)
		isError := namesError(e.X) || ok && lastName(call.Fun) == "Err"
		return isError && (lastName(e.Y) == "nil" || lastName(e.Y) == "EOF")
	}
	return false
}

// leaves reports whether statements end by leaving the function.
func leaves(list []ast.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	ret, ok := list[len(list)-1].(*ast.ReturnStmt)
	if !ok {
		return exits(list[len(list)-1])
	}
	return len(ret.Results) == 0 || mentionsError(ret.Results[len(ret.Results)-1])
}

func mentionsError(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if name, ok := node.(*ast.Ident); ok && errorVariable.MatchString(name.Name) {
			return true
		}
	}
	return isErrorValue(e)
}

func exits(stmt ast.Stmt) bool {
	if expr, ok := stmt.(*ast.ExprStmt); ok {
		call, ok := expr.X.(*ast.CallExpr)
		return ok && exitFunction.MatchString(lastName(call.Fun))
	}
	return false
}

func isErrorValue(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		e = call.Fun
	}
	name := lastName(e)
	return errorValue.MatchString(name) || strings.HasSuffix(name, "Error")
}

// onlyFails reports whether statements return or record an error, with at most
// some calls that tidy up or log before that.
func onlyFails(list []ast.Stmt, guarded bool) bool {
	if len(list) == 0 || slices.ContainsFunc(list[:len(list)-1], func(s ast.Stmt) bool { return !is[*ast.ExprStmt](s) }) {
		return false
	}
	switch last := list[len(list)-1].(type) {
	case *ast.ReturnStmt:
		return len(last.Results) > 0 && isErrorValue(last.Results[len(last.Results)-1])
	case *ast.AssignStmt:
		if len(list) > 1 || len(last.Lhs) > 1 || !namesError(last.Lhs[0]) {
			return false
		}
		return guarded || isErrorValue(last.Rhs[0]) || namesError(last.Rhs[0])
	default:
		return exits(last)
	}
}
