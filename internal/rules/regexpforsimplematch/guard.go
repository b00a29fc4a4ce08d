package regexpforsimplematch

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A clue is something that every match holds: a text, or one of a few ASCII characters.
type clue struct {
	text  string
	oneOf bool
}

// clueOf returns the most telling clue of a pattern. Its text is empty if there is none.
func clueOf(re *syntax.Regexp) (best clue) {
	switch re.Op {
	case syntax.OpLiteral:
		if text, ok := literalOf(re); ok {
			return clue{text: text}
		}
	case syntax.OpCharClass:
		const few = 8
		if c, ok := classOf(re); ok && !c.high && len(c.members()) <= few {
			return clue{c.members(), true}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return clueOf(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return clueOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if c := clueOf(sub); c.worth() > best.worth() {
				best = c
			}
		}
	}
	return best
}

// worth is higher for a clue that fewer texts have.
func (c clue) worth() int {
	if c.oneOf {
		return min(len(c.text), 1)
	}
	return 2 * len(c.text)
}

// guard runs the Regexp only on a text that holds its clue. It returns nil where that cannot be written.
//
//	return re.ReplaceAllString(s, "$1")   =>   if !strings.Contains(s, "$") { return s }; return re.ReplaceAllString(s, "$1")
func (s *site) guard() *rule.Draft {
	c, input := clueOf(s.tree), s.args[0]
	if c.text == "" || s.onBytes() || s.method == "Split" {
		return nil
	}
	// A pattern that is tied to the start fails early by itself.
	if s.tree.Op == syntax.OpConcat && s.tree.Sub[0].Op == syntax.OpBeginText {
		return nil
	}
	if s.Var(s.regexp) == nil || !s.Private(s.Var(input)) || s.isGuarded(c) {
		return nil
	}
	// The other arguments are no longer evaluated where the clue is missing.
	if slices.ContainsFunc(s.args[1:], s.mustRun) {
		return nil
	}
	d := s.Draft(s.call, "run the Regexp only on a text that holds %s, as every match does", quote(c.text))
	search := "Contains"
	if c.oneOf {
		search = "ContainsAny"
		d.Summarize("run the Regexp only on a text that holds one of %s, as every match does", quote(c.text))
	}
	d.DependOn(s.source)
	s.checkHeld(d, s.Var(s.regexp))
	test := fmt.Sprintf("%s(%s, %s)", d.Qualify("strings", search), s.Text(input), quote(c.text))
	if s.isMatch() {
		d.NeedResult(s.call)
		s.guardMatch(d, test)
		return d
	}
	if !s.guardStatement(d, test) {
		return nil
	}
	return d
}

func (s *site) mustRun(arg ast.Expr) bool {
	return !analysis.Is[*ast.FuncLit](arg) && (!s.Quiet(arg) || !s.AlwaysReturns(arg))
}

// isGuarded reports whether the function has searched the input for the clue already.
func (s *site) isGuarded(c clue) bool {
	before := analysis.Span{From: s.Func(s.call).Pos(), To: s.call.Pos()}
	return slices.ContainsFunc(s.UsesIn(s.Var(s.args[0]), before), func(id *ast.Ident) bool {
		call, name := s.User(id)
		if !strings.HasPrefix(name, "strings.") || len(call.Args) != 2 {
			return false
		}
		text, _ := s.StringValue(call.Args[1])
		char, isChar := s.IntValue(call.Args[1])
		return text == c.text || isChar && string(rune(char)) == c.text
	})
}

func (s *site) guardMatch(d *rule.Draft, test string) {
	text := test + " && " + s.Text(s.call)
	logic, _ := s.Parent(s.call).(*ast.BinaryExpr)
	inChain := logic != nil && (logic.Op == token.LAND || logic.Op == token.LOR)
	if s.isOperand() && !inChain {
		text = "(" + text + ")"
	}
	d.Replace(s.call, text)
}

// guardStatement handles a call that is all that a statement returns or assigns, and reports whether it is one.
func (s *site) guardStatement(d *rule.Draft, test string) bool {
	stmt := s.Parent(s.call)
	if !s.InList(stmt) || s.Labelled(stmt) != stmt {
		return false
	}
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		if len(stmt.Results) == 1 && types.Identical(s.Signature(s.Func(stmt)).Results().At(0).Type(), s.TypeOf(s.call)) {
			d.Rely(s.args[0])
			d.AddAbove(stmt, fmt.Sprintf("if !%s {\nreturn %s\n}", test, s.withoutMatch(d)))
			return true
		}
	case *ast.AssignStmt:
		return len(stmt.Lhs) == 1 && s.guardAssignment(d, stmt, test)
	}
	return false
}

func (s *site) guardAssignment(d *rule.Draft, stmt *ast.AssignStmt, test string) bool {
	v := s.Var(stmt.Lhs[0])
	if v == nil || stmt.Tok == token.ADD_ASSIGN || !types.Identical(v.Type(), s.TypeOf(s.call)) {
		return false
	}
	name, otherwise := s.Text(stmt.Lhs[0]), s.withoutMatch(d)
	text := fmt.Sprintf("if %s {\n%s = %s\n}", test, name, s.Text(s.call))
	startsRight := otherwise == name
	if stmt.Tok == token.DEFINE {
		// The variable's scope now starts before the call.
		if s.HasName(s.call, name) || strings.Contains(test+otherwise, name+".") {
			return false
		}
		d.CheckJumps(stmt)
		text = "var " + name + " " + d.Type(v.Type()) + "\n" + text
		startsRight = !strings.HasPrefix(s.method, "Replace")
	}
	if !startsRight {
		text += fmt.Sprintf(" else {\n%s = %s\n}", name, otherwise)
	}
	d.Replace(stmt, text)
	return true
}

// withoutMatch returns what the method gives for a text with no match.
func (s *site) withoutMatch(d *rule.Draft) string {
	switch {
	case strings.HasPrefix(s.method, "Replace"):
		return d.Copied(s.call, s.Text(s.args[0]))
	case s.method == "FindString":
		return `""`
	}
	return d.Builtin("nil")
}
