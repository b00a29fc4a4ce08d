package blocks

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A line is the code on one line, without its comments and layout.
type line struct {
	text string
	// tokens leaves out those, such as braces, that only give structure.
	tokens []token.Pos
	start  token.Pos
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
		last.text += tok.String() + literal + " "
		if tok != token.LBRACE && tok != token.RBRACE && tok != token.ELSE {
			last.tokens = append(last.tokens, pos)
		}
	}
}

// markChanges marks the blocks that hold a new line, or the place of a lost one.
func (f *file) markChanges(found []Block, before, after []line) {
	mark := func(pos token.Pos) {
		innermost := -1
		for i, b := range found {
			if b.from <= pos && pos < b.to && (innermost < 0 || b.from >= found[innermost].from) {
				innermost = i
			}
		}
		if innermost >= 0 && !found[innermost].Changed {
			found[innermost].Changed, found[innermost].Line = true, f.line(pos)
		}
	}
	for _, diff := range lcs.DiffLines(texts(before), texts(after)) {
		for _, l := range after[diff.ReplStart:diff.ReplEnd] {
			for _, pos := range l.tokens {
				mark(pos)
			}
		}
		lostCode := slices.ContainsFunc(before[diff.Start:diff.End], func(l line) bool { return len(l.tokens) > 0 })
		if lostCode && diff.ReplStart == diff.ReplEnd && diff.ReplStart < len(after) {
			mark(after[diff.ReplStart].start)
		}
	}
}

func texts(lines []line) []string {
	out := make([]string, len(lines))
	for i, l := range lines {
		out[i] = l.text
	}
	return out
}
