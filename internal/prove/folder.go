package prove

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A side is one variant, and the copy of its tree in which its tests run.
type side struct {
	variant.Variant
	*folder

	mu      sync.Mutex
	running sync.WaitGroup
	// used holds the packages whose tests have run since the copy was reset. It is nil before the first reset.
	used  map[string]bool
	wrote map[string]string // what tests wrote before that reset
}

// A folder is the copy of one project. One side after another may use it.
type folder struct {
	project *project.Project
	copy    *tree.Private
	scan    sync.Once
	// locators are the files that ask the runtime where they are.
	locators []string
}

// newSide takes over the copy of an earlier side, which may be nil, if that has the same project.
func newSide(v variant.Variant, earlier *side) *side {
	s := &side{Variant: v, wrote: map[string]string{}}
	if earlier != nil && earlier.Project == v.Project {
		s.folder = earlier.folder
	} else {
		s.folder = &folder{project: v.Project, copy: tree.NewPrivate(v.Project.Go.Scratch.Path("t"))}
	}
	return s
}

// inGOROOT is the one case with no copy: the go command works on std nowhere
// else, and the Go project requires that those tests write nothing there.
func (f *folder) inGOROOT() bool { return f.project.Module == "std" }

// dir returns the folder for a package's tests. It exists once enter has been called.
func (f *folder) dir(pkg *gotool.Package) string {
	if f.inGOROOT() {
		return pkg.Dir
	}
	return f.copy.Path(pkg.Dir)
}

// enter readies the copy for a pass over a package's tests. Call leave after it.
func (s *side) enter(ctx context.Context, pkg *gotool.Package) (leave func(), err error) {
	if s.inGOROOT() {
		return func() {}, nil
	}
	s.scan.Do(func() { s.choose(ctx) })
	s.mu.Lock()
	defer s.mu.Unlock()
	// A test that uses up a file must not fail the second time for that.
	if s.used == nil || s.used[pkg.Dir] {
		s.running.Wait()
		s.noteWritten()
		if err := s.copy.Reset(s.Files); err != nil {
			return nil, err
		}
		s.used = map[string]bool{}
	}
	s.used[pkg.Dir] = true
	s.running.Add(1)
	return s.running.Done, nil
}

func (s *side) noteWritten() {
	if s.used != nil {
		maps.Copy(s.wrote, s.copy.Written(s.Project.Root))
	}
}

// written lists what tests have changed in the copy.
func (s *side) written() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteWritten()
	return slices.Sorted(maps.Keys(s.wrote))
}

// upwards finds the dots and the x in ../../x and in filepath.Join("..", "x").
var upwards = regexp.MustCompile(`((?:\.\.(?:/|/?",\s*"))+)(\.?[\w-][\w.-]*)`)

// choose decides what is copied: the user's modules, their repository, and what their source names outside.
func (f *folder) choose(ctx context.Context) {
	root := f.project.Root
	f.copy.Add(root)
	if work := f.project.Go.GOWORK; filepath.IsAbs(work) {
		f.copy.Add(work)
	}
	f.scanFile(filepath.Join(root, "go.mod")) // its replace lines, for tests that run go
	for _, pkg := range f.project.Own {
		if pkg.Module != nil && pkg.Module.Dir != "" {
			f.copy.Add(pkg.Module.Dir)
		}
		for _, name := range slices.Concat(pkg.GoFiles, pkg.TestGoFiles, pkg.XTestGoFiles) {
			f.scanFile(filepath.Join(pkg.Dir, name))
		}
	}
	for dir := root; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			f.addRepository(ctx, dir)
			break
		}
	}
}

func (f *folder) scanFile(path string) {
	source, _ := os.ReadFile(path)
	if bytes.Contains(source, []byte("runtime.Caller(0)")) {
		f.locators = append(f.locators, path)
	}
	for _, match := range upwards.FindAllStringSubmatch(string(source), -1) {
		up := strings.Repeat("../", strings.Count(match[1], ".."))
		for _, from := range []string{filepath.Dir(path), f.project.Root} {
			// At the top of the disk, as in ../../../etc/passwd, it is a test's bad input and not its data.
			if dir := filepath.Join(from, up); filepath.Dir(dir) != dir {
				f.copy.Add(filepath.Join(dir, match[2]))
			}
		}
	}
}

// addRepository adds only what git tracks, since the repository may be a home folder.
func (f *folder) addRepository(ctx context.Context, top string) {
	f.copy.Add(filepath.Join(top, ".git"))
	var tracked strings.Builder
	// Where git does not work, it does not for the tests either.
	proc.Run(ctx, proc.Cmd{Path: "git", Args: []string{"ls-files", "-z"}, Dir: top, Stdout: &tracked, Timeout: time.Minute})
	for name := range strings.SplitSeq(tracked.String(), "\x00") {
		if path := filepath.Join(top, name); name != "" && !tree.Within(f.project.Root, path) {
			f.copy.Add(path)
		}
	}
}

// buildTests is binaries.Build for tests that are to run in the copy.
func (f *folder) buildTests(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts binaries.Options) (*binaries.Binary, error) {
	bin, err := binaries.Build(ctx, f.located(ctx, v, pkg), binaries.Tests(pkg), opts)
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
		broken.Output = strings.ReplaceAll(broken.Output, f.copy.Path(f.project.Root)+string(filepath.Separator), "")
	}
	return bin, err
}

// located returns v for building a package's tests. With a line directive in
// each file, runtime.Caller leads into the copy and not to the user's tree.
func (f *folder) located(ctx context.Context, v variant.Variant, pkg *gotool.Package) variant.Variant {
	if f.inGOROOT() {
		return v
	}
	f.scan.Do(func() { f.choose(ctx) })
	paths := slices.Clone(f.locators)
	// A helper, in a library too, may ask for the test that called it.
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		paths = append(paths, filepath.Join(pkg.Dir, name))
	}
	files := map[string][]byte{}
	for _, path := range paths {
		if source, err := v.ReadFile(path); err == nil {
			files[path] = fmt.Appendf(nil, "//line %s:1:1\n%s", f.copy.Path(path), bytes.TrimPrefix(source, []byte("\ufeff")))
		}
	}
	return v.With(files)
}

// unlocated undoes located in the stacks that a test has printed.
func (f *folder) unlocated(output string) string {
	root := filepath.VolumeName(f.project.Root) + string(filepath.Separator)
	return strings.ReplaceAll(output, filepath.ToSlash(f.copy.Path(root))+"/", filepath.ToSlash(root))
}
