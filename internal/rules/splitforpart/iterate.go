package splitforpart

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// onlyRange returns the loop over the parts, if their other uses only ask how many there are.
func (s *split) onlyRange() (loop *ast.RangeStmt) {
	for _, use := range s.uses {
		over, isRange := s.Parent(use).(*ast.RangeStmt)
		if isRange && loop == nil {
			loop = over
		} else if !analysis.Is[*ast.CallExpr](s.Parent(use)) {
			return nil
		}
	}
	return loop
}

// iterate: for _, x := range strings.Split(s, sep) becomes for x := range strings.SplitSeq(s, sep).
func (s *split) iterate() *rule.Draft {
	loop := s.onlyRange()
	if loop == nil || s.limit >= 0 {
		return nil
	}
	if loop.Key != nil && loop.Tok != token.DEFINE {
		return nil
	}
	d := s.Draft(loop, "take the parts one at a time, with no slice; they are the same, in the same order")
	if s.parts != nil && !s.inline(d, loop) {
		return nil
	}
	if s.pkg == "bytes" && s.MayChange(loop.Body, types.Typ[types.Byte]) {
		d.Review("the loop must not change the bytes that are still to be split")
	}
	if analysis.Any(loop.Body, func(call *ast.CallExpr) bool { return s.Builtin(call) == "recover" && s.Func(call) == s.Func(loop) }) {
		d.Refuse("recover would stop working inside an iterator's loop")
	}
	part := "_"
	if loop.Value != nil {
		part = s.Text(loop.Value)
	}
	// The body of a loop over an iterator is a function, two calls deeper in the stack.
	seesDepth := s.Effects(loop.Body)&analysis.ReadsStack != 0
	canCut := s.pkg == "strings" && s.separator() != "" && part != "_"
	cannotIterate := seesDepth || !s.GoAtLeast(loop, "go1.24")
	if cannotIterate && canCut && !s.outlivesRound(loop) {
		return s.cutLoop(d, loop, part)
	}
	d.MovesFrames(loop.Body)
	header := "range " + s.sequence(d)
	if part != "_" {
		header = part + " := " + header
	}
	s.replaceHeader(d, loop, header, s.countRounds(d, loop))
	return d
}

func (s *split) replaceHeader(d *rule.Draft, loop *ast.RangeStmt, header, first string) {
	d.ReplaceRange(loop.For, loop.X.End(), "for "+header)
	if first == "" {
		return
	}
	if len(loop.Body.List) == 0 {
		d.Refuse("the loop is empty")
		return
	}
	d.AddAbove(loop.Body.List[0], first)
}

// sequence returns the iterator that yields the call's parts.
func (s *split) sequence(d *rule.Draft) string {
	d.NeedGo("go1.24")
	args := s.arg(0)
	if len(s.call.Args) > 1 {
		args += ", " + s.arg(1)
	}
	if s.fn == "FieldsFunc" {
		// It is now called later, and not at all for the rest if the loop stops.
		test := s.call.Args[1]
		if s.Effects(&ast.CallExpr{Fun: test}) != 0 || len(s.Free(test)) > 0 {
			d.Refuse("the function that finds the separators may depend on the loop")
		}
	}
	if s.pkg == "bytes" && strings.HasPrefix(s.fn, "Split") && s.usesRoom() {
		d.Refuse("the code may use the spare room of the last part, and an iterator leaves it none")
	}
	return d.Qualify(s.pkg, strings.TrimSuffix(s.fn, "N")+"Seq") + "(" + args + ")"
}

// usesRoom reports whether the package appends to one of the parts, or asks for its capacity.
func (s *split) usesRoom() bool {
	return slices.ContainsFunc(s.Follow(s.call, s.Top(s.call)).Exprs, func(e ast.Expr) bool {
		call, name := s.Call(s.Parent(e))
		return (name == "cap" || name == "append") && call.Args[0] == e && s.IsSliceOf(e, types.Byte)
	})
}

// countRounds keeps the loop's index. It returns the statements that start each round.
func (s *split) countRounds(d *rule.Draft, loop *ast.RangeStmt) string {
	index := s.Var(loop.Key)
	if index == nil || index.Name() == "_" {
		return ""
	}
	if !s.InList(loop) || s.Redeclares(loop.Body, index) {
		d.Refuse("the loop's index cannot be kept")
	}
	next := s.LocalName(loop, "next", "seen")
	d.AddAbove(loop, next+" := 0")
	return fmt.Sprintf("%s := %s\n%[2]s++", index.Name(), next)
}

// outlivesRound reports whether the code could tell a variable for each round from one for the loop.
func (s *split) outlivesRound(loop *ast.RangeStmt) bool {
	return slices.ContainsFunc([]ast.Expr{loop.Key, loop.Value}, func(e ast.Expr) bool {
		return !analysis.Blank(e) && (s.Redeclares(loop.Body, s.Var(e)) || s.SharedByRounds(s.Var(e)))
	})
}

// cutLoop is iterate without an iterator.
func (s *split) cutLoop(d *rule.Draft, loop *ast.RangeStmt, part string) *rule.Draft {
	if !s.IsConstant(s.call.Args[1]) || !s.VisibleAt(s.call.Args[1], loop.Body) {
		d.Refuse("the loop hides the separator")
	}
	d.Move(loop.Body)
	rest, more := s.LocalName(loop, "rest", "unsplit"), s.LocalName(loop, "more", "hasMore")
	first := fmt.Sprintf("var %s %s\n%[1]s, %[3]s, %[4]s = %[5]s(%[3]s, %[6]s)", part, d.Builtin("string"), rest, more, s.cutter(d), s.arg(1))
	if count := s.countRounds(d, loop); count != "" {
		first += "\n" + count
	}
	s.replaceHeader(d, loop, fmt.Sprintf("%s, %s := %s, true; %[2]s;", rest, more, s.arg(0)), first)
	return d
}

// inline removes the variable that holds the parts, so that the call can move to the loop.
func (s *split) inline(d *rule.Draft, loop *ast.RangeStmt) bool {
	decl := s.Declaration(s.Def(s.parts))
	if decl == nil || s.Captured(s.parts) || s.HasGoto(s.Func(loop)) {
		return false
	}
	list, i := s.Siblings(decl)
	adjacent := len(s.uses) == 1 && i+1 < len(list) && list[i+1] == s.Labelled(loop)
	for _, use := range s.uses {
		if !adjacent && !s.movable(use) {
			return false
		}
		if length, _ := s.Call(s.Parent(use)); length != nil {
			if s.separator() == "" || s.Loop(use) != s.Loop(decl) {
				return false
			}
			d.Replace(length, s.counted(d, length))
		}
	}
	d.Delete(decl)
	return true
}

// movable reports whether the call would give the same parts at a later use.
func (s *split) movable(use ast.Expr) bool {
	end := use.Pos()
	if loop := s.OutermostLoop(use, s.call.Pos()); loop != nil {
		end = loop.End()
	}
	for _, arg := range s.call.Args {
		if !s.Unchanged(arg, s.call.End(), end) || s.MayPanic(arg) || !s.VisibleAt(arg, use) || analysis.Has[*ast.CallExpr](arg) {
			return false
		}
	}
	return s.pkg == "strings"
}

// counted returns what replaces a len of the parts.
func (s *split) counted(d *rule.Draft, length ast.Expr) string {
	text := fmt.Sprintf("%s(%s, %s) + 1", d.QualifyAt(length, s.pkg, "Count"), s.arg(0), s.arg(1))
	outer := s.Parent(length)
	if op, ok := outer.(*ast.BinaryExpr); ok && op.Op.Precedence() >= token.ADD.Precedence() || analysis.Is[*ast.UnaryExpr](outer) {
		return "(" + text + ")"
	}
	return text
}

// count: len(strings.Split(s, ",")) becomes strings.Count(s, ",") + 1.
func (s *split) count() *rule.Draft {
	length, name := s.Call(s.Parent(s.call))
	if name == "len" && s.separator() == "" && s.limit < 0 {
		return s.countLazily(length)
	}
	if name != "len" || s.limit >= 0 {
		return nil
	}
	d := s.Draft(s.call, "count the separators; there is always one part more")
	d.Replace(length, s.counted(d, length))
	return d
}

// countLazily counts the parts as an iterator yields them.
func (s *split) countLazily(length ast.Expr) *rule.Draft {
	host := s.Host(length)
	if host == nil {
		return nil
	}
	d := s.Draft(host, "count the parts one at a time, with no slice")
	name := s.LocalName(host, "n", "count")
	d.AddAbove(host, fmt.Sprintf("%s := 0\nfor range %s {\n%[1]s++\n}", name, s.sequence(d)))
	d.Replace(length, name)
	return d
}
