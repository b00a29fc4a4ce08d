package prove

import (
	"bytes"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

// testFiles returns the source of a package's test files as this side has them, by name.
func (s *side) testFiles(importPath string) map[string][]byte {
	files := map[string][]byte{}
	if pkg := s.Project.Package(importPath); pkg != nil {
		for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
			files[name], _ = s.ReadFile(filepath.Join(pkg.Dir, name)) // the build reports what cannot be read
		}
	}
	return files
}

// testsEdited reports whether a package's test files or test data differ between the sides.
func (c *change) testsEdited(pkg *gotool.Package) bool {
	return c.testDataEdited(pkg) || !maps.EqualFunc(c.old.testFiles(pkg.ImportPath), c.new.testFiles(pkg.ImportPath), bytes.Equal)
}

func (c *change) testDataEdited(pkg *gotool.Package) bool {
	return slices.ContainsFunc(c.files, func(file string) bool { return isTestData(file) && c.owner(file) == pkg })
}

func isTestData(file string) bool { return strings.Contains("/"+file, "/testdata/") }

var testName = regexp.MustCompile(`^(Test|Fuzz)($|\P{Ll})`)

// declaredTests lists the tests, fuzz targets and examples that go test would find on the new side.
func (c *change) declaredTests(pkg *gotool.Package) []string {
	var names []string
	for name, src := range c.new.testFiles(pkg.ImportPath) {
		// A file with a syntax error still gives the functions that can be read.
		file, _ := parser.ParseFile(token.NewFileSet(), name, src, parser.ParseComments)
		if file == nil {
			continue
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Recv != nil {
				continue
			}
			if fn.Name.Name != "TestMain" && testName.MatchString(fn.Name.Name) {
				names = append(names, fn.Name.Name)
			}
		}
		for _, example := range doc.Examples(file) {
			if example.Output != "" || example.EmptyOutput {
				names = append(names, "Example"+example.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// wantedTests is declaredTests less those that -run and -skip leave out.
func (c *change) wantedTests(pkg *gotool.Package) []string {
	return slices.DeleteFunc(c.declaredTests(pkg), c.flags.Excludes)
}
