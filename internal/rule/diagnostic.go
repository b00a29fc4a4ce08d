package rule

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"

	"github.com/pitstop/pitstop/internal/edit"
)

// diagnose reports m to a vet driver.
func (p *Pass) diagnose(n ast.Node, m Match) {
	if !m.StandsAlone() {
		return
	}
	d := analysis.Diagnostic{Pos: n.Pos(), End: n.End(), Category: m.Rule.ID, Message: m.Title + " [" + m.Rule.ID + "]"}
	for _, fix := range m.Fixes {
		repeated := slices.ContainsFunc(d.SuggestedFixes, func(s analysis.SuggestedFix) bool { return s.Message == fix.Summary })
		if fix.Grade != Safe || repeated {
			continue
		}
		edits, err := p.textEdits(fix.Change)
		if err != nil {
			p.err = err
			return
		}
		d.SuggestedFixes = append(d.SuggestedFixes, analysis.SuggestedFix{Message: fix.Summary, TextEdits: edits})
	}
	p.Report(d)
}

// textEdits returns c as whole lines, with its imports and formatting.
func (p *Pass) textEdits(c edit.Change) ([]analysis.TextEdit, error) {
	edited, err := edit.Apply(p.src.read, c)
	if err != nil {
		return nil, err
	}
	var edits []analysis.TextEdit
	for _, f := range p.Files {
		file := p.Fset.File(f.FileStart)
		text, ok := edited[file.Name()]
		if !ok {
			continue
		}
		for _, e := range udiff.Lines(p.TextRange(f.FileStart, f.FileEnd), string(text)) {
			edits = append(edits, analysis.TextEdit{Pos: f.FileStart + token.Pos(e.Start), End: f.FileStart + token.Pos(e.End), NewText: []byte(e.New)})
		}
	}
	return edits, nil
}
