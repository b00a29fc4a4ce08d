package rule

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A source is what the rules share about one package.
type source struct {
	texts map[*token.File][]byte
	names names
}

// Text returns n as it is written.
func (p *Pass) Text(n ast.Node) string { return p.TextRange(n.Pos(), n.End()) }

// TextRange returns the source between two positions of one file.
func (p *Pass) TextRange(start, end token.Pos) string {
	file := p.Fset.File(start)
	data, err := p.src.texts[file], error(nil)
	if data == nil {
		data, err = p.ReadFile(file.Name())
	}
	if err == nil && len(data) != file.Size() {
		err = fmt.Errorf("%s changed while it was being read", file.Name())
	}
	if err != nil {
		p.err = err
		return ""
	}
	p.src.texts[file] = data
	return string(data[file.Offset(start):file.Offset(end)])
}

// Operand returns e's text, in parentheses unless a selector or an index can follow it.
func (p *Pass) Operand(e ast.Expr) string { return Parenthesized(e, p.Text(e)) }

// Parenthesized is Operand for other text that has the form of e.
func Parenthesized(e ast.Expr, text string) string {
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		return "(" + text + ")"
	}
	return text
}

func (p *Pass) line(pos token.Pos) int { return p.Fset.PositionFor(pos, false).Line }

func (p *Pass) startsLine(pos token.Pos) bool {
	return strings.TrimSpace(p.TextRange(p.Fset.File(pos).LineStart(p.line(pos)), pos)) == ""
}

// trailingComment returns the rest of pos's line if that is a // comment, and otherwise "".
func (p *Pass) trailingComment(pos token.Pos) string {
	if rest := p.restOfLine(pos); strings.HasPrefix(strings.TrimSpace(rest), "//") {
		return strings.TrimRight(rest, "\r\n")
	}
	return ""
}

// endOfLine returns where n ends, with the comment that ends its last line.
func (p *Pass) endOfLine(n ast.Node) token.Pos {
	return n.End() + token.Pos(len(p.trailingComment(n.End())))
}

// restOfLine includes the line's end.
func (p *Pass) restOfLine(pos token.Pos) string {
	file, end := p.Fset.File(pos), p.File(pos).FileEnd
	if line := p.line(pos); line < file.LineCount() {
		end = file.LineStart(line + 1)
	}
	return p.TextRange(pos, end)
}

// HasComment reports whether there is a comment within n.
func (p *Pass) HasComment(n ast.Node) bool { return len(p.Comments(n.Pos(), n.End())) > 0 }

// Comments returns the comments between two positions.
func (p *Pass) Comments(start, end token.Pos) (texts []string) {
	span := analysis.Span{From: start, To: end}
	groups := analysis.Between(p.File(start).Comments, span)
	// The stretch may begin in the middle of a group.
	if first := p.lastComment(start); first != nil {
		groups = append([]*ast.CommentGroup{first}, groups...)
	}
	for _, group := range groups {
		for _, c := range analysis.Between(group.List, span) {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// Commented reports whether a comment stands in n, at the end of its last line or just above it.
func (p *Pass) Commented(n ast.Node) bool {
	above := p.lastComment(n.End() + token.Pos(len(p.restOfLine(n.End()))))
	return above != nil && p.line(above.End()) >= p.line(n.Pos())-1
}

// lastComment returns the last group of comments that starts before pos in its file, or nil.
func (p *Pass) lastComment(pos token.Pos) *ast.CommentGroup {
	before := analysis.Between(p.File(pos).Comments, analysis.Span{To: pos})
	if len(before) == 0 {
		return nil
	}
	return before[len(before)-1]
}

// Generated reports whether the file at pos says that a program wrote it.
func (p *Pass) Generated(pos token.Pos) bool {
	file := p.File(pos)
	return analysis.Cached(p.Package, "generated", file, func() bool { return ast.IsGenerated(file) })
}

// offLimits says why the file at pos may not be edited, or returns "".
func (p *Pass) offLimits(pos token.Pos) string {
	name := p.Fset.File(pos).Name()
	vendored := strings.Contains(filepath.ToSlash(name), "/vendor/"+p.Pkg.Path()+"/") || strings.HasPrefix(p.Pkg.Path(), "vendor/")
	switch {
	case strings.HasSuffix(name, "_test.go"):
		return "pitstop does not edit tests"
	case p.Fset.Position(pos).Filename != name:
		return "the file is rewritten by cgo or a generator before it is compiled"
	case p.Generated(pos):
		return "the file is generated; change its generator"
	case vendored:
		return "the file is vendored"
	}
	return ""
}

// GoAtLeast reports whether n's file may use the language and library of a
// version such as "go1.22".
func (p *Pass) GoAtLeast(n ast.Node, want string) bool {
	file := p.File(n.Pos())
	have := p.Pkg.GoVersion()
	if p.Module != nil && p.Module.Main && p.Module.GoVersion == "" {
		have = "go1.16" // what the go command assumes without a go line
	}
	// A build constraint overrides the go line, downwards too.
	if file.GoVersion != "" {
		have = file.GoVersion
	}
	return have == "" || version.Compare(version.Lang(have), want) >= 0
}

// SharedByRounds reports whether v is one variable for its whole loop, as before Go 1.22, and code could tell.
func (p *Pass) SharedByRounds(v *types.Var) bool {
	return !p.GoAtLeast(p.Def(v), "go1.22") && (!p.Private(v) || p.Captured(v))
}
