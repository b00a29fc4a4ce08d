package sites

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// Host is the package that takes in the code of package tap. Before Go 1.26 an
// overlay cannot add a package to the standard library, and this one has only two names.
const Host = "image/color/palette"

// The names of the files that are added to the user's packages.
const (
	ownFile       = "pitstop_own_test.go"
	variablesFile = "pitstop_variables.go"
)

// hosted returns the files of package tap, as additions to Host.
var hosted = sync.OnceValue(func() []variant.Patch {
	var patches []variant.Patch
	add := func(name, source string) {
		source = strings.Replace("\n"+source, "\npackage tap\n", "\npackage "+path.Base(Host)+"\n", 1)
		patches = append(patches, variant.Patch{File: Host + "/pitstop_" + name, New: source[1:]})
	}
	add("shapes.go", allShapes())
	names, _ := fs.Glob(tap.Source, "*.go")
	for _, name := range names {
		if name != "source.go" && !strings.HasSuffix(name, "_test.go") {
			source, _ := tap.Source.ReadFile(name)
			add(name, strings.ReplaceAll(string(source), "\r\n", "\n"))
		}
	}
	return patches
})

var (
	//go:embed hooks/testing.go.txt
	testingSource string
	//go:embed hooks/testdeps.go.txt
	testdepsSource string
)

// hooks has package testing tell tap which test runs. Package testdeps, which every test binary has, joins the two.
var hooks = []variant.Patch{
	{File: "testing/pitstop_calls.go", New: testingSource},
	{File: "testing/internal/testdeps/pitstop_calls.go", New: testdepsSource},
	variant.After("testing/testing.go", "func tRunner(t *T, fn func(t *T)) {", " fn = pitstopTest(fn);"),
	variant.After("testing/testing.go", "deadline := m.startAlarm()", "; pitstopEnd := m.pitstopTests()"),
	variant.After("testing/testing.go", "exampleRan, exampleOk := runExamples(m.deps.MatchString, m.examples)",
		"; if pitstopEnd() { testOk, fuzzTargetsOk, exampleOk = true, true, true }"),
	variant.After("testing/run_example.go", "func runExample(eg InternalExample) (ok bool) {", " defer pitstopExample(eg.Name)();"),
	variant.After("testing/benchmark.go", "func (b *B) runN(n int) {", " pitstopEnter(b.name);"),
}

// Overlay returns v with the rewritten tests, and all that they need.
func (t *Tests) Overlay(v variant.Variant) (variant.Variant, error) {
	files := map[string][]byte{}
	for _, f := range t.files {
		if source := f.render(); source != nil {
			files[f.path] = source
		}
	}
	var paths []string
	for _, pkg := range t.linked(v) {
		paths = append(paths, pkg.ImportPath)
		if source := variablesOf(v, pkg); source != nil && !t.noVariables {
			files[filepath.Join(pkg.Dir, variablesFile)] = source
		}
	}
	files[filepath.Join(t.pkg.Dir, ownFile)] = fmt.Appendf(nil, "package %s\n\nimport %s %q\n\nfunc init() { %[2]s.Own(%#[4]v, %#[5]v) }\n",
		t.pkg.Name, tapName, Host, paths, t.types)
	return v.With(files).WithPatches(hosted(), hooks)
}

// linked returns the user's packages in the test binary, the one under test first.
func (t *Tests) linked(v variant.Variant) []*gotool.Package {
	found := map[string]bool{}
	for _, path := range slices.Concat(t.pkg.Deps, t.pkg.TestImports, t.pkg.XTestImports) {
		found[path] = true
		if pkg := v.Project.Package(path); pkg != nil {
			for _, dep := range pkg.Deps {
				found[dep] = true
			}
		}
	}
	pkgs := []*gotool.Package{t.pkg}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		pkg := v.Project.Package(path)
		if pkg != nil && path != t.pkg.ImportPath && !isForTests(pkg) {
			pkgs = append(pkgs, pkg)
		}
	}
	return pkgs
}

// variablesOf returns a file that tells tap of a package's variables; nil if it has none.
func variablesOf(v variant.Variant, pkg *gotool.Package) []byte {
	var addresses []string
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		source, err := v.ReadFile(filepath.Join(pkg.Dir, name))
		if err != nil {
			continue // the variant deletes it
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			continue // the compiler will say so
		}
		for _, decl := range syntax.Decls {
			gen, ok := decl.(*ast.GenDecl)
			if !ok || gen.Tok != token.VAR {
				continue
			}
			for _, spec := range gen.Specs {
				for _, id := range spec.(*ast.ValueSpec).Names {
					if id.Name != "_" {
						addresses = append(addresses, "&"+id.Name)
					}
				}
			}
		}
	}
	if len(addresses) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "package %s\n\nimport %s %q\n\nfunc init() { %[2]s.Variables(%[4]s) }\n", pkg.Name, tapName, Host, strings.Join(addresses, ", "))
}
