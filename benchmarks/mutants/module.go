package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/cover"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// What the tests make of an edit.
const (
	missed = "missed"
	caught = "caught" // they fail, or it does not compile
)

// A module is a copy of one that was given, since tests may write where they run.
type module struct {
	*project.Project
	name string
	// results is its folder below -out.
	results string
	// failing matches the tests that fail with no edit; patience is how long the rest may take.
	failing  string
	patience time.Duration
	edits    []mutant
}

func openModule(ctx context.Context, tmp *scratch.Dir, dir string) (*module, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m := &module{name: filepath.Base(dir)}
	if m.results, err = filepath.Abs(filepath.Join(*out, m.name)); err != nil {
		return nil, err
	}
	// The copy stays in one place, so that later runs find its packages in the build cache.
	root := filepath.Join(m.results, "module")
	if err := copyAfresh(dir, root); err != nil {
		return nil, err
	}
	tool, err := gotool.Find(ctx, root, nil, tmp)
	if err != nil {
		return nil, err
	}
	if m.Project, err = project.Open(ctx, tool, nil, nil); err != nil {
		return nil, err
	}
	profiles, err := m.runTests(ctx)
	if err != nil {
		return nil, err
	}
	pkgs, err := variant.Of(m.Project).Load(ctx, false, "./...")
	if err != nil {
		return nil, err
	}
	for _, pkg := range pkgs {
		if isForTests(pkg, pkgs) {
			continue
		}
		if err := m.addEdits(pkg, profiles); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.edits, func(a, b mutant) int { return cmp.Compare(a.rank(), b.rank()) })
	return m, nil
}

// isForTests reports whether a package is internal and no library of the module imports it. Its edits reach no user.
func isForTests(pkg *packages.Package, all []*packages.Package) bool {
	imports := func(other *packages.Package) bool {
		return other.Name != "main" && slices.Contains(other.Types.Imports(), pkg.Types)
	}
	return strings.Contains(pkg.PkgPath+"/", "/internal/") && !slices.ContainsFunc(all, imports)
}

func copyAfresh(from, to string) error {
	files, refusal := tree.ReadToCopy(from)
	if refusal != nil {
		return refusal
	}
	if err := scratch.RemoveAll(to); err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	return files.Copy(from, to)
}

var failedTest = regexp.MustCompile(`(?m)^--- FAIL: (\S+)`)

// runTests runs the tests with no edit, and returns what they execute.
func (m *module) runTests(ctx context.Context) ([]*cover.Profile, error) {
	profile := filepath.Join(m.results, "cover.out")
	res, err := variant.Of(m.Project).Go(ctx, "test", "-vet=off", "-coverpkg=./...", "-coverprofile="+profile, "./...")
	if err != nil {
		return nil, err
	}
	var failing []string
	for _, match := range failedTest.FindAllStringSubmatch(res.Output(), -1) {
		failing = append(failing, match[1])
	}
	if !res.OK() && len(failing) == 0 {
		return nil, fmt.Errorf("its tests do not run:\n%s", res.Output())
	}
	m.failing = "^(" + strings.Join(failing, "|") + ")$"
	m.patience = 2*time.Second + 2*res.Wall
	return cover.ParseProfiles(profile)
}

// addEdits lists the edits of those of a package's functions that the tests execute.
func (m *module) addEdits(pkg *packages.Package, profiles []*cover.Profile) error {
	for _, file := range pkg.Syntax {
		path := pkg.Fset.File(file.Pos()).Name()
		i := slices.IndexFunc(profiles, func(p *cover.Profile) bool { return p.FileName == pkg.PkgPath+"/"+filepath.Base(path) })
		if i < 0 || ast.IsGenerated(file) {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		e := &editor{fset: pkg.Fset, info: pkg.TypesInfo, src: src, file: m.Rel(path)}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && executes(profiles[i], pkg.Fset, fn) {
				m.edits = append(m.edits, e.editsOf(fn)...)
			}
		}
	}
	return nil
}

func executes(profile *cover.Profile, fset *token.FileSet, fn *ast.FuncDecl) bool {
	first, last := fset.Position(fn.Pos()).Line, fset.Position(fn.End()).Line
	return slices.ContainsFunc(profile.Blocks, func(b cover.ProfileBlock) bool {
		return b.Count > 0 && first <= b.StartLine && b.StartLine <= last
	})
}

// choose returns the first edits of each sort that the tests miss, at most one for each line.
func (m *module) choose(ctx context.Context) ([]mutant, error) {
	type place struct {
		file  string
		line  int
		keeps bool
	}
	wanted := map[bool]int{false: *wrong, true: *keeping}
	taken := map[place]bool{}
	var chosen []mutant
	for _, e := range m.edits {
		at := place{e.file, e.line, e.keeps}
		if wanted[e.keeps] == 0 || taken[at] {
			continue
		}
		fate, err := remembered(m.path(e, "tests"), func() ([]byte, error) { return m.test(ctx, e) })
		if err != nil {
			return nil, err
		}
		if string(fate) != missed {
			continue
		}
		chosen, taken[at] = append(chosen, e), true
		wanted[e.keeps]--
	}
	return chosen, nil
}

// test runs the tests on an edit, and writes its patch if they miss it.
func (m *module) test(ctx context.Context, e mutant) ([]byte, error) {
	args := []string{"-vet=off", "-failfast", "-ldflags=-s -w", "-skip=" + m.failing, "-timeout=" + m.patience.String()}
	// An edit may make a loop allocate for ever.
	if _, err := exec.LookPath("prlimit"); err == nil {
		args = append(args, "-exec=prlimit --data=2000000000")
	}
	edited := variant.Of(m.Project).With(map[string][]byte{m.Abs(e.file): e.apply()})
	res, err := edited.Go(ctx, "test", append(args, "./...")...)
	if err != nil || !res.OK() {
		return []byte(caught), err
	}
	return []byte(missed), variant.WriteFile(m.path(e, "patch"), []byte(edit.Diff(e.file, e.src, e.apply())))
}

// path names one of the files that are kept about an edit.
func (m *module) path(e mutant, suffix string) string {
	return filepath.Join(m.results, e.id+"."+suffix)
}

// remembered returns the file at path, which compute fills if there is none.
func remembered(path string, compute func() ([]byte, error)) ([]byte, error) {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	if data, err = compute(); err != nil {
		return nil, err
	}
	// A run that is stopped must not leave half a file.
	if err := variant.WriteFile(path+".new", data); err != nil {
		return nil, err
	}
	return data, os.Rename(path+".new", path)
}
