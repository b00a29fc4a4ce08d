package main

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A mutant is one small edit of one file.
type mutant struct {
	// id is the same in every run, for as long as the file is.
	id   string
	kind string
	// keeps is set if it keeps behaviour.
	keeps bool

	file     string // from the module's root
	line     int
	src      []byte
	from, to int
	text     string
}

func (m mutant) apply() []byte { return slices.Concat(m.src[:m.from], []byte(m.text), m.src[m.to:]) }

// rank is its place in the order that -seed gives.
func (m mutant) rank() string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, *seed, m.id))) }

// An editor makes the edits of one file.
type editor struct {
	fset *token.FileSet
	info *types.Info
	src  []byte
	file string

	found []mutant
}

// mistaken gives, for an operator, those that might be written in its place.
var mistaken = map[token.Token][]token.Token{
	token.LSS: {token.LEQ}, token.LEQ: {token.LSS}, token.GTR: {token.GEQ}, token.GEQ: {token.GTR},
	token.EQL: {token.NEQ}, token.NEQ: {token.EQL},
	token.LAND: {token.LOR}, token.LOR: {token.LAND},
	token.ADD: {token.SUB}, token.SUB: {token.ADD}, token.MUL: {token.QUO}, token.QUO: {token.MUL}, token.REM: {token.QUO},
	token.AND: {token.OR}, token.OR: {token.AND}, token.SHL: {token.SHR}, token.SHR: {token.SHL},
}

// mirrored gives the comparison that means the same with its operands exchanged.
var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ, token.EQL: token.EQL, token.NEQ: token.NEQ,
}

func (e *editor) editsOf(fn *ast.FuncDecl) []mutant {
	e.found = nil
	if fn.Body == nil {
		return nil
	}
	ast.Inspect(fn.Body, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && onlySizes(call) {
			return false
		}
		e.addWrong(node)
		e.addKeeping(node)
		return true
	})
	return e.found
}

// onlySizes reports whether a call's arguments bear on speed alone, so that an edit of them is not wrong.
func onlySizes(call *ast.CallExpr) bool {
	switch fun := call.Fun.(type) {
	case *ast.SelectorExpr:
		return fun.Sel.Name == "Grow"
	case *ast.Ident:
		if fun.Name == "make" {
			_, isMap := call.Args[0].(*ast.MapType)
			return isMap || len(call.Args) == 3
		}
	}
	return false
}

func (e *editor) addWrong(node ast.Node) {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		e.addWrongOperator(n)
	case *ast.BasicLit:
		e.addWrongLiteral(n)
	case *ast.Ident:
		if n.Name == "true" || n.Name == "false" {
			e.add("other truth value", false, n, fmt.Sprint(n.Name == "false"))
		}
	case *ast.IfStmt:
		if n.Else == nil {
			e.add("dropped check", false, n.Cond, "false && ("+e.text(n.Cond)+")")
		}
	case *ast.BranchStmt:
		if n.Tok == token.CONTINUE && n.Label == nil {
			e.add("break for continue", false, n, "break")
		}
	case *ast.BlockStmt:
		e.addDropped(n.List)
	case *ast.CaseClause:
		e.addDropped(n.Body)
	}
}

func (e *editor) addWrongOperator(n *ast.BinaryExpr) {
	basic, ok := e.info.TypeOf(n).Underlying().(*types.Basic)
	if ok && basic.Info()&types.IsString != 0 {
		return
	}
	for _, op := range mistaken[n.Op] {
		e.add(fmt.Sprintf("%s for %s", op, n.Op), false, n, fmt.Sprintf("((%s) %s (%s))", e.text(n.X), op, e.text(n.Y)))
	}
	if n.Op == token.LAND || n.Op == token.LOR {
		e.add("dropped operand", false, n, e.text(n.X))
		e.add("dropped operand", false, n, e.text(n.Y))
	}
}

func (e *editor) addWrongLiteral(n *ast.BasicLit) {
	value, exact := constant.Int64Val(constant.ToInt(constant.MakeFromLiteral(n.Value, n.Kind, 0)))
	switch {
	case !exact:
	case n.Kind == token.INT:
		e.add("off by one", false, n, fmt.Sprint(value+1))
		if value > 0 {
			e.add("off by one", false, n, fmt.Sprint(value-1))
		}
	case n.Kind == token.CHAR:
		e.add("next character", false, n, fmt.Sprintf("%q", rune(value+1)))
	}
}

// addDropped leaves out statements that declare nothing.
func (e *editor) addDropped(list []ast.Stmt) {
	for _, stmt := range list {
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			if stmt.Tok == token.DEFINE {
				continue
			}
		case *ast.ExprStmt:
			if call, ok := stmt.X.(*ast.CallExpr); ok && onlySizes(call) {
				continue
			}
		case *ast.IncDecStmt:
		default:
			continue
		}
		// Behind a condition, what it mentions is still used, so it compiles.
		e.add("dropped statement", false, stmt, "if false { "+e.text(stmt)+" }")
	}
}

func (e *editor) addKeeping(node ast.Node) {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		e.addKeepingOperator(n)
	case *ast.IncDecStmt:
		e.add("+= for ++", true, n, fmt.Sprintf("%s %c= 1", e.text(n.X), n.Tok.String()[0]))
	case *ast.IfStmt:
		if n.Init != nil {
			return
		}
		if other, ok := n.Else.(*ast.BlockStmt); ok {
			e.add("exchanged branches", true, n, fmt.Sprintf("if !(%s) %s else %s", e.text(n.Cond), e.text(other), e.text(n.Body)))
		}
		both, ok := n.Cond.(*ast.BinaryExpr)
		if !ok || n.Else != nil {
			return
		}
		if both.Op == token.LAND {
			e.add("nested checks", true, n, fmt.Sprintf("if %s { if %s %s }", e.text(both.X), e.text(both.Y), e.text(n.Body)))
		}
	}
}

func (e *editor) addKeepingOperator(n *ast.BinaryExpr) {
	if n.Op == token.LAND || n.Op == token.LOR {
		e.add("De Morgan", true, n, fmt.Sprintf("!(!(%s) %s !(%s))", e.text(n.X), mistaken[n.Op][0], e.text(n.Y)))
	}
	// With a constant on one side, the order of evaluation cannot matter.
	right := e.info.Types[n.Y]
	if op, ok := mirrored[n.Op]; ok && (right.Value != nil || right.IsNil()) {
		e.add("exchanged operands", true, n, fmt.Sprintf("((%s) %s (%s))", e.text(n.Y), op, e.text(n.X)))
	}
}

func (e *editor) text(node ast.Node) string {
	return string(e.src[e.fset.Position(node.Pos()).Offset:e.fset.Position(node.End()).Offset])
}

func (e *editor) add(kind string, keeps bool, node ast.Node, text string) {
	start := e.fset.PositionFor(node.Pos(), false)
	m := mutant{
		kind: kind, keeps: keeps, file: e.file, line: start.Line,
		src: e.src, from: start.Offset, to: e.fset.Position(node.End()).Offset, text: text,
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s %s", m.file, m.from, e.text(node), text))
	m.id = fmt.Sprintf("%x", sum[:5])
	e.found = append(e.found, m)
}
