// Package sides makes the two versions of the user's code that compare
// measures, and says what differs between them.
//
// It takes nobody's word for that. It asks the go command which files each side
// is built from, checks that they are that side's own, and compares their content.
package sides

import (
	"context"
	"fmt"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/progress"
)

// The index of each side in a pair.
const (
	Old = iota
	New
)

// A Request says what the sides are. With Patch, Env or Flags, they are the
// working tree without and with those. Otherwise Revisions names them.
type Request struct {
	// Go is the go command in the user's folder.
	Go *gotool.Tool
	// BuildFlags and Patterns are for both sides.
	BuildFlags, Patterns []string

	// Revisions holds OLD and NEW, OLD, a range, or nothing for HEAD.
	Revisions  []string
	Patch      string // a file
	PatchName  string // that file as the user wrote it
	Env, Flags []string

	// OnlyBenchmarks says that no package without one will be run.
	OnlyBenchmarks bool
	// RunsTests gives a revision a repository of its own.
	RunsTests bool
	Progress  *progress.Meter
}

// A Pair is two sides and what differs between them.
type Pair struct {
	// Variants holds the old side, and the new code with the old side's tests, benchmarks and test data.
	Variants [2]variant.Variant
	Names    [2]string
	// Files lists what differs between those, relative to the projects' roots.
	Files []string
	// Tests is nil unless the change edits tests, benchmarks or their data.
	Tests *EditedTests
	// Doubts says where the two sides could not be given the same tests.
	Doubts []Doubt
	// Unseen lists the ignored files that both sides are built from, and that may have been edited since the old side.
	Unseen []string
	// Everywhere is set where something differs that every package feels, such as a build flag.
	Everywhere bool
	Warnings   []string

	reached map[string]bool // by import path
}

// Make returns the sides, or an error if one cannot be made as it should be.
func Make(ctx context.Context, req Request) (*Pair, error) {
	m := newMaker(req)
	return m.Pair, m.make(ctx)
}

// Reaches reports whether the change can make a named package, or its tests, faster or slower.
func (p *Pair) Reaches(pkg *gotool.Package) bool { return p.Everywhere || p.reached[pkg.ImportPath] }

// Identical reports whether nothing at all differs.
func (p *Pair) Identical() bool { return !p.Everywhere && len(p.Files)+len(p.reached) == 0 }

// A maker is one call of Make.
type maker struct {
	Request
	*Pair
	inputs [2]*inputs
	// helpers holds, once isHelper has been called, each side's packages that only serve tests.
	helpers [][]string
}

func newMaker(req Request) *maker {
	return &maker{Request: req, Pair: &Pair{reached: map[string]bool{}}}
}

func (m *maker) make(ctx context.Context) (err error) {
	if m.Patch != "" || len(m.Env)+len(m.Flags) > 0 {
		err = m.fromWorkingTree(ctx)
	} else {
		err = m.fromRevisions(ctx)
	}
	// A program that is only timed is built without tests, and reads the user's own files.
	if err != nil || !m.OnlyBenchmarks && !m.RunsTests {
		return err
	}
	return m.restoreTests(ctx)
}

func (m *maker) warn(format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
}

// openWorkingTree opens the project as it is on disk.
func (m *maker) openWorkingTree(ctx context.Context) (variant.Variant, error) {
	p, err := project.Open(ctx, m.Go, m.BuildFlags, m.Patterns)
	return variant.Of(p), err
}
