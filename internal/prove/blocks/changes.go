package blocks

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A line is the code on one line, without its comments and layout.
type line struct {
	text string
	// tokens leaves out those, such as braces, that only give structure.
	tokens []token.Pos
	// start and end are where its first and last tokens begin.
	start, end token.Pos
}

func (f *file) tokenLines(decl ast.Node) []line {
	src := f.src[f.lines.Offset(decl.Pos()):f.lines.Offset(decl.End())]
	part := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(part, src, nil, 0)
	var lines []line
	for {
		pos, tok, literal := s.Scan()
		if tok == token.EOF {
			return lines
		}
		if tok == token.SEMICOLON {
			continue
		}
		pos = decl.Pos() + token.Pos(part.Offset(pos))
		if len(lines) == 0 || f.line(pos) != f.line(lines[len(lines)-1].start) {
			lines = append(lines, line{start: pos})
		}
		last := &lines[len(lines)-1]
		last.end = pos
		last.text += tok.String() + literal + " "
		if tok != token.LBRACE && tok != token.RBRACE && tok != token.ELSE {
			last.tokens = append(last.tokens, pos)
		}
	}
}

// counterpart picks what to compare a declaration with, among the other side's of its name.
func counterpart(candidates [][]line, after []line) []line {
	if len(candidates) == 0 {
		return nil
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(before []line) bool { return slices.Equal(texts(before), texts(after)) }))]
}

// holder returns the innermost block around pos, or nil.
func holder(found []Block, pos token.Pos) (innermost *Block) {
	for i := range found {
		b := &found[i]
		if pos < b.from || pos >= b.to {
			continue
		}
		if innermost == nil || b.from >= innermost.from {
			innermost = b
		}
	}
	return innermost
}

// markChanges marks the blocks that hold a new line, or the place of a lost one. It returns the numbers of the new lines.
func (f *file) markChanges(found []Block, before, after []line) map[int]bool {
	marked, changed := false, map[int]bool{}
	mark := func(pos token.Pos) {
		if b := holder(found, pos); b != nil && !b.Changed {
			b.Changed, b.Line, marked = true, f.line(pos), true
		}
	}
	hasCode := func(l line) bool { return len(l.tokens) > 0 }
	var braces []token.Pos
	for _, diff := range lcs.DiffLines(texts(before), texts(after)) {
		added := after[diff.ReplStart:diff.ReplEnd]
		for _, l := range added {
			changed[f.line(l.start)] = true
			for _, pos := range l.tokens {
				mark(pos)
			}
		}
		if slices.ContainsFunc(added, hasCode) {
			continue
		}
		place := after[min(diff.ReplStart, len(after)-1)].start
		if len(added) > 0 {
			place = added[len(added)-1].end
		}
		if slices.ContainsFunc(before[diff.Start:diff.End], hasCode) {
			mark(place)
		} else {
			braces = append(braces, place)
		}
	}
	// Braces that move by themselves take statements into another block.
	if !marked && strings.Join(texts(before), "") != strings.Join(texts(after), "") {
		for _, pos := range braces {
			mark(pos)
		}
	}
	return changed
}

func texts(lines []line) []string {
	out := make([]string, len(lines))
	for i, l := range lines {
		out[i] = l.text
	}
	return out
}
