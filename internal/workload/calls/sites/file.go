package sites

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/version"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
)

// An insertion replaces the bytes from start up to end. It keeps the number of lines.
type insertion struct {
	start, end int
	text       string
}

// A file is one test file.
type file struct {
	path   string
	source []byte
	sites  []*Site
	// clauseEnd is the offset after the package clause.
	clauseEnd int
	// isOld is set if its language cannot call the generic wrappers. constraints then take out its //go:build line.
	isOld       bool
	constraints []insertion
	// declLines holds the site of each line that render added last.
	declLines map[int]*Site
}

// genericsVersion infers type arguments well enough, and still has one variable for all turns of a loop.
const genericsVersion = "go1.21"

func newFile(pkg *packages.Package, syntax *ast.File, source []byte) *file {
	positions := pkg.Fset.File(syntax.FileStart)
	f := &file{path: positions.Name(), source: source, clauseEnd: positions.Offset(syntax.Name.End())}
	language := pkg.TypesInfo.FileVersions[syntax]
	f.isOld = version.IsValid(language) && version.Compare(version.Lang(language), genericsVersion) < 0
	for _, group := range syntax.Comments {
		for _, c := range group.List {
			if f.isOld && c.Pos() < syntax.Package && constraint.IsGoBuild(c.Text) {
				f.constraints = append(f.constraints, insertion{positions.Offset(c.Pos()), positions.Offset(c.End()), ""})
			}
		}
	}
	return f
}

func (f *file) active() []*Site {
	return slices.DeleteFunc(slices.Clone(f.sites), func(s *Site) bool { return s.Skipped != "" })
}

// sitesAt returns the active sites that have text on a line.
func (f *file) sitesAt(line int) []*Site {
	return slices.DeleteFunc(f.active(), func(s *Site) bool { return s.Line != line && f.declLines[line] != s })
}

// render returns the file with its active sites rewritten; nil if it has none.
func (f *file) render() []byte {
	active := f.active()
	if len(active) == 0 {
		return nil
	}
	imports := map[string]string{Host: tapName}
	edits := slices.Clone(f.constraints)
	for _, s := range active {
		maps.Copy(imports, s.imports)
		edits = append(edits, s.edits...)
	}
	for _, path := range slices.Sorted(maps.Keys(imports)) {
		edits = append(edits, insertion{f.clauseEnd, f.clauseEnd, fmt.Sprintf("; import %s %q", imports[path], path)})
	}
	// Where calls begin at one place, the outer one is the first site, and its text goes first.
	slices.SortStableFunc(edits, func(a, b insertion) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var out []byte
	done := 0
	for _, e := range edits {
		out, done = append(append(out, f.source[done:e.start]...), e.text...), e.end
	}
	out = append(append(out, f.source[done:]...), '\n')

	f.declLines = map[int]*Site{}
	line := bytes.Count(out, []byte("\n"))
	for _, s := range active {
		for _, decl := range s.decls {
			line++
			out, f.declLines[line] = fmt.Appendln(out, decl), s
		}
	}
	if !f.isOld {
		return out
	}
	// The directive has the file's own lines keep their numbers.
	return append([]byte("//go:build "+genericsVersion+"\n\n//line :1:1\n"), bytes.TrimPrefix(out, []byte("\ufeff"))...)
}
