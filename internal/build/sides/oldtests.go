package sides

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/testsrc"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// mostRounds bounds how often the compiler is asked about one set of tests. Three or four are usual.
const mostRounds = 12

// EditedTests is what a change does to the tests, the benchmarks and their data.
type EditedTests struct {
	// Own is the new side as the change has it, with its own tests.
	Own variant.Variant
	// Files lists what differs of them, as in Pair.Files, which does not have these.
	Files []string
	// Added, if not nil, is the two sides with the tests and benchmarks that the change adds, as far as both compile them.
	Added *[2]variant.Variant
	// Adapted names the old declarations that took lines from the change in order to compile, and Gone those that had to go.
	Adapted, Gone []string
}

// A Doubt is a reason to think that the two sides do not face the same tests or benchmarks.
type Doubt struct {
	// Pkg is the import path of the package whose benchmarks it may bear on; "" for all.
	Pkg string
	// Benchmark is the one function that it bears on, if it is only one.
	Benchmark string
	// OnlyTests is set if it bears on no benchmark.
	OnlyTests bool
	Text      string // a clause
}

// restoreTests gives the new side the old side's tests, benchmarks and test data.
func (m *maker) restoreTests(ctx context.Context) error {
	own := m.Variants[New]
	files := map[string][]byte{}
	var names []string
	for _, name := range m.Files {
		if !m.belongsToTests(name) {
			continue
		}
		data, err := m.Variants[Old].ReadFile(m.Variants[Old].Project.Abs(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			m.Doubts = append(m.Doubts, Doubt{Text: name + " differs, and is not a file that can be read on the old side"})
			continue
		}
		files[own.Project.Abs(name)], names = data, append(names, name)
	}
	if len(names) == 0 {
		return nil
	}
	// A patch in an overlay may have changed what the tests import.
	listed, err := own.Relisted(ctx)
	if err != nil {
		return err
	}
	m.Tests = &EditedTests{Own: listed, Files: names}
	m.Files = slices.DeleteFunc(m.Files, func(name string) bool { return slices.Contains(names, name) })
	restored, err := m.adapt(ctx, own.With(files))
	if err != nil {
		return err
	}
	if m.Variants[New], err = restored.Relisted(ctx); err != nil {
		return err
	}
	m.warn("The change edits tests, benchmarks or their data, so both sides run the old ones: %s.", report.Some(names))
	if len(m.Tests.Adapted) > 0 {
		m.warn("These do not compile against the new code as they were, so the new side has the change's version of the lines at fault: %s.", report.Some(m.Tests.Adapted))
	}
	return m.addTests(ctx)
}

// editedPackages returns the new side's packages that have a Go file among those of the tests that differ.
func (m *maker) editedPackages() []*gotool.Package {
	p := m.Tests.Own.Project
	var pkgs []*gotool.Package
	for _, name := range m.Tests.Files {
		pkg := p.PackageOf(p.Abs(name))
		if isGo(name) && pkg != nil && !slices.Contains(pkgs, pkg) {
			pkgs = append(pkgs, pkg)
		}
	}
	return pkgs
}

// read returns some files of a package. The build reports one that cannot be read.
func read(v variant.Variant, pkg *gotool.Package, names ...[]string) testsrc.Files {
	files := testsrc.Files{}
	for _, name := range slices.Concat(names...) {
		if data, err := v.ReadFile(filepath.Join(pkg.Dir, name)); err == nil {
			files[name] = data
		}
	}
	return files
}

// testSource returns a package's test files as v has them, and all its Go files if it is a helper.
func (m *maker) testSource(v variant.Variant, importPath string) testsrc.Files {
	pkg := v.Project.Package(importPath)
	if m.isHelper(importPath) {
		return read(v, pkg, pkg.AllGoFiles())
	}
	return read(v, pkg, pkg.TestGoFiles, pkg.XTestGoFiles)
}

// within returns a package's files by their absolute paths.
func within(pkg *gotool.Package, files testsrc.Files) map[string][]byte {
	paths := map[string][]byte{}
	for name, data := range files {
		paths[filepath.Join(pkg.Dir, name)] = data
	}
	return paths
}

// adapt returns the new code with the old tests, mended where they do not compile against it.
func (m *maker) adapt(ctx context.Context, restored variant.Variant) (variant.Variant, error) {
	if len(m.Files) == 0 {
		return restored, nil // the code is the same
	}
	pkgs := m.editedPackages()
	// Helpers come first, since the tests that import one are not compiled until it is.
	slices.SortStableFunc(pkgs, func(a, b *gotool.Package) int {
		return order.FalseFirst(!m.isHelper(a.ImportPath), !m.isHelper(b.ImportPath))
	})
	output, err := compileTests(ctx, restored, pkgs...)
	if err != nil || output == "" {
		return restored, err
	}
	for _, pkg := range pkgs {
		if restored, err = m.adaptPackage(ctx, restored, pkg); err != nil {
			return restored, err
		}
	}
	return restored, nil
}

func (m *maker) adaptPackage(ctx context.Context, restored variant.Variant, pkg *gotool.Package) (variant.Variant, error) {
	oldTests, ownTests := m.testSource(m.Variants[Old], pkg.ImportPath), m.testSource(m.Tests.Own, pkg.ImportPath)
	adapter, syntaxErr := testsrc.NewAdapter(oldTests, ownTests)
	for round := 0; syntaxErr == nil && round < mostRounds; round++ {
		v := restored.With(within(pkg, adapter.Files()))
		output, err := compileTests(ctx, v, pkg)
		if err != nil {
			return v, err
		}
		if output == "" {
			m.noteAdaptations(pkg, adapter.Adaptations(read(v, pkg, pkg.GoFiles, pkg.CgoFiles)))
			return v, nil
		}
		if !adapter.Mend(testsrc.Complaints(output)) {
			break
		}
	}
	// If the change's own tests do not compile either, the build says so.
	files := testsrc.Files{}
	for name := range oldTests {
		files[name] = nil
	}
	maps.Copy(files, ownTests)
	m.Doubts = append(m.Doubts, Doubt{Pkg: m.bearsOn(pkg), Text: "the old tests of " + pkg.ImportPath + " could not be made to compile against the new code, so each side runs its own"})
	return restored.With(within(pkg, files)), nil
}

// bearsOn returns a Doubt's Pkg for a package's test files.
func (m *maker) bearsOn(pkg *gotool.Package) string {
	if m.isHelper(pkg.ImportPath) {
		return ""
	}
	return pkg.ImportPath
}

func (m *maker) noteAdaptations(pkg *gotool.Package, adaptations []testsrc.Adaptation) {
	for _, a := range adaptations {
		name := fmt.Sprintf("%s (%s:%d)", a.Name, m.Tests.Own.Project.Rel(filepath.Join(pkg.Dir, a.File)), a.Line)
		if a.Gone {
			m.Tests.Gone = append(m.Tests.Gone, name)
		} else {
			m.Tests.Adapted = append(m.Tests.Adapted, name)
		}
		if a.Doubt == "" {
			continue
		}
		doubt := Doubt{Pkg: m.bearsOn(pkg), OnlyTests: a.IsTest, Text: name + " does not compile against the new code, and the change's version " + a.Doubt}
		if a.Gone {
			doubt.Text = name + " does not compile against the new code; it " + a.Doubt
		}
		if strings.HasPrefix(a.Name, "Benchmark") {
			doubt.Benchmark = a.Name
		}
		m.Doubts = append(m.Doubts, doubt)
	}
}

// compileTests returns all that the compiler says against some packages and their tests; "" if they compile.
func compileTests(ctx context.Context, v variant.Variant, pkgs ...*gotool.Package) (string, error) {
	if len(pkgs) == 0 {
		return "", nil
	}
	args := slices.Concat([]string{"-export", "-test", "-buildvcs=false", "-f", "{{.ImportPath}}"}, v.ToolFlags("gcflags", "-e"), project.ImportPaths(pkgs))
	res, err := v.Go(ctx, "list", args...)
	if err != nil || res.OK() {
		return "", err
	}
	return res.Output(), nil
}
