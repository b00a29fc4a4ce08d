package prove

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/prove/testrun"
)

const (
	// A test that ended on the old side is stopped on the new after slowdown
	// times as long as the slowest there, but not before firstPatience.
	slowdown      = 10
	firstPatience = 15 * time.Second
	// slowTests is when the user is told what pitstop is waiting for.
	slowTests = 30 * time.Second
)

// A baseline is what is known of one package on the old side.
type baseline struct {
	binary *binaries.Binary  // nil if it has no tests that build
	broken bool              // its tests do not build
	runs   []*testrun.Result // whole passes over the tests
	// confirmed is set once its failures are known to be those of plain go test.
	confirmed bool
	// outside holds what its tests look for outside the module, by path from its folder. The copy lacks those in tooLarge.
	outside, tooLarge []string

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
func (c *change) runOld(ctx context.Context, pkg *gotool.Package, n int) (err error) {
	base := c.baseline(pkg)
	pkg = c.old.Project.Package(pkg.ImportPath)
	if pkg == nil || !pkg.HasTests() || base.broken {
		return nil
	}
	if base.binary == nil {
		base.binary, err = c.old.copy.BuildTests(ctx, c.old.Variant, pkg, stripped)
		base.broken = isBuildError(err)
		if base.broken {
			return nil
		}
		if err != nil {
			return err
		}
	}
	notice := time.AfterFunc(slowTests, func() {
		c.progress.Note("waiting for the tests of %s, for up to %v as go test would; -testflags -timeout=D changes that", pkg.ImportPath, c.flags.Limit())
	})
	defer notice.Stop()
	for len(base.runs) < n {
		if err := c.addOldRun(ctx, pkg, base); err != nil {
			return err
		}
	}
	return nil
}

// addOldRun makes one more pass. If a test skips or fails for want of a file that only
// the user's tree has, the copy gets that file instead, and the pass does not count.
func (c *change) addOldRun(ctx context.Context, pkg *gotool.Package, base *baseline) (err error) {
	const mostOutside = 100 // in case each pass asks for others
	run := c.testRun(c.old, base.binary)
	if run.AccessLog, err = c.old.Project.Go.Scratch.Write("testlog", nil); err != nil {
		return err
	}
	defer os.Remove(run.AccessLog)
	result, err := run.Do(ctx)
	if err != nil {
		return err
	}
	notPassed := result.Names(func(test testrun.Test) bool { return test.Outcome != testrun.Passed })
	if len(base.runs) == 0 && len(notPassed) > 0 && len(base.outside) < mostOutside {
		log, _ := os.ReadFile(run.AccessLog) // a binary that crashed has written none
		missed := slices.DeleteFunc(c.old.copy.Missed(pkg, string(log)), func(path string) bool { return slices.Contains(base.outside, path) })
		tooLarge := c.old.copy.Supply(ctx, pkg, missed)
		base.outside, base.tooLarge = append(base.outside, missed...), append(base.tooLarge, tooLarge...)
		if len(missed) > len(tooLarge) {
			return nil
		}
	}
	base.runs = append(base.runs, result)
	return nil
}

// testRun describes a pass over a binary's tests, less those that are known to hang.
func (c *change) testRun(s *side, bin *binaries.Binary) testrun.Run {
	base := c.baseline(bin.Pkg)
	run := testrun.Run{Binary: bin.Path, Dir: s.copy.Dir(bin.Pkg), Env: bin.Variant.Environ(), Flags: c.flags, Cover: s.copy.Cover}
	run.Enter = func(ctx context.Context) (func(), error) { return s.copy.Enter(ctx, bin.Pkg) }
	var slowest time.Duration
	for _, result := range base.runs {
		slowest = max(slowest, result.Slowest)
		run.Skip = append(run.Skip, result.Hung()...)
	}
	if s != c.new {
		return run
	}
	run.StopAtHang = true
	// Only the same tests can be held to the old side's time, and -timeout overrules it.
	if len(base.runs) > 0 && c.flags.Timeout == 0 && !c.testsEdited(bin.Pkg) {
		run.Patience = max(firstPatience, slowdown*slowest)
	}
	return run
}
