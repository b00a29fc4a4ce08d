package finding

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// A role says whose code a frame is.
type role uint8

const (
	foreign  role = iota // the runtime, the standard library or a dependency
	testCode             // the user's tests and benchmarks: not where a fix goes
	own
)

// A site is what is known about one frame of a profile.
type site struct {
	report.Place        // empty for foreign code
	path         string // of the source, if it is at hand and matches
	stale        bool   // the source is at hand, and does not match
	role         role
	phase        phase
}

// A table is a profile with a site for each of its frames.
type table struct {
	*profile.Profile
	sites []site
}

// A source finds the user's files behind frames.
type source struct {
	variant.Variant
	outlines map[string]*outline // by path
}

func newSource(v variant.Variant) *source {
	return &source{Variant: v, outlines: map[string]*outline{}}
}

func (s *source) table(p *profile.Profile, of *profile.Recording) *table {
	t := &table{Profile: p, sites: make([]site, len(p.Frames))}
	packages, someKnown := s.packagesByDir(p), false
	for i := range p.Frames {
		f, at := &p.Frames[i], &t.sites[i]
		at.phase = phaseOf(f)
		dir, base := splitPath(f.File)
		if pkg := packages[dir]; pkg != nil && !isSynthetic(f.File) {
			at.path = filepath.Join(pkg.Dir, base)
			at.claim(pkg.ImportPath, s.Project.Rel(at.path), f)
		} else if f.File == "" && s.Project != nil && s.Project.Package(f.Pkg) != nil {
			at.claim(f.Pkg, "", f) // folded stacks name no files
		}
		someKnown = someKnown || at.role != foreign
	}
	if of.Saved && !of.Aligned {
		s.markStale(t)
	}
	if of.Saved {
		t.guessOwn(someKnown, of.Live)
	}
	return t
}

func (at *site) claim(pkg, file string, f *profile.Frame) {
	at.Place, at.role = report.Place{Pkg: pkg, Func: f.Func, File: file, Line: f.Line}, own
	if strings.HasSuffix(file, "_test.go") {
		at.role = testCode
	}
}

// splitPath splits a path as a profile spells it, with forward slashes on every system.
func splitPath(file string) (dir, base string) {
	dir, base = path.Split(file)
	return strings.TrimSuffix(dir, "/"), base
}

// packagesByDir maps the folders that a profile names to the user's packages.
// Files decide, not function names: a library's closure that was inlined into
// the user's function bears the user's package in its name.
func (s *source) packagesByDir(p *profile.Profile) map[string]*gotool.Package {
	packages := map[string]*gotool.Package{}
	if s.Project == nil {
		return packages
	}
	type origin struct{ pkg, file string }
	tried := map[origin]bool{}
	for i := range p.Frames {
		f := &p.Frames[i]
		dir, base := splitPath(f.File)
		if dir == "" || packages[dir] != nil || tried[origin{f.Pkg, f.File}] {
			continue
		}
		pkg := s.Project.PackageOf(f.File)
		if pkg == nil {
			pkg = s.Project.Package(dir) // built with -trimpath
		}
		if pkg == nil && !isDeclared(f.Func) {
			continue
		}
		if pkg == nil {
			pkg = s.packageBuiltElsewhere(f.Pkg, dir, base)
		}
		tried[origin{f.Pkg, f.File}] = true
		if pkg != nil {
			packages[dir] = pkg
		}
	}
	return packages
}

// packageBuiltElsewhere finds a package that was built in another folder, by its import
// path. Every program is called main, so there the folder's end must match too.
func (s *source) packageBuiltElsewhere(importPath, dir, base string) *gotool.Package {
	if importPath != "main" {
		return s.Project.Package(importPath)
	}
	isAbs := strings.HasPrefix(dir, "/") || strings.Contains(dir, ":/")
	if !isAbs && !strings.HasPrefix(dir, ".") {
		return nil // -trimpath has named another module
	}
	var best *gotool.Package
	for _, pkg := range s.Project.Own {
		rel := s.Project.Rel(pkg.Dir)
		hasFile := pkg.Name == "main" && slices.Contains(slices.Concat(pkg.GoFiles, pkg.CgoFiles), base)
		if !hasFile || rel != "." && !strings.HasSuffix(dir, "/"+rel) {
			continue
		}
		if best == nil || len(pkg.Dir) > len(best.Dir) {
			best = pkg
		}
	}
	return best
}

// guessOwn picks the user's frames where the source cannot. Package main is
// always theirs. With nothing else known, so is all that is neither standard
// nor in the module cache; failing that, the dependencies; failing that, everything.
func (t *table) guessOwn(someKnown, live bool) {
	isMain := func(f *profile.Frame) bool { return f.Pkg == "main" && !strings.HasSuffix(f.File, "_testmain.go") }
	isOutside := func(f *profile.Frame) bool { return isMain(f) || f.Pkg != "main" && f.OutsideStandard() }
	if someKnown {
		t.claimWhere(isMain)
		return
	}
	module := t.mainModule()
	const outsideStandard = 2 // the guesses that a service gets
	for i, guess := range []func(*profile.Frame) bool{
		func(f *profile.Frame) bool { return isMain(f) || isOutside(f) && !isDependency(f.File, module) },
		isOutside,
		func(f *profile.Frame) bool { return !f.InRuntime() && f.Pkg != "testing" && f.Pkg != "main" },
		func(*profile.Frame) bool { return true },
	} {
		if live && i == outsideStandard || t.claimWhere(guess) {
			return
		}
	}
}

// claimWhere claims the unclaimed frames in the folders of the declared functions
// that pass a test, and reports whether there were any.
func (t *table) claimWhere(passes func(*profile.Frame) bool) bool {
	dirs := map[string]bool{}
	for i := range t.Frames {
		if f := &t.Frames[i]; passes(f) {
			dir, _ := splitPath(f.File)
			dirs[dir] = dirs[dir] || isDeclared(f.Func) || isPlainClosure(f.Func)
		}
	}
	claimed := false
	for i := range t.Frames {
		f := &t.Frames[i]
		if t.sites[i].role != foreign || isSynthetic(f.File) || f.IsUnnamed() {
			continue
		}
		if dir, _ := splitPath(f.File); dirs[dir] && passes(f) {
			t.sites[i].claim(f.Pkg, f.File, f)
			claimed = true
		}
	}
	return claimed
}

// isSynthetic reports whether a file is one that the toolchain wrote: a wrapper's, or cgo's.
func isSynthetic(file string) bool {
	return file == "<autogenerated>" || strings.HasSuffix(file, "_cgo_gotypes.go")
}

// mainModule returns the module cache's folder for a program that was installed
// with "go install PATH@VERSION", and else "".
func (t *table) mainModule() string {
	for i := range t.Frames {
		if f := &t.Frames[i]; f.Name == "main.main" {
			if module, _, ok := strings.Cut(f.File, "@v"); ok {
				return module + "@v"
			}
			break
		}
	}
	return ""
}

func isDependency(file, mainModule string) bool {
	if mainModule != "" && strings.HasPrefix(file, mainModule) {
		return false
	}
	return strings.Contains(file, "@v") || strings.Contains("/"+file, "/vendor/")
}

// rel turns the file of a match into the form that reports use.
func (s *source) rel(file string) string {
	if s.Project == nil || s.Project.PackageOf(file) == nil {
		return file
	}
	return s.Project.Rel(file)
}

// generator names what wrote a file; it is empty for one written by hand, or not at hand.
func (s *source) generator(file string) string {
	if s.Project == nil || s.Project.PackageOf(file) == nil {
		return ""
	}
	return s.outline(file).generator
}
