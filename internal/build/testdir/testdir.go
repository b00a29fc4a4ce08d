// Package testdir makes the copy of a project in which its tests and benchmarks
// run, so that they find what they would under go test and write nothing of the user's.
package testdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A Copy is one variant's tree in scratch space. It is safe for concurrent use.
type Copy struct {
	*folder
	variant variant.Variant

	mu      sync.Mutex
	running sync.WaitGroup
	// used holds the packages whose tests have run since the copy was reset. It is nil before the first reset.
	used  map[string]bool
	wrote map[string]string // what tests wrote before that reset
}

// A folder is the files of one project. One Copy after another may use it.
type folder struct {
	project *project.Project
	files   *tree.Private
	scan    sync.Once
	// locators are the files that ask the runtime where they are.
	locators []string
	// namesRoot is set if the source spells the absolute path of the user's tree.
	namesRoot bool
}

// New copies nothing yet. If earlier has the same project, it takes over that
// one's files, and earlier must not be used again. It may be nil.
func New(v variant.Variant, earlier *Copy) *Copy {
	c := &Copy{variant: v, wrote: map[string]string{}}
	if earlier != nil && earlier.project == v.Project {
		c.folder = earlier.folder
	} else {
		c.folder = &folder{project: v.Project, files: tree.NewPrivate(v.Project.Go.Scratch.Path("t"))}
	}
	return c
}

// inGOROOT is the one case with no copy: the go command works on std nowhere
// else, and the Go project requires that those tests write nothing there.
func (c *Copy) inGOROOT() bool { return c.project.Module == "std" }

// Dir returns the folder for a package's tests. It exists once Enter has been called.
func (c *Copy) Dir(pkg *gotool.Package) string {
	if c.inGOROOT() {
		return pkg.Dir
	}
	return c.files.Path(pkg.Dir)
}

// Top returns the folder that holds all of the copy, or "" if there is no copy.
func (c *Copy) Top() string {
	if c.inGOROOT() {
		return ""
	}
	return c.files.Path(string(filepath.Separator))
}

// Enter readies the copy for a pass over a package's tests. Call leave after it.
func (c *Copy) Enter(ctx context.Context, pkg *gotool.Package) (leave func(), err error) {
	if c.inGOROOT() {
		return func() {}, nil
	}
	c.scan.Do(func() { c.choose(ctx) })
	c.mu.Lock()
	defer c.mu.Unlock()
	// A test that uses up a file must not fail the second time for that.
	if c.used == nil || c.used[pkg.Dir] {
		c.running.Wait()
		c.noteWritten()
		if err := c.files.Reset(c.variant.Files); err != nil {
			return nil, err
		}
		c.used = map[string]bool{}
	}
	c.used[pkg.Dir] = true
	c.running.Add(1)
	return c.running.Done, nil
}

func (c *Copy) noteWritten() {
	if c.used != nil {
		maps.Copy(c.wrote, c.files.Written(c.project.Root))
	}
}

// Written lists what tests have changed in the copy.
func (c *Copy) Written() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noteWritten()
	return slices.Sorted(maps.Keys(c.wrote))
}

// BuildTests builds a package's tests to run in the copy. v is the copy's variant, or one made from it.
func (c *Copy) BuildTests(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts binaries.Options) (*binaries.Binary, error) {
	bin, err := binaries.Build(ctx, c.Located(ctx, v, pkg), binaries.Tests(pkg), opts)
	return bin, c.unlocate(err)
}

func (c *Copy) unlocate(err error) error {
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
		broken.Output = strings.ReplaceAll(broken.Output, c.files.Path(c.project.Root)+string(filepath.Separator), "")
	}
	return err
}

// Located returns v for building a package's tests. With a line directive in
// each file, runtime.Caller leads into the copy and not to the user's tree.
func (c *Copy) Located(ctx context.Context, v variant.Variant, pkg *gotool.Package) variant.Variant {
	if c.inGOROOT() {
		return v
	}
	c.scan.Do(func() { c.choose(ctx) })
	paths := slices.Clone(c.locators)
	// A helper, in a library too, may ask for the test that called it.
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		paths = append(paths, filepath.Join(pkg.Dir, name))
	}
	files := map[string][]byte{}
	for _, path := range paths {
		if source, err := v.ReadFile(path); err == nil {
			files[path] = fmt.Appendf(nil, "//line %s:1:1\n%s", c.files.Path(path), bytes.TrimPrefix(source, []byte("\ufeff")))
		}
	}
	return v.With(files)
}

// Unlocated undoes Located in the stacks that a test has printed.
func (c *Copy) Unlocated(output string) string {
	root := filepath.VolumeName(c.project.Root) + string(filepath.Separator)
	return strings.ReplaceAll(output, filepath.ToSlash(c.files.Path(root))+"/", filepath.ToSlash(root))
}
