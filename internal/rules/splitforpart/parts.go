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

// last: where the code reads only the last part, or all before it joined again,
// find the last separator. A longer one could overlap itself, as "aa" does in "aaa".
func (s *split) last() *rule.Draft {
	text := s.call.Args[0]
	atEachByte := s.pkg == "strings" && s.limit < 0 && len(s.separator()) == 1
	assigned := s.parts != nil && analysis.Is[*ast.AssignStmt](s.Parent(s.call))
	if !atEachByte || !assigned || len(s.uses)%2 != 0 {
		return nil
	}
	var lasts, heads []ast.Expr
	for pair := range slices.Chunk(s.uses, 2) {
		if index, ok := s.Parent(pair[0]).(*ast.IndexExpr); ok && s.isLast(index.Index, pair[1]) {
			lasts = append(lasts, index)
		} else if head, join := s.rejoined(pair[0]); join != nil && head.Low == nil && !head.Slice3 && s.isLast(head.High, pair[1]) {
			heads = append(heads, join)
		} else {
			return nil
		}
	}
	d := s.Draft(s.call, "slice the text at its last separator; the other separators do not matter")
	decl := s.Declaration(s.Def(s.parts))
	source := s.Operand(text)
	if analysis.Has[*ast.CallExpr](text) || !s.Quiet(text) || s.IsConstant(text) {
		if decl == nil {
			return nil
		}
		source = s.LocalName(decl, "text", "whole")
		d.AddAbove(decl, source+" := "+s.Text(text))
	}
	at := fmt.Sprintf("%s(%s, %s)", d.Qualify("strings", "LastIndex"), source, s.arg(1))
	var names, values []string
	take := func(uses []ast.Expr, value string, wanted ...string) {
		names, values = append(names, s.LocalName(s.call, wanted...)), append(values, value)
		for _, use := range uses {
			text := names[len(names)-1]
			if s.Called(use) == "strings.Join" {
				text = d.Copied(use, text)
			}
			d.Replace(use, text)
		}
	}
	if heads != nil {
		d.NeedGo("go1.21")
		take(heads, fmt.Sprintf("%s[:%s(%s, 0)]", source, d.Builtin("max"), at), "head", "beforeLast")
	}
	if lasts != nil {
		take(lasts, fmt.Sprintf("%s[%s+1:]", source, at), "last", "lastPart")
	}
	if len(s.Parent(s.call).(*ast.AssignStmt).Lhs) > 1 {
		return nil
	}
	d.Replace(s.Def(s.parts), strings.Join(names, ", "))
	d.Replace(s.call, strings.Join(values, ", "))
	return d
}

// isLast reports whether e is len(use)-1.
func (s *split) isLast(e, use ast.Expr) bool {
	less, ok := ast.Unparen(e).(*ast.BinaryExpr)
	lessOne := ok && less.Op == token.SUB && s.HasValue(less.Y, "1")
	return lessOne && s.Measured(less.X) == use
}

// roomOnStack is how many parts are given room where the code does not say how many it needs.
const roomOnStack = 16

// usualRoom is roomOnStack, or less in a function that calls itself.
func (s *split) usualRoom() int64 {
	room := int64(roomOnStack)
	for !s.FitsFrame(s.call, room*s.partSize()) {
		room /= 2
	}
	return room
}

// onStack collects the parts in a slice of constant capacity, which needs no
// allocation. Every use stays as it is, and so does every panic.
func (s *split) onStack() *rule.Draft {
	n := s.needed()
	if s.parts == nil && n == 0 {
		return nil
	}
	isCaptured := s.parts != nil && s.Captured(s.parts)
	if isCaptured || max(n, s.limit) > 4*roomOnStack || !s.measuredOrIndexed() {
		return nil
	}
	if s.pkg != "strings" || s.separator() == "" {
		return s.collect(n)
	}
	limit, room := s.limit, s.usualRoom()
	if n > 0 && (limit < 0 || n < limit) {
		limit = n + 1 // the last one takes the rest
	}
	if limit > 0 {
		room = limit
	}
	d := s.Draft(s.call, "collect the parts in a small slice on the stack")
	d.GrowsFrame(s.call, room*s.partSize())
	d.ReplaceRange(s.call.Pos(), s.call.Lparen+1, fmt.Sprintf("%s(%s([]string, 0, %d), ", d.Helper("appendSplit", appendSplit), d.Builtin("make"), room))
	if s.limit < 0 || limit != s.limit {
		d.ReplaceRange(s.call.Args[1].End(), s.call.Args[len(s.call.Args)-1].End(), fmt.Sprintf(", %d", limit))
	}
	return d
}

// collect is onStack by way of an iterator. It stops after n parts, unless n is 0.
func (s *split) collect(n int64) *rule.Draft {
	decl := s.Host(s.call)
	if s.parts != nil {
		decl = s.Declaration(s.Def(s.parts))
	}
	hasOtherType := s.parts != nil && !types.Identical(s.parts.Type(), s.TypeOf(s.call))
	if decl == nil || s.limit >= 0 || hasOtherType {
		return nil
	}
	if s.pkg == "bytes" && s.fn == "Split" && slices.ContainsFunc(s.uses, s.mayGrow) {
		return nil // Split leaves the last part its spare room, and the iterator does not
	}
	var name string
	if s.parts != nil {
		name = s.parts.Name()
	} else {
		name = s.LocalName(decl, "parts", "fields")
	}
	d := s.Draft(decl, "collect the parts in a small slice on the stack")
	if s.HasName(s.call, name) {
		return nil
	}
	room, stop := s.usualRoom(), ""
	if n > 0 {
		room, stop = n, fmt.Sprintf("\nif %s(%s) == %d {\nbreak // enough to decide every use below\n}", d.Builtin("len"), name, n)
	}
	d.GrowsFrame(s.call, room*s.partSize())
	text := fmt.Sprintf("%s := %s(%s, 0, %d)\nfor %s := range %s {\n%[1]s = %[7]s(%[1]s, %[5]s)%[8]s\n}",
		name, d.Builtin("make"), d.Type(s.TypeOf(s.call)), room, s.LocalName(decl, "part", "field"), s.sequence(d), d.Builtin("append"), stop)
	if s.parts == nil {
		d.AddAbove(decl, text)
		d.Replace(s.call, name)
	} else {
		d.Replace(decl, text)
	}
	return d
}

// measuredOrIndexed rules out a use that only ranges, which iterate does better,
// and one that slices with an end, which could reach into the new spare room.
func (s *split) measuredOrIndexed() bool {
	return s.onlyRange() == nil && !slices.ContainsFunc(s.uses, func(use ast.Expr) bool {
		cut, ok := s.Parent(use).(*ast.SliceExpr)
		return ok && (cut.High != nil || analysis.Is[*ast.SliceExpr](s.Parent(cut)))
	})
}

// limited: strings.Split(s, sep)[1] becomes strings.SplitN(s, sep, 3)[1].
func (s *split) limited() *rule.Draft {
	n := s.needed()
	if n == 0 || s.fn != "Split" {
		return nil
	}
	d := s.Draft(s.call, "stop splitting after the parts that are used")
	d.Replace(s.call, fmt.Sprintf("%s(%s, %s, %d)", d.Qualify(s.pkg, "SplitN"), s.arg(0), s.arg(1), n+1))
	return d
}

func (s *split) partSize() int64 { return s.SizeOf(s.Under(s.call).(*types.Slice).Elem()) }
