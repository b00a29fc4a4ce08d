package rule

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"

	goanalysis "golang.org/x/tools/go/analysis"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/patch/edit"
)

// Reporters returns an analyzer for each rule that can be found in source, which
// reports its matches to a vet driver.
//
// A driver merges all the fixes as text, and go vet -fix writes nothing if two of
// them collide. So one pass runs all the rules, and chooses fixes that go together.
func Reporters(rules []*Rule) (reporters []*goanalysis.Analyzer) {
	chooser := &goanalysis.Analyzer{
		Name:       "pitstopfixes",
		Doc:        "choose safe fixes that can be applied together",
		Requires:   []*goanalysis.Analyzer{analysis.Analyzer},
		ResultType: reflect.TypeFor[[]goanalysis.Diagnostic](),
		Run: func(pass *goanalysis.Pass) (any, error) {
			return diagnose(pass.ResultOf[analysis.Analyzer].(func() *analysis.Package)(), rules)
		},
	}
	for _, r := range rules {
		if r.Find == nil {
			continue
		}
		reporters = append(reporters, &goanalysis.Analyzer{
			Name:     strings.ReplaceAll(r.ID, "-", ""),
			Doc:      r.Title + "\n\n" + r.Why + "\n\n" + r.Remedy,
			Requires: []*goanalysis.Analyzer{chooser},
			Run: func(pass *goanalysis.Pass) (any, error) {
				for _, d := range pass.ResultOf[chooser].([]goanalysis.Diagnostic) {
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

func diagnose(pkg *analysis.Package, rules []*Rule) ([]goanalysis.Diagnostic, error) {
	matches, err := newRun(nil).on(pkg, rules)
	if err != nil {
		return nil, err
	}
	matches = slices.DeleteFunc(matches, func(m Match) bool { return !m.StandsAlone() })
	slices.SortStableFunc(matches, byPosition)
	c := choice{Package: pkg, files: map[string]*ast.File{}, taken: map[token.Pos]edit.Edit{}, imports: map[string][]edit.Import{}}
	for _, file := range pkg.Files {
		c.files[pkg.Fset.File(file.FileStart).Name()] = file
	}
	chosen := make([]*Fix, len(matches))
	for i, m := range matches {
		// The other alternatives pay only for some inputs, and nothing here is measured.
		if first := &m.Fixes[0]; first.Grade == Safe && c.add(first.Change) {
			chosen[i] = first
		}
	}
	headers := map[string]edit.Edit{}
	for name := range c.imports {
		if headers[name], err = c.header(name); err != nil {
			return nil, err
		}
	}
	diagnostics := make([]goanalysis.Diagnostic, len(matches))
	for i, m := range matches {
		diagnostics[i] = goanalysis.Diagnostic{Pos: m.pos, End: m.end, Category: m.Rule.ID, Message: m.Title + " [" + m.Rule.ID + "]"}
		if fix := chosen[i]; fix != nil {
			edits := slices.Clone(fix.Change.Edits)
			for _, imp := range fix.Change.Imports {
				if !slices.Contains(edits, headers[imp.File]) {
					edits = append(edits, headers[imp.File])
				}
			}
			diagnostics[i].SuggestedFixes = []goanalysis.SuggestedFix{{Message: fix.Summary, TextEdits: c.textEdits(edits)}}
		}
	}
	return diagnostics, nil
}

// A choice is a set of fixes that go together.
type choice struct {
	*analysis.Package
	files   map[string]*ast.File
	taken   map[token.Pos]edit.Edit // by each position that an edit covers or touches
	imports map[string][]edit.Import
}

// add takes a change unless one of its edits touches another's. Edits that are the same are made once.
func (c choice) add(change edit.Change) bool {
	covered := map[token.Pos]edit.Edit{}
	for _, e := range joined(change.Edits) {
		for offset := e.Start; offset <= e.End; offset++ {
			pos := c.files[e.File].FileStart + token.Pos(offset)
			if other, taken := c.taken[pos]; taken && other != e {
				return false
			}
			covered[pos] = e
		}
	}
	maps.Copy(c.taken, covered)
	for _, imp := range change.Imports {
		if !slices.Contains(c.imports[imp.File], imp) {
			c.imports[imp.File] = append(c.imports[imp.File], imp)
		}
	}
	return true
}

// header returns the one edit that gives a file the imports of all its fixes, since
// several edits there would not merge. The driver removes those that end up unused.
func (c choice) header(name string) (edit.Edit, error) {
	src, err := c.ReadFile(name)
	if err != nil {
		return edit.Edit{}, err
	}
	old, uses := upToImports(src), "\n"
	for _, imp := range c.imports[name] {
		uses += "var _ = " + importName(imp) + ".X\n"
	}
	change := edit.Change{Edits: []edit.Edit{{File: name, Start: len(old), End: len(old), Text: uses}}, Imports: c.imports[name]}
	edited, err := edit.Apply(func(string) ([]byte, error) { return []byte(old + "\n"), nil }, change)
	return edit.Edit{File: name, End: len(old), Text: upToImports(edited[name])}, err
}

// upToImports returns a file up to the end of the line of its last import.
func upToImports(src []byte) string {
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly|parser.SkipObjectResolution)
	end := max(int(file.End()-file.FileStart), 0)
	return string(src[:end+max(bytes.IndexAny(src[end:], "\r\n"), 0)])
}

// textEdits leaves the formatting to the driver.
func (c choice) textEdits(edits []edit.Edit) (converted []goanalysis.TextEdit) {
	for _, e := range joined(edits) {
		start := c.files[e.File].FileStart
		converted = append(converted, goanalysis.TextEdit{Pos: start + token.Pos(e.Start), End: start + token.Pos(e.End), NewText: []byte(e.Text)})
	}
	return converted
}

// joined returns the edits in order, with those that touch made into one.
func joined(edits []edit.Edit) (all []edit.Edit) {
	for _, e := range inOrder(edits) {
		last := len(all) - 1
		if last >= 0 && all[last].File == e.File && all[last].End == e.Start {
			all[last].End, all[last].Text = e.End, all[last].Text+e.Text
		} else {
			all = append(all, e)
		}
	}
	return all
}

func inOrder(edits []edit.Edit) []edit.Edit {
	return slices.SortedStableFunc(slices.Values(edits), func(a, b edit.Edit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Start-b.Start, a.End-b.End)
	})
}
