package bytestringconversion

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A staying is a fix that drops a conversion, so that the text stays in the type
// that it had. It follows the text to each use, and changes the use to suit.
type staying struct {
	*rule.Pass
	d       *rule.Draft
	root    *ast.CallExpr
	inBytes bool // the text stays []byte; otherwise it stays a string
	// kept lists the uses that still need a string of their own.
	kept []ast.Expr
}

func (s *staying) fix() bool {
	s.d = s.Draft(s.root, "stay in %s, with no copy; the text is only read", s.twinPackage())
	source := s.Converted(s.root)
	if source != nil && analysis.Is[*types.Named](types.Unalias(s.TypeOf(s.root))) {
		return false
	}
	if sel, ok := s.root.Fun.(*ast.SelectorExpr); source == nil && (!ok || analysis.TypeName(s.TypeOf(sel.X)) != "bufio.Scanner") {
		return false // a type that embeds a Scanner may have a Bytes of its own
	}
	top := s.climb(s.root)
	to := s.Targets(top)
	if len(to) != 1 {
		s.unwrap()
		return !(s.inBytes && s.changesLater(top)) && s.consume(top, "") && s.kept == nil
	}
	v := s.Var(to[0])
	declared := s.Def(v) == to[0] && v.Kind() == types.LocalVar
	steady := declared && !s.Reassigned(v) && !s.Captured(v)
	if !steady || s.HasGoto(s.Func(top)) {
		return false
	}
	if spec, ok := s.Parent(top).(*ast.ValueSpec); ok && spec.Type != nil || len(s.Uses(v)) == 0 {
		return false
	}
	return s.followVariable(v, top)
}

func (s *staying) followVariable(v *types.Var, init ast.Expr) bool {
	uses := s.Uses(v)
	last := uses[len(uses)-1]
	if s.inBytes && s.changesBefore(last, init) {
		return false
	}
	// A second name for a variable says nothing.
	rename, source := "", s.Converted(s.root)
	decl := s.Declaration(s.Def(v))
	copiesAName := decl != nil && init == s.root && analysis.Is[*ast.Ident](source)
	staysTheSame := copiesAName && s.isPlain(source) && s.Unchanged(source, init.End(), s.Parent(decl).End())
	isHidden := func(id *ast.Ident) bool { return !s.VisibleAt(source, id) }
	if staysTheSame && !slices.ContainsFunc(uses, isHidden) {
		rename = s.Text(source)
		s.d.Delete(decl)
	} else {
		s.unwrap()
	}
	for _, id := range uses {
		top, name := s.climb(id), rename
		if top != id && rename != "" {
			s.d.Replace(id, rename)
			name = ""
		}
		if !s.consume(top, name) {
			return false
		}
	}
	return !slices.ContainsFunc(s.kept, func(e ast.Expr) bool { return !s.sometimes(e, init) }) && len(s.kept) < min(len(uses), 3)
}

// sometimes reports whether e runs at most once for each time that init does, and not always.
func (s *staying) sometimes(e, init ast.Expr) bool {
	if s.Loop(e) != s.Loop(init) {
		return false
	}
	home := analysis.Enclosing[*ast.BlockStmt](s, init)
	if analysis.Enclosing[*ast.BlockStmt](s, e) != home {
		return true
	}
	return slices.ContainsFunc(analysis.Between(home.List, analysis.Span{From: init.End(), To: e.Pos()}), func(stmt ast.Stmt) bool {
		return stmt.End() < e.Pos() && (analysis.Has[*ast.ReturnStmt](stmt) || analysis.Has[*ast.BranchStmt](stmt))
	})
}

// changesBefore reports whether any bytes may change between init and a later use.
func (s *staying) changesBefore(use *ast.Ident, init ast.Expr) (changes bool) {
	stmt := analysis.Enclosing[ast.Stmt](s, use)
	end := stmt.End()
	if test, ok := stmt.(*ast.IfStmt); ok {
		end = test.Body.Pos()
	}
	loop := s.OutermostLoop(use, init.Pos())
	if counted, ok := s.Parent(s.Parent(init)).(*ast.ForStmt); ok {
		loop = counted // its first clause runs only once
	}
	visit := func(n ast.Node) bool {
		switch {
		case n == nil || n == init || n.Pos() >= end:
			return false
		case n.End() <= init.End() && !analysis.Within(n, analysis.Enclosing[ast.Stmt](s, init)): // it ran before the copy
			return false
		case n != loop && (analysis.Within(use, n) || analysis.Within(init, n)):
			return true
		}
		changes = changes || s.MayChange(n, types.Typ[types.Byte])
		return false
	}
	list, i := s.Siblings(s.Line(init))
	for _, stmt := range analysis.Between(list[i:], analysis.Span{To: end}) {
		ast.Inspect(stmt, visit)
	}
	return changes
}

// changesLater reports whether the rest of e's statement may change any bytes before e's value is used.
func (s *staying) changesLater(e ast.Expr) bool {
	return slices.ContainsFunc(s.LaterCalls(e), func(call *ast.CallExpr) bool { return s.MayChange(call, types.Typ[types.Byte]) })
}

func (s *staying) twinPackage() string {
	if s.inBytes {
		return "bytes"
	}
	return "strings"
}

// isPlain reports whether e's type is the unnamed one that the text stays in.
func (s *staying) isPlain(e ast.Expr) bool {
	return !analysis.Is[*types.Named](types.Unalias(s.TypeOf(e)))
}

// unwrap removes the conversion itself, and leaves its operand for other fixes to edit.
func (s *staying) unwrap() {
	source := s.Converted(s.root)
	switch {
	case source == nil:
		s.d.Replace(s.root.Fun.(*ast.SelectorExpr).Sel, "Bytes")
	case !s.isPlain(source) && s.inBytes:
		s.d.Replace(s.root.Fun, "[]byte")
	case !s.isPlain(source):
		s.d.Replace(s.root.Fun, s.d.Builtin("string"))
	case s.Operand(source) != s.Text(source) && (!analysis.Is[*ast.CallExpr](s.Parent(s.root)) || s.Converted(s.Parent(s.root)) != nil) && s.Targets(s.root) == nil:
		s.d.Replace(s.root.Fun, "")
	default:
		s.strip(s.root)
	}
}

// strip removes what a call of one argument puts around it.
func (s *staying) strip(call *ast.CallExpr) {
	s.d.ReplaceRange(call.Pos(), call.Args[0].Pos(), "")
	s.d.ReplaceRange(call.Args[0].End(), call.End(), "")
}

// climb follows e out through what only narrows or maps a text, and returns the outermost such expression.
func (s *staying) climb(e ast.Expr) ast.Expr {
	for {
		switch outer := s.Parent(e).(type) {
		case *ast.SliceExpr:
			// An end could lie between the length and the capacity of bytes.
			if ast.Unparen(outer.X) != e || outer.High != nil {
				return e
			}
			e = outer
		case *ast.CallExpr:
			if len(outer.Args) == 0 || ast.Unparen(outer.Args[0]) != e || !s.twin(outer, e, true) {
				return e
			}
			e = outer
		default:
			return e
		}
	}
}

// consume makes the use of e accept the text in the type that it stays in. A
// rename, if given, is what e is now called.
func (s *staying) consume(e ast.Expr, rename string) bool {
	wrap := func(conversion string) {
		if rename != "" {
			s.d.Replace(e, conversion+"("+rename+")")
			return
		}
		s.d.InsertBefore(e, conversion+"(")
		s.d.InsertAfter(e, ")")
	}
	switch {
	case s.reads(e):
		if rename != "" {
			s.d.Replace(e, rename)
		}
	case s.inBytes:
		if user := s.Called(s.Parent(e)); !isFree(s.Pass, e) && !slices.Contains(parsers, user) {
			s.kept = append(s.kept, e)
		}
		wrap(s.d.Builtin("string"))
	case analysis.Is[*ast.RangeStmt](s.Parent(e)):
		wrap("[]byte")
	default:
		return false
	}
	return true
}

// parsers keep no argument, so that a short one stays on the stack.
var parsers = []string{"strconv.Atoi", "strconv.ParseInt", "strconv.ParseUint", "strconv.ParseFloat", "strconv.ParseBool"}

// reads handles the uses that can take the text in either type.
func (s *staying) reads(e ast.Expr) bool {
	if index, ok := s.Parent(e).(*ast.IndexExpr); ok && ast.Unparen(index.X) == e {
		return !s.Sets(index) && s.Quiet(index.Index)
	}
	call, name := s.Call(s.Parent(e))
	if call == nil || ast.Unparen(call.Fun) == e {
		return false
	}
	outer := s.Parent(call)
	runsLater := analysis.Is[*ast.GoStmt](outer) || analysis.Is[*ast.DeferStmt](outer)
	if s.inBytes && (runsLater || !s.othersQuiet(call, e)) {
		return false
	}
	last := ast.Unparen(call.Args[len(call.Args)-1]) == e
	switch {
	case name == "len", last && name == "copy", last && name == "append" && call.Ellipsis.IsValid():
		return true
	case s.Converted(call) != nil:
		return s.convertsBack(call, e)
	}
	return s.twin(call, e, false) || s.method(call)
}

func (s *staying) othersQuiet(call *ast.CallExpr, e ast.Expr) bool {
	return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) != e && !s.Quiet(arg) })
}

func (s *staying) convertsBack(call *ast.CallExpr, e ast.Expr) bool {
	if s.inBytes {
		// Bytes must be a copy, which only a mapping has made.
		mapped := s.Called(e) == "strings.ToLower" || s.Called(e) == "strings.ToUpper"
		if !mapped || !s.IsSliceOf(call, types.Byte) || !s.isPlain(call) {
			return false
		}
		s.strip(call)
		return true
	}
	if !s.IsBasic(call, types.IsString) {
		return false
	}
	s.d.DropsCopy(call)
	if s.IsExactly(call, types.String) {
		s.strip(call)
	}
	return true
}
