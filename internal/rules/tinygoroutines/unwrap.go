package tinygoroutines

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// unwrap puts the goroutine's code in the place of the statement that starts
// it, and reports whether that took away its Done. swaps are edits to that code.
func (s *spawn) unwrap(d *rule.Draft, swaps map[ast.Node]string) bool {
	lit, _ := s.fn.(*ast.FuncLit)
	if lit == nil || !analysis.Within(lit, s.stmt) {
		if s.call == nil || len(swaps) > 0 {
			d.Refuse("the goroutine's code is not written where it starts")
			return false
		}
		d.Replace(s.stmt, s.Text(s.call))
		return false
	}
	if s.done != nil {
		swaps[s.withBreak(s.done)] = ""
	}
	bindings, plain := s.bindings()
	if plain && !slices.ContainsFunc(s.body(), s.needsOwnFunction) {
		text := bindings + strings.TrimSpace(s.Spliced(analysis.Span{From: lit.Body.Lbrace + 1, To: lit.Body.Rbrace}, swaps))
		if s.collides(lit, bindings) {
			text = "{\n" + text + "\n}"
		}
		d.Replace(s.stmt, text)
	} else if s.call != nil {
		d.Replace(s.stmt, s.Spliced(s.call, swaps))
	} else {
		d.Replace(s.stmt, s.Spliced(lit, swaps)+"()")
	}
	return true
}

// withBreak returns stmt with the white space that follows it.
func (s *spawn) withBreak(stmt ast.Stmt) ast.Node {
	rest := s.TextRange(stmt.End(), s.fn.End())
	return analysis.Span{From: stmt.Pos(), To: stmt.End() + token.Pos(len(rest)-len(strings.TrimLeft(rest, " \t\r\n;")))}
}

func (s *spawn) needsOwnFunction(stmt ast.Stmt) bool {
	return analysis.Any(stmt, s.needsOwnFunctionItself)
}

func (s *spawn) needsOwnFunctionItself(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.ReturnStmt, *ast.DeferStmt, *ast.LabeledStmt:
		return s.Func(stmt) == s.fn
	}
	return false
}

// bindings returns a statement that gives the parameters their arguments, if that is all that the call does.
func (s *spawn) bindings() (text string, ok bool) {
	if s.call == nil {
		return "", true
	}
	params := s.params()
	if len(params) != len(s.call.Args) || s.TypeOf(s.call.Fun).(*types.Signature).Variadic() {
		return "", false
	}
	var names, values []string
	for i, param := range params {
		arg, uses := s.call.Args[i], s.Uses(param)
		v := s.Var(arg)
		hasItsName := v != nil && v.Name() == param.Name() && s.Private(v)
		switch {
		case len(uses) == 1 && s.done != nil && analysis.Within(uses[0], s.done):
		case !types.Identical(param.Type(), s.TypeOf(arg)) || s.IsConstant(arg) || !slices.ContainsFunc(uses, func(id *ast.Ident) bool { return !s.Assigned(id) }):
			return "", false
		case !hasItsName || s.Reassigned(param) || s.Captured(param):
			names, values = append(names, param.Name()), append(values, s.Text(arg))
		}
	}
	if len(names) == 0 {
		return "", true
	}
	return strings.Join(names, ", ") + " := " + strings.Join(values, ", ") + "\n", true
}

// collides reports whether a name that the goroutine declares would clash, or hide another, in the loop's block.
func (s *spawn) collides(lit *ast.FuncLit, bindings string) bool {
	scope, loop := s.TypesInfo.Scopes[lit.Type], s.Loop(s.stmt)
	bound, _, _ := strings.Cut(bindings, " := ")
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		if v, ok := scope.Lookup(name).(*types.Var); ok && v.Kind() == types.ParamVar && !slices.Contains(strings.Split(bound, ", "), name) {
			return false
		}
		return slices.ContainsFunc(s.Named(name, loop), func(id *ast.Ident) bool {
			return !analysis.Within(id, s.stmt) && (id.Pos() > s.stmt.Pos() || s.TypesInfo.Defs[id] != nil)
		})
	})
}
