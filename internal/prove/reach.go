package prove

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// forTests returns v with the packages that the gates look at.
func (p *Prover) forTests(ctx context.Context, v variant.Variant, changed []string) (variant.Variant, error) {
	v, err := p.withTestFlags(ctx, v, changed)
	if err != nil {
		return v, err
	}
	if v.AddsOrDeletes() {
		return v.Relisted(ctx)
	}
	return v, nil
}

// withTestFlags returns v with the tests' build flags, and its packages as they are
// under those: a tag can bring in files, imports and whole packages.
func (p *Prover) withTestFlags(ctx context.Context, v variant.Variant, changed []string) (variant.Variant, error) {
	measured := v.Project
	if len(p.flags.Build) == 0 {
		return v, nil
	}
	if p.projects[measured] == nil {
		// The tests must run the code that is measured, so its flags win and the tags add up.
		tags := slices.Concat(measured.Go.Flags, measured.Flags).Value("tags") + " " + gotool.Flags(p.flags.Build).Value("tags")
		flags := slices.Concat(p.flags.Build, measured.Flags, []string{"-tags=" + strings.ReplaceAll(tags, " ", ",")})
		listed, err := project.Open(ctx, measured.Go, flags, measured.Patterns)
		if err != nil {
			return v, err
		}
		listed.Origin = measured.Origin
		p.projects[measured] = listed
	}
	v.Project = p.projects[measured]
	for _, file := range changed {
		if path := measured.Abs(file); compiles(measured, path) && !compiles(v.Project, path) {
			return v, problem.New("the build flags in -testflags leave out %s, which the change edits", file).
				Advise("No test would run the code that is measured. Take %s out of -testflags.", strings.Join(p.flags.Build, " "))
		}
	}
	return v, nil
}

func compiles(proj *project.Project, path string) bool {
	pkg := proj.PackageOf(path)
	return pkg != nil && slices.Contains(slices.Concat(pkg.GoFiles, pkg.CgoFiles), filepath.Base(path))
}

// reach finds the changed packages and their importers. A change of flags, of
// environment, of dependencies or of data reaches all the named packages.
func (c *change) reach() []*gotool.Package {
	proj := c.new.Project
	changed := map[string]bool{}
	for _, file := range c.files {
		if pkg := c.owner(file); pkg != nil {
			changed[pkg.ImportPath] = true
		}
		if pkg := c.old.Project.PackageOf(c.old.Project.Abs(file)); pkg != nil {
			changed[pkg.ImportPath] = true // it may be gone from the new side
		}
	}
	sameSettings := slices.Equal(c.old.Flags, c.new.Flags) && slices.Equal(c.old.Environ(), c.new.Environ())
	global := len(c.files) == 0 || !sameSettings || slices.ContainsFunc(c.files, c.reachesAll)
	programChanged := slices.ContainsFunc(proj.Own, func(pkg *gotool.Package) bool {
		return pkg.Name == "main" && proj.Reaches(pkg, changed)
	})
	// No other package imports a test file.
	onlyTests := !global && !slices.ContainsFunc(c.files, func(file string) bool { return !strings.HasSuffix(file, "_test.go") })
	var reached []*gotool.Package
	for _, pkg := range proj.Own {
		switch {
		case onlyTests && !changed[pkg.ImportPath]:
			continue
		case proj.Reaches(pkg, changed):
		case global && slices.Contains(proj.Named, pkg):
		case programChanged && c.testsStartPrograms(pkg): // they may build and run it, with no import
		default:
			continue
		}
		reached = append(reached, pkg)
	}
	return reached
}

// reachesAll reports whether imports do not tell which packages depend on a file.
func (c *change) reachesAll(file string) bool {
	if sides.IsData(file) || slices.Contains([]string{"go.mod", "go.sum", "go.work"}, filepath.Base(file)) {
		return true
	}
	// Source that belongs to none of the user's packages may be vendored.
	for _, proj := range []*project.Project{c.old.Project, c.new.Project} {
		if proj.PackageOf(proj.Abs(file)) != nil {
			return false
		}
	}
	return filepath.Ext(file) == ".go"
}

// testsStartPrograms reports whether a package's tests import a way to, themselves or through a helper of the user's.
func (c *change) testsStartPrograms(pkg *gotool.Package) bool {
	imports := slices.Concat(pkg.Imports, pkg.TestImports, pkg.XTestImports)
	for _, path := range slices.Concat(pkg.TestImports, pkg.XTestImports) {
		if helper := c.new.Project.Package(path); helper != nil {
			imports = append(imports, helper.Imports...)
		}
	}
	return pkg.HasTests() && slices.ContainsFunc(imports, startsPrograms.MatchString)
}

var startsPrograms = regexp.MustCompile(`/(exec|gexec|icmd|testscript)$`)

// owner returns a file's package. Embedded files and test data belong to the nearest above them.
func (c *change) owner(file string) *gotool.Package {
	proj := c.new.Project
	for path := proj.Abs(file); path != filepath.Dir(path); path = filepath.Dir(path) {
		if pkg := proj.PackageOf(path); pkg != nil {
			return pkg
		}
	}
	return nil
}

// changedPackages returns the import paths of the packages whose code may have
// changed: true for those with a changed file that is not Go.
func (c *change) changedPackages() map[string]bool {
	changed := map[string]bool{}
	for _, file := range c.files {
		pkg := c.owner(file)
		switch {
		case pkg == nil || strings.HasSuffix(file, "_test.go") || isTestData(file):
		case !strings.HasSuffix(file, ".go"):
			changed[pkg.ImportPath] = true
		case filepath.Dir(c.new.Project.Abs(file)) == pkg.Dir && !changed[pkg.ImportPath]:
			changed[pkg.ImportPath] = false
		}
	}
	return changed
}

// tested returns the reached packages that have tests.
func (c *change) tested() []*gotool.Package {
	return slices.DeleteFunc(slices.Clone(c.reached), func(pkg *gotool.Package) bool { return !pkg.HasTests() })
}

// reachedBefore returns the reached packages that the old side has too.
func (c *change) reachedBefore() []*gotool.Package {
	return slices.DeleteFunc(slices.Clone(c.reached), func(pkg *gotool.Package) bool { return c.old.Project.Package(pkg.ImportPath) == nil })
}

// unbuildableImporters returns the packages of replaced modules whose tests the change reaches, and cannot be built here.
func (c *change) unbuildableImporters() (paths []string) {
	changed := c.changedPackages()
	for path := range changed {
		changed[path] = true
	}
	for _, pkg := range c.new.Project.Unbuildable {
		if pkg.HasTests() && c.new.Project.Reaches(pkg, changed) {
			paths = append(paths, pkg.ImportPath)
		}
	}
	return paths
}
