package outside

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// A source finds the text that a brief quotes. It goes by names and not by types:
// a declaration too many costs the reader little.
type source struct {
	variant.Variant
	packages map[string][]declaration // by import path
	shown    []declaration
}

// A declaration is one at the top level of a file.
type declaration struct {
	pkg, file   string
	first, last int
	text        string
	names       []string
	// uses has the first line at which it mentions each name.
	uses     map[string]int
	isImport bool
	isFunc   bool
}

func newSource(v variant.Variant) *source {
	return &source{Variant: v, packages: map[string][]declaration{}}
}

func (d declaration) holds(file string, line int) bool {
	return d.file == file && d.first <= line && line <= d.last
}

func (d declaration) line(number int) string {
	return strings.TrimSpace(strings.Split(d.text, "\n")[number-d.first])
}

func (d declaration) inTest() bool { return strings.HasSuffix(d.file, "_test.go") }

func (s *source) declarationsOf(importPath string) []declaration {
	pkg := s.Project.Package(importPath)
	if _, known := s.packages[importPath]; known || pkg == nil {
		return s.packages[importPath]
	}
	var all []declaration
	for _, name := range pkg.AllGoFiles() {
		all = append(all, s.parse(importPath, filepath.Join(pkg.Dir, name))...)
	}
	s.packages[importPath] = all
	return all
}

func (s *source) parse(importPath, path string) (all []declaration) {
	text, err := s.ReadFile(path)
	if err != nil {
		return nil
	}
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	at := func(pos token.Pos) token.Position { return fset.PositionFor(pos, false) }
	for _, decl := range file.Decls {
		d := declaration{pkg: importPath, file: s.Project.Rel(path), uses: map[string]int{}}
		start := decl.Pos()
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			d.names, d.isFunc = []string{decl.Name.Name}, true
			if decl.Doc != nil {
				start = decl.Doc.Pos()
			}
		case *ast.GenDecl:
			d.names, d.isImport = declaredBy(decl), decl.Tok == token.IMPORT
		}
		d.first, d.last = at(start).Line, at(decl.End()).Line
		d.text = string(text[at(start).Offset:at(decl.End()).Offset])
		ast.Inspect(decl, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && d.uses[id.Name] == 0 {
				d.uses[id.Name] = at(id.Pos()).Line
			}
			return !s.isOfLibrary(n, file)
		})
		all = append(all, d)
	}
	return all
}

// isOfLibrary reports whether a node is like strconv.FormatFloat, whose name a function of the user's may have too.
func (s *source) isOfLibrary(n ast.Node, file *ast.File) bool {
	selector, ok := n.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		importPath := strings.Trim(spec.Path.Value, `"`)
		return s.Project.Package(importPath) == nil && types.ExprString(selector.X) == filepath.Base(importPath)
	})
}

func declaredBy(decl *ast.GenDecl) (names []string) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
}

// testFunction returns the text of a benchmark or a test, or "".
func (s *source) testFunction(importPath, name string) string {
	for _, d := range s.declarationsOf(importPath) {
		if d.inTest() && slices.Contains(d.names, name) {
			s.shown = append(s.shown, d)
			return fmt.Sprintf("// %s:%d\n%s", d.file, d.first, d.text)
		}
	}
	return ""
}

func (s *source) around(at report.Place) (declaration, bool) {
	for _, d := range s.declarationsOf(at.Pkg) {
		if d.holds(at.File, at.Line) {
			return d, true
		}
	}
	return declaration{}, false
}

// show returns the declaration around a place, unless it was returned before.
func (s *source) show(at report.Place) (d declaration, isNew bool) {
	d, found := s.around(at)
	if !found || s.isShown(d) {
		return d, false
	}
	s.shown = append(s.shown, d)
	return d, true
}

func (s *source) isShown(d declaration) bool {
	return slices.ContainsFunc(s.shown, func(shown declaration) bool { return shown.holds(d.file, d.first) })
}

// callers names the first few places, outside tests, that mention the function around a place.
func (s *source) callers(at report.Place) (places []string) {
	const most = 8
	callee, found := s.around(at)
	if !found || !callee.isFunc {
		return nil
	}
	name := callee.names[0]
	for _, pkg := range s.Project.Own {
		canCall := pkg.ImportPath == at.Pkg || token.IsExported(name) && slices.Contains(pkg.Imports, at.Pkg)
		if !canCall {
			continue
		}
		for _, d := range s.declarationsOf(pkg.ImportPath) {
			if line := d.uses[name]; line > 0 && !d.inTest() && !slices.Contains(d.names, name) {
				places = append(places, fmt.Sprintf("`%s` (%s:%d)", strings.Join(d.names[:min(1, len(d.names))], ""), d.file, line))
			}
		}
	}
	return places[:min(len(places), most)]
}

// usedByShown returns the imports of the files that were quoted, and the declarations that the quoted ones mention.
func (s *source) usedByShown() (used []declaration) {
	// The hot functions were shown after the benchmarks, and matter more.
	quoted := slices.SortedStableFunc(slices.Values(s.shown), func(a, b declaration) int { return order.FalseFirst(a.inTest(), b.inTest()) })
	for _, user := range quoted {
		for _, d := range s.declarationsOf(user.pkg) {
			isMentioned := slices.ContainsFunc(d.names, func(name string) bool { return user.uses[name] > 0 })
			isItsImport := d.isImport && d.file == user.file && !d.inTest()
			if d.inTest() && !user.inTest() || s.isShown(d) {
				continue
			}
			if isMentioned || isItsImport {
				s.shown, used = append(s.shown, d), append(used, d)
			}
		}
	}
	return used
}
