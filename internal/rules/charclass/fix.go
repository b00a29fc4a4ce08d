package charclass

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

const summary = "look the character up in a table, which is built once from the same set"

// useTable is the fix for a set that is always the same.
func (s *search) useTable(set set) *rule.Draft {
	d := s.Draft(s.node, summary)
	rewrite := s.Rewrite()
	if !s.needsSet(set) {
		set.release(s.Pass, d, s.replaced())
	}
	s.lookUp(d, rewrite, set.table(s.Pass, d, s.kind), set)
	rewrite.Apply(d)
	return d
}

// tableAbove is the fix for a set that is only known at run time.
func (s *search) tableAbove(loop ast.Stmt) *rule.Draft {
	d := s.Draft(loop, "build a table of the set above the loop, and look each character up in it")
	builder, size := "byteTable", int64(256)
	if s.kind == position {
		builder, size = "byteIndexes", 256*8
	}
	d.GrowsFrame(loop, size)
	if s.MayPanic(s.set) {
		d.Prove("%s is now read even if the loop never runs; check that this cannot panic", s.Text(s.set))
	}
	name := s.LocalName(loop, "table")
	d.AddAbove(loop, name+" := "+d.Helper(builder, helpers[builder])+"("+s.Text(s.set)+")")
	rewrite := s.Rewrite()
	s.lookUp(d, rewrite, name, set{})
	rewrite.Apply(d)
	return d
}

// needsSet reports whether the table alone cannot answer the search.
func (s *search) needsSet(set set) bool { return s.byRune && !set.isASCII() }

// lookUp replaces the search by a look in a table of a set.
func (s *search) lookUp(d *rule.Draft, rewrite *rule.Rewrite, table string, set set) {
	defer d.Move(d.Move(s.node))
	d.NeedResult(s.node)
	before, after := s.around(d, table, set)
	if s.negated {
		before = "!" + before
	}
	answer := func() string { return before + rewrite.Text(s.char) + after }
	if s.cut != nil {
		d.Prove("one byte is now read, and not sliced; check that its index is always within the length")
		answer = func() string { return before + s.Text(s.cut.X) + "[" + s.Text(s.cut.Low) + "]" + after }
	}
	if s.found == nil {
		rewrite.SetLater(s.whole, answer)
		return
	}
	comments := ""
	for _, comment := range s.Comments(s.node.Pos(), s.found.Pos()) {
		comments += comment + "\n"
	}
	rest := s.After(s.node)
	if len(rest) > 0 && s.returns(s.found.Body.List[0], "true") && s.returns(rest[0], "false") {
		rewrite.SetLater(analysis.Span{From: s.node.Pos(), To: rest[0].End()}, func() string { return comments + "return " + answer() })
		return
	}
	last := s.found.Body.List[len(s.found.Body.List)-1]
	if branch, ok := last.(*ast.BranchStmt); ok && branch.Tok == token.BREAK && branch.Label == nil {
		rewrite.Delete(last)
	}
	rewrite.SetLater(s.node, func() string { return comments + "if " + answer() + " " + rewrite.Text(s.found.Body) })
}

func (s *search) returns(stmt ast.Stmt, value string) bool {
	ret, ok := stmt.(*ast.ReturnStmt)
	return ok && len(ret.Results) == 1 && s.HasValue(ret.Results[0], value) && s.IsExactly(ret.Results[0], types.Bool)
}

// around returns what stands before and after the character in a look-up.
func (s *search) around(d *rule.Draft, table string, set set) (before, after string) {
	helper := func(name string) string { return d.Helper(name, helpers[name]) }
	isByte := s.IsExactly(s.char, types.Byte) || s.cut != nil
	switch {
	case s.needsSet(set):
		// A loop finds U+FFFD for a byte that is not UTF-8, as ContainsRune does. A slice of runes may hold anything.
		alike := set.isPlain() || !s.asText && !s.IsSliceOf(s.set, types.Rune)
		if s.kind != member || !alike || s.cut != nil {
			d.Refuse("the set is not known to be ASCII")
		}
		before, after = helper("containsRune")+"("+s.setAsString(d, set)+", "+table+", ", ")"
		if isByte {
			before, after = before+d.Builtin("rune")+"(", "))"
		}
		return before, after
	case s.kind.isWhole():
		name := rule.Lower(strings.TrimSuffix(string(s.kind), "Any")) + "InTable"
		return d.Helper(name, wholeHelpers[s.kind]) + "(", ", " + table + ")"
	case isByte:
		return table + "[", "]"
	case s.kind == position:
		return helper("indexOfRune") + "(" + table + ", ", ")"
	}
	return helper("inTable") + "(" + table + ", ", ")"
}

func (s *search) setAsString(d *rule.Draft, set set) string {
	switch from := s.Converted(s.set); {
	case s.IsExactly(s.set, types.String):
		return s.Text(s.set)
	case from != nil && s.IsExactly(from, types.String):
		return s.Text(from)
	case !set.known:
		d.Refuse("the set is not known to be ASCII")
	}
	return d.Builtin("string") + "(" + s.Text(s.set) + ")"
}
