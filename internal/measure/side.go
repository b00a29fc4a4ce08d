package measure

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload"
)

// firstSeed differs from run to run, so that a lucky set of layouts is not met again.
var firstSeed = 1 + rand.IntN(1<<20)

// mostLinkers bounds the memory that linking takes.
const mostLinkers = 4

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

func (l *linked) get(t target) *workload.Binary {
	l.Lock()
	defer l.Unlock()
	return l.binaries[t]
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
	bin, err := s.firstLayout(ctx, t)
	if err == nil && t.layout > 0 {
		bin, err = s.laterLayout(ctx, bin, t)
	}
	if err != nil {
		return nil, err
	}
	pkg := bin.Pkg
	if s.RunIn != nil {
		pkg = s.RunIn.Package(t.pkg)
	}
	return &workload.Binary{Path: bin.Path, Pkg: pkg, Variant: s.Variant}, nil
}

func (s *Side) firstLayout(ctx context.Context, t target) (*workload.Binary, error) {
	t.layout = 0
	s.linked.Lock()
	defer s.linked.Unlock()
	if bin := s.linked.binaries[t]; bin != nil {
		return bin, nil
	}
	pkg := s.Variant.Project.Package(t.pkg)
	if pkg == nil {
		return nil, fmt.Errorf("there is no package %s in %s", t.pkg, s.Variant.Project.Module)
	}
	build := workload.BuildTests
	if t.program {
		build = workload.BuildProgram
	}
	bin, err := build(ctx, s.Variant, pkg, workload.BuildOptions{Layout: firstSeed, Strip: true, KeepLink: true})
	if err == nil {
		s.linked.binaries[t] = bin
	}
	return bin, err
}

// laterLayout links without the lock, so that several layouts can be linked at once.
func (s *Side) laterLayout(ctx context.Context, first *workload.Binary, t target) (*workload.Binary, error) {
	if bin := s.linked.get(t); bin != nil {
		return bin, nil
	}
	bin, err := first.InLayout(ctx, firstSeed+t.layout)
	if err == nil {
		s.linked.Lock()
		defer s.linked.Unlock()
		s.linked.binaries[t] = bin
	}
	return bin, err
}

func (s *Side) has(t target) bool { return s.Prebuilt != nil || s.linked.get(t) != nil }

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

// link builds t on both sides at once, and returns when neither is building.
// Once a contest needs many layouts, spare cores link the next ones.
func (s Sides) link(ctx context.Context, t target) error {
	var errs [2]error
	var wg sync.WaitGroup
	started := 0
	for i, side := range s {
		if !side.has(t) {
			started++
			wg.Go(func() { _, errs[i] = side.binary(ctx, t) })
		}
	}
	cores := min(runtime.GOMAXPROCS(0), mostLinkers)
	for next := t; t.layout >= fewLayouts && started > 0 && started < cores && next.layout+1 < maxLayouts; {
		next.layout++
		for _, side := range s {
			if ahead := next; started < cores && !side.has(ahead) {
				started++
				wg.Go(func() { _, _ = side.binary(ctx, ahead) }) // a failure comes again in its turn
			}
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
