package regexpforsimplematch

import (
	"fmt"
	"go/ast"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// plainCode returns what stands for the call, and whether that needs no new function.
func (s *site) plainCode(d *rule.Draft) (text string, oneCall bool) {
	replaces := s.method == "ReplaceAllString" || s.method == "ReplaceAllLiteralString"
	limited := s.method == "Split" || strings.HasPrefix(s.method, "FindAll")
	with, constant := "", false
	if replaces {
		with, constant = s.StringValue(s.args[1])
	}
	if s.method == "ReplaceAll" {
		with, constant = s.StringValue(s.Converted(s.args[1]))
	}
	expands := s.method == "ReplaceAllString" || s.method == "ReplaceAll"
	if expands && (!constant || strings.Contains(with, "$")) {
		d.Refuse("the replacement may refer to a group")
	}
	if limited {
		if n, ok := s.IntValue(s.args[1]); !ok || n >= 0 {
			d.Refuse("the number of matches is limited")
		}
	}
	sh, flat := shapeOf(s.tree)
	deletes := replaces && constant && with == ""
	deletesRun := deletes && !sh.begin && len(sh.pieces) == 1
	openEnded := flat && !sh.end
	if openEnded && (s.isMatch() || deletesRun) {
		// More of a last class makes no difference here, and saves counting characters.
		if last := &sh.pieces[len(sh.pieces)-1]; last.isClass() && last.class.high && last.min <= 1 {
			last.max = unbounded
		}
	}

	switch {
	case s.isMatch():
		text = s.matchCall(sh, flat)
	case deletes:
		text = s.trimCall(sh, flat)
	}
	isLiteral := flat && !sh.anchored() && sh.only().literal != ""
	if text == "" && isLiteral {
		text = s.literalCall(sh.only().literal, replaces)
	}
	if text != "" {
		return d.Expand(s.call, text), true
	}
	return s.function(d, sh, flat), false
}

func (s *site) isMatch() bool { return s.method == "MatchString" || s.method == "Match" }

// onBytes reports whether the method is one that takes a byte slice.
func (s *site) onBytes() bool { return s.method != "Split" && !strings.Contains(s.method, "String") }

// library returns a function of package strings or bytes, as the method needs.
func (s *site) library(name string) string {
	if s.onBytes() {
		return rule.Std("bytes." + name)
	}
	return rule.Std("strings." + name)
}

// constant returns text as a value of the type that the method takes.
func (s *site) constant(text string) string {
	if s.onBytes() {
		return rule.Code("[]@.byte(") + strconv.Quote(text) + ")"
	}
	return strconv.Quote(text)
}

// matchCall returns one call that does what Match does, or "".
func (s *site) matchCall(sh shape, flat bool) string {
	input := s.Text(s.args[0])
	if words, begin, end, ok := anchoredWords(s.tree); ok && len(words) == 1 {
		test := s.wordTest(input, words[0], begin, end)
		// A composite literal needs parentheses in the head of an if or a for.
		if strings.HasPrefix(test, input+" == ") && (s.isOperand() || analysis.Has[*ast.CompositeLit](s.args[0])) {
			test = "(" + test + ")"
		}
		return test
	}
	p := sh.only()
	fewBytes := p.isASCII() && len(p.class.members()) <= 16
	anywhere := flat && !sh.anchored()
	if anywhere && fewBytes && p.min == 1 {
		return fmt.Sprintf("%s(%s, %q)", s.library("ContainsAny"), input, p.class.members())
	}
	return ""
}

// isOperand reports whether a comparison in the place of the call needs parentheses.
func (s *site) isOperand() bool {
	outer := s.Parent(s.call)
	return analysis.Is[*ast.UnaryExpr](outer) || analysis.Is[*ast.BinaryExpr](outer)
}

func (s *site) wordTest(input, word string, begin, end bool) string {
	name := "Contains"
	switch {
	case begin && end && !s.onBytes():
		return input + " == " + strconv.Quote(word)
	case begin && end:
		name = "Equal"
	case begin:
		name = "HasPrefix"
	case end:
		name = "HasSuffix"
	}
	return s.library(name) + "(" + input + ", " + s.constant(word) + ")"
}

// trimCall returns one call that deletes what the pattern matches at the ends of a string, or "".
func (s *site) trimCall(sh shape, flat bool) string {
	isRun := func(p piece) bool { return isLong(p) && p.min <= 1 && p.isASCII() }
	call := func(name, arg string) string {
		return fmt.Sprintf("%s(%s, %q)", s.library(name), s.Text(s.args[0]), arg)
	}
	if s.tree.Op == syntax.OpAlternate && len(s.tree.Sub) == 2 {
		left, leftOK := shapeOf(s.tree.Sub[0])
		right, rightOK := shapeOf(s.tree.Sub[1])
		l, r := left.only(), right.only()
		runs := isRun(l) && isRun(r) && min(l.min, r.min) == 1
		atEnds := [4]bool{left.begin, left.end, right.begin, right.end} == [4]bool{true, false, false, true}
		alike := leftOK && rightOK && l.class == r.class
		if runs && atEnds && alike {
			return call("Trim", left.pieces[0].class.members())
		}
	}
	if !flat || len(sh.pieces) != 1 || sh.begin == sh.end {
		return ""
	}
	switch p := sh.pieces[0]; {
	case p.literal != "" && sh.begin:
		return call("TrimPrefix", p.literal)
	case p.literal != "":
		return call("TrimSuffix", p.literal)
	case isRun(p) && sh.begin:
		return call("TrimLeft", p.class.members())
	case isRun(p):
		return call("TrimRight", p.class.members())
	}
	return ""
}

// literalCall returns one call that splits at a literal or replaces it, or "".
func (s *site) literalCall(literal string, replaces bool) string {
	switch {
	case replaces:
		return fmt.Sprintf("%s(%s, %q, %s)", s.library("ReplaceAll"), s.Text(s.args[0]), literal, s.Text(s.args[1]))
	case s.method == "Split":
		return fmt.Sprintf("%s(%s, %q)", s.library("Split"), s.Text(s.args[0]), literal)
	}
	return ""
}

// quote returns a pattern as it can stand in a sentence or a comment.
func quote(pattern string) string {
	if strconv.CanBackquote(pattern) {
		return "`" + pattern + "`"
	}
	return strconv.Quote(pattern)
}
