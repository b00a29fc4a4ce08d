package outside

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

const (
	largestFile  = 8 << 20
	mostSetAside = 20
)

// Changes are what a call did to the copy.
type Changes struct {
	// Before and After hold the files of the proposal.
	Before, After patch.Files
	// SetAside names other files that it changed, the first few.
	SetAside []string
}

// readChanges sorts the paths that were written in dir, which is a copy of v.
func readChanges(v variant.Variant, dir string, written []string) Changes {
	c := Changes{Before: patch.Files{}, After: patch.Files{}}
	for _, name := range written {
		before, _ := v.ReadFile(v.Project.Abs(name)) // nil for a new one, and for a folder
		after, isText := readText(filepath.Join(dir, name))
		isLitter := before == nil && !patch.IsSource(name) && !inTestData(name)
		switch {
		case patch.Same(before, after), isLitter: // such as its notes, or a binary that it built
		case isText && isProposable(v.Project, name):
			c.Before[name], c.After[name] = before, after
		case len(c.SetAside) < mostSetAside:
			c.SetAside = append(c.SetAside, name)
		}
	}
	return c
}

// readText returns nil where there is no file. isText is false for one that a diff cannot hold.
func readText(path string) (data []byte, isText bool) {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return nil, true
	}
	if !info.Mode().IsRegular() || info.Size() > largestFile {
		return []byte{}, false
	}
	data, err = os.ReadFile(path)
	if err != nil || len(data) == 0 {
		return []byte{}, false
	}
	return data, utf8.Valid(data) && !bytes.Contains(data, []byte{0})
}

// isProposable reports whether a file is source of the user's that takes no part in judging a change.
func isProposable(p *project.Project, name string) bool {
	if !patch.IsSource(name) || strings.HasSuffix(name, "_test.go") || inTestData(name) {
		return false
	}
	if _, overlaid := p.Overlay[p.Abs(name)]; overlaid {
		return false // the build would not read it
	}
	if pkg := p.PackageOf(p.Abs(name)); pkg != nil {
		return !helpsTests(p, pkg)
	}
	isHidden := strings.Contains("/"+name, "/.")
	return filepath.IsLocal(name) && !isHidden
}

func inTestData(name string) bool {
	return slices.Contains(strings.Split(path.Dir(name), "/"), "testdata")
}

// helpsTests reports whether a package is there for other packages' tests: they import it, nothing else
// does, and it is either out of the users' reach or imports package testing.
func helpsTests(p *project.Project, helper *gotool.Package) bool {
	usedByTests := false
	for _, pkg := range p.Own {
		if slices.Contains(pkg.Imports, helper.ImportPath) {
			return false
		}
		if pkg != helper && slices.Contains(slices.Concat(pkg.TestImports, pkg.XTestImports), helper.ImportPath) {
			usedByTests = true
		}
	}
	isInternal := slices.Contains(strings.Split(helper.ImportPath, "/"), "internal")
	return usedByTests && (isInternal || slices.Contains(helper.Imports, "testing"))
}

// A guard notices a command that reaches out of its copy, to what the verdict rests on.
type guard struct {
	root, scratch string
	// copy is the folder below scratch that is the command's own.
	copy              string
	inRoot, inScratch tree.Tree
}

func newGuard(p *project.Project, copyDir string) *guard {
	g := &guard{root: p.Root, scratch: filepath.Dir(p.Go.Scratch.Temp())}
	rel, _ := filepath.Rel(g.scratch, copyDir)
	g.copy, _, _ = strings.Cut(filepath.ToSlash(rel), "/")
	g.inRoot, g.inScratch = tree.Read(g.root, tree.NoLimit), tree.Read(g.scratch, tree.NoLimit)
	return g
}

func (g *guard) check() error {
	const advice = "Nothing more can be judged, so the run stops here. The proposer must write only below its working folder."
	for _, name := range tree.Read(g.root, tree.NoLimit).ChangedSince(g.inRoot) {
		if patch.IsSource(name) || inTestData(name) {
			return problem.New("%s changed in your own tree while the proposer ran", name).Advise(advice)
		}
	}
	for _, name := range tree.Read(g.scratch, tree.NoLimit).ChangedSince(g.inScratch) {
		if !strings.HasPrefix(name+"/", g.copy+"/") {
			return problem.New("a file of pitstop's own, %s, changed while the proposer ran", name).Advise(advice)
		}
	}
	return nil
}
