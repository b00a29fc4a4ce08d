package prove

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// Past these limits tests run in the user's tree, as under go test.
const (
	mostCopiedFiles = 10_000
	mostCopiedBytes = 200 << 20
	// linkedLevels is how far above the root a relative path still leads where it did.
	linkedLevels = 2
)

// A side is one variant, and the copy of its tree in which its tests run.
type side struct {
	variant.Variant

	mu         sync.Mutex
	tried      bool
	base, root string // empty if there is no copy
	clean      tree.Tree
}

// dir returns the folder for a package's tests. The first call makes the copy.
func (s *side) dir(pkg *gotool.Package) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.tried {
		if s.tried = true; s.copyTree() != nil {
			s.root = ""
		}
	}
	if s.root == "" || !tree.Within(s.Project.Root, pkg.Dir) {
		return pkg.Dir
	}
	return filepath.Join(s.root, s.Project.Rel(pkg.Dir))
}

func (s *side) copyTree() (err error) {
	proj := s.Project
	if proj.Module == "std" {
		return nil
	}
	original := tree.Read(proj.Root, mostCopiedFiles)
	if original == nil || original.Size() > mostCopiedBytes {
		return nil
	}
	if s.base, err = proj.Go.Scratch.Mkdir("tree"); err != nil {
		return err
	}
	if s.root, err = tree.StandIn(s.base, proj.Root, linkedLevels); err != nil {
		return err
	}
	if err := original.Copy(proj.Root, s.root); err != nil {
		return err
	}
	for path, data := range s.Files {
		if tree.Within(proj.Root, path) {
			if err := replaceFile(s.root, proj.Rel(path), data); err != nil {
				return err
			}
		}
	}
	s.clean = tree.Read(s.root, 2*mostCopiedFiles)
	return nil
}

// replaceFile writes or, for nil, deletes a file. It follows no link out of the copy.
func replaceFile(dir, name string, data []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(name); err != nil || data == nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o666)
}

// written lists what tests have changed in the copy.
func (s *side) written() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == "" {
		return nil
	}
	return changedSince(s.root, s.clean)
}

// discard removes the copy. The next test run gets a fresh one.
func (s *side) discard() {
	if s.base != "" {
		scratch.RemoveAll(s.base)
	}
	s.tried, s.base, s.root = false, "", ""
}

func changedSince(root string, before tree.Tree) []string {
	now := tree.Read(root, 2*mostCopiedFiles)
	if now == nil || before == nil {
		return nil
	}
	return now.ChangedSince(before)
}

// watch returns a function that lists what has since changed in the real folders of the tested packages.
// A test can find those through runtime.Caller.
func (c *change) watch() func() []string {
	before := map[string]tree.Tree{}
	for _, pkg := range c.tested() {
		before[pkg.Dir] = tree.Read(pkg.Dir, mostCopiedFiles)
	}
	return func() (names []string) {
		for dir, files := range before {
			for _, name := range changedSince(dir, files) {
				names = append(names, c.new.Project.Rel(filepath.Join(dir, name)))
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
}

// moveInPlace gives a package its real folder if the copy is why old tests fail,
// as when they need git. Tests that write are not given the chance.
func (t *packageTrial) moveInPlace(ctx context.Context) (bool, error) {
	base := t.base
	if base.triedInPlace || base.binary == nil || t.new.dir(t.pkg) == t.pkg.Dir || len(t.new.written()) > 0 {
		return false, nil
	}
	// A second run in the copy tells the flaky tests from those that always fail there.
	if err := t.runOld(ctx, t.pkg, 2); err != nil {
		return false, err
	}
	run := t.testRun(t.old, base.binary)
	run.Dir, run.StopAtHang, base.triedInPlace = base.binary.Pkg.Dir, true, true
	result, err := run.Do(ctx)
	if err != nil {
		return false, err
	}
	mended := result.Names(func(name string, test testrun.Test) bool {
		return test.Outcome == testrun.Passed && !slices.ContainsFunc(base.runs, func(r *testrun.Result) bool { return !r.Tests[name].Outcome.Bad() })
	})
	if base.inPlace = len(mended) > 0; base.inPlace {
		base.runs = []*testrun.Result{result}
	}
	return base.inPlace, nil
}
