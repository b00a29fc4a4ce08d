package measure

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/pitstop/pitstop/internal/gotool"
	"github.com/pitstop/pitstop/internal/project"
	"github.com/pitstop/pitstop/internal/variant"
	"github.com/pitstop/pitstop/internal/workload"
)

// firstSeed differs from run to run, so that a lucky set of layouts is not met again.
var firstSeed = 1 + rand.IntN(1<<20)

// A Side is a variant and the binaries that have been linked from it. It can
// serve in any number of contests.
type Side struct {
	Variant variant.Variant
	// Prebuilt, if set, is the only binary that there is.
	Prebuilt *workload.Binary
	// RunIn, if set, is another tree whose folders and test data the binaries run with.
	RunIn  *project.Project
	linked *linked
}

type linked struct {
	sync.Mutex
	binaries map[target]*workload.Binary
}

type target struct {
	pkg     string
	program bool
	layout  int
}

// NewSide returns a side with nothing linked yet.
func NewSide(v variant.Variant) *Side {
	return &Side{Variant: v, linked: &linked{binaries: map[target]*workload.Binary{}}}
}

// WithRunEnv returns a side that runs s's binaries with more in their environment.
func (s *Side) WithRunEnv(env ...string) *Side {
	other := *s
	other.Variant.RunEnv = slices.Concat(s.Variant.RunEnv, env)
	return &other
}

// Tests returns a package's test binary in its first layout.
func (s *Side) Tests(ctx context.Context, pkg *gotool.Package) (*workload.Binary, error) {
	return s.binary(ctx, target{pkg: pkg.ImportPath})
}

// Program returns a main package's binary in its first layout.
func (s *Side) Program(ctx context.Context, pkg *gotool.Package) (*workload.Binary, error) {
	return s.binary(ctx, target{pkg: pkg.ImportPath, program: true})
}

func (s *Side) binary(ctx context.Context, t target) (*workload.Binary, error) {
	if s.Prebuilt != nil {
		return s.Prebuilt, nil
	}
	s.linked.Lock()
	defer s.linked.Unlock()
	bin := s.linked.binaries[t]
	if bin == nil {
		pkg := s.Variant.Project.Package(t.pkg)
		if pkg == nil {
			return nil, fmt.Errorf("there is no package %s in %s", t.pkg, s.Variant.Project.Module)
		}
		build := workload.BuildTests
		if t.program {
			build = workload.BuildProgram
		}
		var err error
		if bin, err = build(ctx, s.Variant, pkg, workload.BuildOptions{Layout: firstSeed + t.layout, Strip: true}); err != nil {
			return nil, err
		}
		s.linked.binaries[t] = bin
	}
	pkg := bin.Pkg
	if s.RunIn != nil {
		pkg = s.RunIn.Package(t.pkg)
	}
	return &workload.Binary{Path: bin.Path, Pkg: pkg, Variant: s.Variant}, nil
}

func (s *Side) has(t target) bool {
	if s.Prebuilt != nil {
		return true
	}
	s.linked.Lock()
	defer s.linked.Unlock()
	return s.linked.binaries[t] != nil
}

// Release deletes the side's binaries. They are linked again if they are needed.
func (s *Side) Release() {
	if s.linked == nil {
		return
	}
	s.linked.Lock()
	defer s.linked.Unlock()
	for _, bin := range s.linked.binaries {
		bin.Remove()
	}
	clear(s.linked.binaries)
}

// Sides are the old and the new side of a contest.
type Sides [2]*Side

// Build builds a package's tests, or the program that it is, on both sides.
func (s Sides) Build(ctx context.Context, pkg *gotool.Package, program bool) error {
	return s.link(ctx, target{pkg: pkg.ImportPath, program: program})
}

// link builds both sides at once, and returns when neither is building.
func (s Sides) link(ctx context.Context, t target) error {
	var errs [2]error
	var wg sync.WaitGroup
	for i, side := range s {
		if !side.has(t) {
			wg.Go(func() { _, errs[i] = side.binary(ctx, t) })
		}
	}
	wg.Wait()
	for side, err := range errs {
		if err != nil {
			return blame(side, err)
		}
	}
	return nil
}

// blame turns a fault of the user's code into a SideFailure.
func blame(side int, err error) error {
	_, failed := errors.AsType[*workload.Failure](err)
	_, broken := errors.AsType[*workload.BuildError](err)
	if failed || broken {
		return &SideFailure{Side: side, Err: err}
	}
	return err
}

// describe fills in what follows from the sides.
func (s Sides) describe(d Description) Description {
	// Where the linker cannot align functions, a tight loop's speed follows its address.
	const aligned, unaligned = 0.15, 0.5
	if s[Old].linked != nil && s[Old].linked == s[New].linked {
		d.OneLayout = true // both sides run one binary, so its layout favours neither
		return d
	}
	d.LayoutReach = aligned
	for _, side := range s {
		if side.Prebuilt != nil {
			d.OneLayout = true
		} else if !side.Variant.Project.Go.AtLeast("go1.25") {
			d.LayoutReach = unaligned
		}
	}
	return d
}
