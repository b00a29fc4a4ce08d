package rule

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/patch/edit"
)

// A Draft is a fix being written. Its text needs no indentation. It refuses
// itself if it would lose a comment or touch a file that must be left alone.
type Draft struct {
	p        *Pass
	at       ast.Node
	fix      Fix
	refusal  string
	dropped  []string           // comments in replaced text
	done     map[sharedKey]bool // shared declarations already added
	replaced []analysis.Span
	finished bool
}

// Draft starts a fix of grade Safe. Names are resolved as they are just before at.
func (p *Pass) Draft(at ast.Node, summary string, args ...any) *Draft {
	d := &Draft{p: p, at: at, fix: Fix{Grade: Safe}, done: map[sharedKey]bool{}}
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

// Review lowers the grade, and adds to what a person must check. It is for what no gate
// can tell: other packages and builds, the order of start-up, or inputs of a hostile size.
func (d *Draft) Review(check string, args ...any) {
	d.fix.Grade, d.fix.Provable = Review, false
	d.addCheck(fmt.Sprintf(check, args...))
}

// Prove is Review for a doubt that the gates settle. The difference must be one that shows on
// every run of the code, or for ordinary corner inputs such as nil, empty, negative and NaN.
func (d *Draft) Prove(check string, args ...any) {
	if d.fix.Grade == Safe {
		d.fix.Grade, d.fix.Provable = Review, true
	}
	d.addCheck(fmt.Sprintf(check, args...))
}

func (d *Draft) addCheck(text string) {
	if !strings.Contains(d.fix.Check, text) {
		d.fix.Check = strings.TrimPrefix(d.fix.Check+"; "+text, "; ")
	}
}

// Refuse withdraws the fix. The first reason is kept.
func (d *Draft) Refuse(reason string, args ...any) {
	d.refusal = cmp.Or(d.refusal, fmt.Sprintf(reason, args...))
}

// NeedResult refuses the fix if the call stands as a statement, where a plain value cannot.
func (d *Draft) NeedResult(call ast.Node) {
	switch d.p.Parent(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		d.Refuse("the result is not used")
	}
}

// RuleCode records code as the rule's own, for Fix.RuleCode, and returns it.
func (d *Draft) RuleCode(code string) string {
	d.fix.RuleCode = append(d.fix.RuleCode, code)
	return code
}

// Safe reports whether the fix stands, and needs no review.
func (d *Draft) Safe() bool { return !d.Refused() && d.fix.Grade == Safe }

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
	oneLine := analysis.Is[ast.Stmt](n) && d.p.line(n.Pos()) == d.p.line(end)
	if comment := d.p.trailingComment(end); oneLine && several && comment != "" {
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
	d.DependOn(e)
	for id := range analysis.Inside[*ast.Ident](e) {
		if v := d.p.Var(id); v != nil {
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
	p, pos := d.p, d.p.Labelled(stmt).Pos()
	if above := p.lastComment(pos); above != nil && p.line(above.End()) == p.line(pos)-1 {
		if p.startsLine(above.Pos()) && p.startsLine(pos) {
			pos = above.Pos()
		}
	}
	d.ReplaceRange(pos, pos, text+"\n")
}

// AddBelow puts statements on lines of their own below stmt and the comment that ends its line.
func (d *Draft) AddBelow(stmt ast.Node, text string) {
	d.CheckJumps(stmt)
	pos := d.p.endOfLine(stmt)
	d.ReplaceRange(pos, pos, "\n"+text)
}

// CheckJumps refuses the fix if a goto could pass over, or land below, what is added at stmt.
func (d *Draft) CheckJumps(stmt ast.Node) {
	stmt = d.p.Labelled(stmt)
	block := d.p.Parent(stmt)
	for _, jump := range d.p.Gotos(d.p.Func(stmt)) {
		target := d.p.Parent(d.p.Def(d.p.TypesInfo.Uses[jump.Label]))
		if d.p.Parent(target) == block && target.Pos() >= stmt.Pos() {
			d.Refuse("a goto jumps past the place of the edit")
		}
	}
}

// Delete removes n, and its line if nothing else is on it.
func (d *Draft) Delete(n ast.Node) {
	start, end := n.Pos(), n.End()
	if rest := d.p.restOfLine(end); strings.TrimSpace(rest) == "" && d.p.startsLine(start) {
		end += token.Pos(len(rest))
	}
	d.ReplaceRange(start, end, "")
}

// Retire removes a function that nothing will use, with its comments.
func (d *Draft) Retire(decl *ast.FuncDecl) {
	start, dropped := withDoc(decl), d.dropped
	if d.p.offLimits(start) == "" {
		d.ReplaceRange(start, decl.End(), "")
	}
	d.dropped = dropped
}

// ReplaceRange puts text in the place of the source between two positions.
func (d *Draft) ReplaceRange(start, end token.Pos, text string) {
	if reason := d.p.offLimits(start); reason != "" {
		d.refusal = reason // no other reason matters
		return
	}
	d.dropped = append(d.dropped, d.p.Comments(start, end)...)
	d.replaced = append(d.replaced, analysis.Span{From: start, To: end})
	file := d.p.Fset.File(start)
	d.fix.Change.Edits = append(d.fix.Change.Edits, edit.Edit{File: file.Name(), Start: file.Offset(start), End: file.Offset(end), Text: text})
}

// finish makes the checks that every fix needs. site is what its match underlines.
func (d *Draft) finish(site ast.Node) {
	if d.Refused() || d.finished { // several matches may share one draft
		return
	}
	d.finished = true
	edits := inOrder(d.fix.Change.Edits)
	if len(edits) == 0 {
		d.Refuse("no edit is certain here")
	}
	var written strings.Builder
	for i, e := range edits {
		written.WriteString(e.Text + "\n")
		if i > 0 && edit.Conflicts(edit.Change{Edits: edits[i-1 : i]}, edit.Change{Edits: edits[i : i+1]}) {
			d.Refuse("the parts of the edit would overlap")
		}
	}
	for _, comment := range d.dropped {
		if !strings.Contains(written.String(), comment) {
			d.Refuse("the edit would lose a comment")
		}
	}
	d.checkImports(written.String())
	d.DependOn(site)
	for _, span := range d.replaced {
		d.DependOn(span)
	}
}
