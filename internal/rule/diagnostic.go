package rule

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

// Reporters returns an analyzer for each rule that has one, which reports its
// matches to a vet driver.
//
// A driver merges all the fixes as text, and go vet -fix writes nothing if two of
// them collide. So one pass chooses fixes that go together, for all the rules.
func Reporters(rules []*Rule) (reporters []*analysis.Analyzer) {
	chooser := &analysis.Analyzer{
		Name:       "pitstopfixes",
		Doc:        "choose safe fixes that can be applied together",
		Requires:   []*analysis.Analyzer{sourceAnalyzer},
		ResultType: reflect.TypeFor[[]analysis.Diagnostic](),
		Run:        chooseFixes,
	}
	for _, r := range rules {
		if r.Analyzer == nil {
			continue
		}
		chooser.Requires = append(chooser.Requires, r.Analyzer)
		reporters = append(reporters, &analysis.Analyzer{
			Name: r.Analyzer.Name, Doc: r.Analyzer.Doc, Requires: []*analysis.Analyzer{chooser},
			Run: func(pass *analysis.Pass) (any, error) {
				for _, d := range pass.ResultOf[chooser].([]analysis.Diagnostic) {
					if d.Category == r.ID {
						pass.Report(d)
					}
				}
				return nil, nil
			},
		})
	}
	return reporters
}

func chooseFixes(pass *analysis.Pass) (any, error) {
	var matches []Match
	for _, a := range pass.Analyzer.Requires {
		found, _ := pass.ResultOf[a].([]Match)
		matches = append(matches, found...)
	}
	matches = slices.DeleteFunc(matches, func(m Match) bool { return !m.StandsAlone() })
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.pos, b.pos)) })

	chosen := choice{Pass: &Pass{Pass: pass, src: pass.ResultOf[sourceAnalyzer].(*source)}}
	var diagnostics []analysis.Diagnostic
	for _, m := range matches {
		d := analysis.Diagnostic{Pos: m.pos, End: m.end, Category: m.Rule.ID, Message: m.Title + " [" + m.Rule.ID + "]"}
		if i := slices.IndexFunc(m.Fixes, func(fix Fix) bool { return fix.Grade == Safe }); i >= 0 {
			edits, err := chosen.textEdits(m.Fixes[i].Change)
			if err != nil {
				return nil, err
			}
			if chosen.add(m.Fixes[i].Change, edits) {
				d.SuggestedFixes = []analysis.SuggestedFix{{Message: m.Fixes[i].Summary, TextEdits: edits}}
			}
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics, chosen.err
}

// A choice is a set of fixes that go together.
type choice struct {
	*Pass
	changes []edit.Change
	edits   []analysis.TextEdit
}

// add takes a fix unless it collides with an earlier one.
func (c *choice) add(change edit.Change, edits []analysis.TextEdit) bool {
	if slices.ContainsFunc(c.changes, func(other edit.Change) bool { return edit.Conflicts(other, change) }) {
		return false
	}
	for _, e := range edits {
		if slices.ContainsFunc(c.edits, func(other analysis.TextEdit) bool { return c.collide(e, other) }) {
			return false
		}
	}
	c.changes, c.edits = append(c.changes, change), append(c.edits, edits...)
	return true
}

var importPath = regexp.MustCompile(`"[^"]+"`)

// collide reports whether merging two edits could go wrong. Only among the imports may they touch.
func (c *choice) collide(a, b analysis.TextEdit) bool {
	if a.End < b.Pos || b.End < a.Pos || reflect.DeepEqual(a, b) {
		return false
	}
	inImports := slices.ContainsFunc(c.File(a.Pos).Decls, func(decl ast.Decl) bool {
		group, ok := decl.(*ast.GenDecl)
		return ok && group.Tok == token.IMPORT && group.Lparen < min(a.Pos, b.Pos) && max(a.End, b.End) <= group.Rparen
	})
	repeats := slices.ContainsFunc(importPath.FindAllString(string(a.NewText), -1), func(path string) bool {
		return slices.Contains(importPath.FindAllString(string(b.NewText), -1), path)
	})
	return !inImports || repeats || a.Pos < b.End && b.Pos < a.End
}

// textEdits returns c with its imports. The rest is left for the driver to
// format: a diff of formatted text may pair lines in a way that does not merge.
func (p *Pass) textEdits(c edit.Change) ([]analysis.TextEdit, error) {
	edited, err := edit.Apply(p.src.read, c)
	if err != nil {
		return nil, err
	}
	var edits []analysis.TextEdit
	for _, f := range p.Files {
		name := p.Fset.File(f.FileStart).Name()
		if edited[name] == nil {
			continue
		}
		parts := slices.DeleteFunc(slices.Clone(c.Edits), func(e edit.Edit) bool { return e.File != name })
		for _, e := range udiff.Lines(header(p.TextRange(f.FileStart, f.FileEnd)), header(string(edited[name]))) {
			parts = append(parts, edit.Edit{Start: e.Start, End: e.End, Text: e.New})
		}
		slices.SortStableFunc(parts, func(a, b edit.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		for _, e := range parts {
			start, end := f.FileStart+token.Pos(e.Start), f.FileStart+token.Pos(e.End)
			if last := len(edits) - 1; last >= 0 && edits[last].End == start {
				edits[last].End, edits[last].NewText = end, append(edits[last].NewText, e.Text...)
			} else {
				edits = append(edits, analysis.TextEdit{Pos: start, End: end, NewText: []byte(e.Text)})
			}
		}
	}
	return edits, nil
}

// header returns the lines of a valid file up to the last of its imports.
func header(src string) string {
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly|parser.SkipObjectResolution)
	end := int(file.End() - file.FileStart)
	return src[:end+strings.IndexByte(src[end:], '\n')+1]
}
