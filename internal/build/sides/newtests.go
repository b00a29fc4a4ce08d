package sides

import (
	"context"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testsrc"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// addTests makes the second pair of sides, which also have the tests and benchmarks that the change adds.
func (m *maker) addTests(ctx context.Context) error {
	pair, found := m.Variants, false
	// New tests may need the data that comes with them.
	for _, name := range m.Tests.Files {
		if isGo(name) || exists(m.Variants[Old].Project.Abs(name)) {
			continue
		}
		if data, err := m.Tests.Own.ReadFile(m.Tests.Own.Project.Abs(name)); err == nil {
			for side, v := range pair {
				pair[side] = v.With(map[string][]byte{v.Project.Abs(name): data})
			}
			found = true
		}
	}
	for _, pkg := range m.editedPackages() {
		files, err := m.additions(ctx, pair, pkg)
		if err != nil {
			return err
		}
		for side, v := range pair {
			pair[side] = with(v, pkg, files)
		}
		found = found || len(files) > 0
	}
	if !found {
		return nil
	}
	for side, v := range pair {
		var err error
		if pair[side], err = v.Relisted(ctx); err != nil {
			return err
		}
	}
	m.Tests.Added = &pair
	return nil
}

// with returns v with more files in its own version of a package.
func with(v variant.Variant, pkg *gotool.Package, files testsrc.Files) variant.Variant {
	return v.With(within(v.Project.Package(pkg.ImportPath), files))
}

// additions returns files with those of a package's new tests that compile on both sides.
func (m *maker) additions(ctx context.Context, pair [2]variant.Variant, pkg *gotool.Package) (testsrc.Files, error) {
	oldPkg := m.Variants[Old].Project.Package(pkg.ImportPath)
	oldTests := read(m.Variants[Old], oldPkg, oldPkg.TestGoFiles, oldPkg.XTestGoFiles)
	added, err := testsrc.NewAdditions(oldTests, read(m.Tests.Own, pkg, pkg.TestGoFiles, pkg.XTestGoFiles))
	if err != nil {
		return nil, nil // the build reports a syntax error
	}
	for range mostRounds {
		files := added.Files()
		if len(files) == 0 {
			break
		}
		output, err := compileTests(ctx, with(pair[Old], pkg, files), pkg)
		if err == nil && output == "" {
			output, err = compileTests(ctx, with(pair[New], pkg, files), pkg)
		}
		if err != nil || output == "" {
			return files, err
		}
		if !added.Drop(testsrc.Complaints(output)) {
			break
		}
	}
	return nil, nil
}
