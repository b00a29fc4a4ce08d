package prove

import (
	"context"
	"errors"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/workload"
)

// These say how long no test may begin or end. They are variables for the tests' sake.
var (
	// firstPatience holds until the old side has shown that its tests are slower.
	firstPatience = 15 * time.Second
	// oldPatience is for the old side, unless -timeout is given.
	oldPatience = 2 * time.Minute
)

// slowdown is how many times slower than before a test may be before it is taken to hang.
const slowdown = 10

// A baseline is what is known of one package on the old side.
type baseline struct {
	binary *workload.Binary
	broken bool              // its tests do not build
	runs   []*testrun.Result // whole passes over the tests

	races    map[string]bool
	raceRuns int
}

func (p *Prover) baseline(pkg *gotool.Package) *baseline {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.baselines[pkg.ImportPath] == nil {
		p.baselines[pkg.ImportPath] = &baseline{races: map[string]bool{}}
	}
	return p.baselines[pkg.ImportPath]
}

// runOld makes sure of n passes over a package's tests on the old side, if it has any that build.
func (p *Prover) runOld(ctx context.Context, pkg *gotool.Package, n int) error {
	base := p.baseline(pkg)
	if pkg = p.old.Project.Package(pkg.ImportPath); pkg == nil || !pkg.HasTests() || base.broken {
		return nil
	}
	if base.binary == nil {
		var err error
		base.binary, err = p.old.buildTests(ctx, p.old.Variant, pkg, workload.BuildOptions{Strip: true})
		if base.broken = isBuildError(err); base.broken {
			return nil
		}
		if err != nil {
			return err
		}
	}
	for len(base.runs) < n {
		run := p.testRun(p.old, base.binary)
		run.Patience = max(run.Patience, oldPatience, p.flags.Timeout)
		result, err := run.Do(ctx)
		if err != nil {
			return err
		}
		base.runs = append(base.runs, result)
	}
	return nil
}

// testRun describes a pass over a binary's tests, less those that are known to hang.
func (p *Prover) testRun(s *side, bin *workload.Binary) testrun.Run {
	run := testrun.Run{Binary: bin.Path, Dir: s.dir(bin.Pkg), Env: bin.Variant.Environ(), Flags: p.flags, Patience: firstPatience}
	base := p.baseline(bin.Pkg)
	run.Enter = func(ctx context.Context) (func(), error) { return s.enter(ctx, bin.Pkg) }
	for _, result := range base.runs {
		run.Patience = max(run.Patience, slowdown*result.Slowest)
		run.Skip = append(run.Skip, result.Names(hung)...)
	}
	return run
}

// worst returns the worst outcome that a test has had on the old side.
func (b *baseline) worst(name string) testrun.Outcome {
	var worst testrun.Outcome
	for _, result := range b.runs {
		worst = max(worst, result.Tests[name].Outcome)
	}
	return worst
}

func hung(_ string, t testrun.Test) bool { return t.Outcome == testrun.Hung }
func bad(_ string, t testrun.Test) bool  { return t.Outcome.Bad() }

func isBuildError(err error) bool {
	_, ok := errors.AsType[*workload.BuildError](err)
	return ok
}
