package rule

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

// A Draft is a fix being written. Its text needs no indentation. It refuses
// itself if it would lose a comment or touch a file that must be left alone.
type Draft struct {
	p       *Pass
	at      ast.Node
	fix     Fix
	refusal string
	dropped []string    // comments in replaced text
	done    []sharedKey // shared declarations already added
}

// Draft starts a fix of grade Safe. Names are resolved as they are just before at.
func (p *Pass) Draft(at ast.Node, summary string, args ...any) *Draft {
	d := &Draft{p: p, at: at, fix: Fix{Grade: Safe}}
	d.Summarize(summary, args...)
	return d
}

// Move resolves names at another node from now on, and returns the former one.
func (d *Draft) Move(at ast.Node) (former ast.Node) {
	former, d.at = d.at, at
	return former
}

// Summarize replaces the summary.
func (d *Draft) Summarize(summary string, args ...any) { d.fix.Summary = fmt.Sprintf(summary, args...) }

// Review lowers the grade, and adds to what a person must check.
func (d *Draft) Review(check string, args ...any) {
	d.fix.Grade = Review
	if text := fmt.Sprintf(check, args...); !strings.Contains(d.fix.Check, text) {
		d.fix.Check = strings.TrimPrefix(d.fix.Check+"; "+text, "; ")
	}
}

// Refuse withdraws the fix. The first reason is kept.
func (d *Draft) Refuse(reason string, args ...any) {
	d.refusal = cmp.Or(d.refusal, fmt.Sprintf(reason, args...))
}

// NeedResult refuses the fix if the call stands as a statement, where a plain value cannot.
func (d *Draft) NeedResult(call ast.Node) {
	switch d.p.Flow.Parent(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		d.Refuse("the result is not used")
	}
}

// Stock records code as the rule's own, for Fix.Stock, and returns it.
func (d *Draft) Stock(code string) string {
	d.fix.Stock = append(d.fix.Stock, code)
	return code
}

// Refused reports whether the fix has been withdrawn.
func (d *Draft) Refused() bool { return d.refusal != "" }

// NeedGo refuses the fix if the file is older than a version such as "go1.21".
func (d *Draft) NeedGo(want string) {
	if !d.p.GoAtLeast(d.at, want) {
		d.Refuse("the edit needs Go %s, and the module's go line is older", strings.TrimPrefix(want, "go"))
	}
}

// Replace puts text in the place of n. Where one line becomes several, the
// comment that ended it stays on the first.
func (d *Draft) Replace(n ast.Node, text string) {
	end := n.End()
	first, others, several := strings.Cut(text, "\n")
	if comment := d.trailingComment(end); several && comment != "" && Is[ast.Stmt](n) && d.line(n.Pos()) == d.line(end) {
		text, end = first+comment+"\n"+others, end+token.Pos(len(comment))
	}
	d.ReplaceRange(n.Pos(), end, text)
}

// ReplaceOnce is Replace for a node that several parts of one fix may want replaced.
func (d *Draft) ReplaceOnce(n ast.Node, text string) {
	d.once(sharedKey{text, n}, func() { d.Replace(n, text) })
}

// Rely makes the fix conflict with any other that rewrites a variable in e,
// whose text it repeats elsewhere.
func (d *Draft) Rely(e ast.Expr) {
	for id := range Inside[*ast.Ident](e) {
		if v := d.p.Flow.Var(id); v != nil {
			d.once(sharedKey{in: id}, func() { d.Replace(id, id.Name) })
		}
	}
}

// InsertBefore puts text just before n. A statement must end in a newline.
func (d *Draft) InsertBefore(n ast.Node, text string) { d.ReplaceRange(n.Pos(), n.Pos(), text) }

// InsertAfter puts text just after n.
func (d *Draft) InsertAfter(n ast.Node, text string) { d.ReplaceRange(n.End(), n.End(), text) }

// AddAbove puts statements on lines of their own above stmt, its labels and its comment.
func (d *Draft) AddAbove(stmt ast.Node, text string) {
	d.CheckJumps(stmt)
	pos := d.p.Labelled(stmt).Pos()
	for _, group := range d.p.File(pos).Comments {
		if group.End() < pos && d.line(group.End()) == d.line(pos)-1 && d.startsLine(group.Pos()) && d.startsLine(pos) {
			pos = group.Pos()
			break
		}
	}
	d.ReplaceRange(pos, pos, text+"\n")
}

// AddBelow puts statements on lines of their own below stmt and the comment that ends its line.
func (d *Draft) AddBelow(stmt ast.Node, text string) {
	d.CheckJumps(stmt)
	pos := stmt.End() + token.Pos(len(d.trailingComment(stmt.End())))
	d.ReplaceRange(pos, pos, "\n"+text)
}

// CheckJumps refuses the fix if a goto could pass over, or land below, what is added at stmt.
func (d *Draft) CheckJumps(stmt ast.Node) {
	stmt = d.p.Labelled(stmt)
	block := d.p.Flow.Parent(stmt)
	for jump := range Inside[*ast.BranchStmt](d.p.Flow.Func(stmt)) {
		if jump.Tok != token.GOTO {
			continue
		}
		if target := d.p.Flow.Parent(d.p.Flow.Def(d.p.TypesInfo.Uses[jump.Label])); d.p.Flow.Parent(target) == block && target.Pos() >= stmt.Pos() {
			d.Refuse("a goto jumps past the place of the edit")
		}
	}
}

// Delete removes n, and its line if nothing else is on it.
func (d *Draft) Delete(n ast.Node) {
	start, end := n.Pos(), n.End()
	if rest := d.restOfLine(end); strings.TrimSpace(rest) == "" && d.startsLine(start) {
		end += token.Pos(len(rest))
	}
	d.ReplaceRange(start, end, "")
}

// Retire removes a function that nothing will use, with its comments.
func (d *Draft) Retire(decl *ast.FuncDecl) {
	start, dropped := decl.Pos(), d.dropped
	if decl.Doc != nil {
		start = decl.Doc.Pos()
	}
	if d.p.offLimits(start) == "" {
		d.ReplaceRange(start, decl.End(), "")
	}
	d.dropped = dropped
}

// Declare adds package-level declarations above decl and its doc comment.
func (d *Draft) Declare(decl ast.Decl, text string) {
	pos := decl.Pos()
	if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc != nil {
		pos = fn.Doc.Pos()
	} else if gen, ok := decl.(*ast.GenDecl); ok && gen.Doc != nil {
		pos = gen.Doc.Pos()
	}
	d.ReplaceRange(pos, pos, "\n"+strings.TrimSpace(text)+"\n\n")
}

// ReplaceRange puts text in the place of the source between two positions.
func (d *Draft) ReplaceRange(start, end token.Pos, text string) {
	if reason := d.p.offLimits(start); reason != "" {
		d.refusal = reason // no other reason matters
		return
	}
	d.dropped = append(d.dropped, d.p.Comments(start, end)...)
	file := d.p.Fset.File(start)
	d.fix.Change.Edits = append(d.fix.Change.Edits, edit.Edit{File: file.Name(), Start: file.Offset(start), End: file.Offset(end), Text: text})
}

func (d *Draft) finish() {
	edits := d.fix.Change.Edits
	if len(edits) == 0 {
		d.Refuse("no edit is certain here")
	}
	for _, comment := range d.dropped {
		if !slices.ContainsFunc(edits, func(e edit.Edit) bool { return strings.Contains(e.Text, comment) }) {
			d.Refuse("the edit would lose a comment")
		}
	}
	for i := range edits {
		if edit.Conflicts(edit.Change{Edits: edits[:i]}, edit.Change{Edits: edits[i : i+1]}) {
			d.Refuse("the parts of the edit would overlap")
		}
	}
}

func (d *Draft) line(pos token.Pos) int { return d.p.Fset.PositionFor(pos, false).Line }

func (d *Draft) startsLine(pos token.Pos) bool {
	return strings.TrimSpace(d.p.TextRange(d.p.Fset.File(pos).LineStart(d.line(pos)), pos)) == ""
}

// trailingComment returns the rest of pos's line if that is a // comment, and otherwise "".
func (d *Draft) trailingComment(pos token.Pos) string {
	if rest := d.restOfLine(pos); strings.HasPrefix(strings.TrimSpace(rest), "//") {
		return strings.TrimRight(rest, "\r\n")
	}
	return ""
}

// restOfLine includes the line's end.
func (d *Draft) restOfLine(pos token.Pos) string {
	file, end := d.p.Fset.File(pos), d.p.File(pos).FileEnd
	if line := d.line(pos); line < file.LineCount() {
		end = file.LineStart(line + 1)
	}
	return d.p.TextRange(pos, end)
}

// HasComment reports whether there is a comment within n.
func (p *Pass) HasComment(n ast.Node) bool { return len(p.Comments(n.Pos(), n.End())) > 0 }

// Comments returns the comments between two positions.
func (p *Pass) Comments(start, end token.Pos) (texts []string) {
	for _, group := range p.File(start).Comments {
		for _, c := range group.List {
			if start <= c.Pos() && c.Pos() < end {
				texts = append(texts, c.Text)
			}
		}
	}
	return texts
}
