package prove

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// passes is how often each side's tests run where the two disagree.
	passes = 3
	// repeats is how often a test runs alone to tell a flaky test from a flaky change.
	repeats = 30
	// repeatTime is about the most that those runs may take on one side.
	repeatTime = 10 * time.Second
)

// A tally is what the tests of one package, or of several, showed.
type tally struct {
	passed int
	// broken holds a phrase for each test that the change breaks.
	broken                                           []string
	failedBefore, flaky, flooding, leaky, unfinished []string
}

// tests checks that no test fails that passed before, and that a program does what it did.
func (c *change) tests(ctx context.Context) (report.Gate, error) {
	tallies, err := eachPackage(ctx, c.tested(), c.testPackage)
	if err != nil {
		return report.Gate{}, err
	}
	var sum tally
	for _, t := range tallies {
		sum = tally{sum.passed + t.passed, append(sum.broken, t.broken...),
			append(sum.failedBefore, t.failedBefore...), append(sum.flaky, t.flaky...),
			append(sum.flooding, t.flooding...), append(sum.leaky, t.leaky...), append(sum.unfinished, t.unfinished...)}
	}
	if len(sum.broken) > 0 {
		var others []string
		for _, phrase := range sum.broken[1:] {
			name, _, _ := strings.Cut(phrase, ": ")
			others = append(others, name)
		}
		return failed("%s", sentence(sum.broken[0], listing("also", others))), nil
	}
	gate := passed("%s", counted(sum.passed, "test", "passes", "pass"))
	if sum.passed == 0 {
		gate = skipped("no tests ran")
		if len(sum.failedBefore) > 0 {
			gate = skipped("no test passes")
		}
	}
	if c.opts.Program != nil {
		program, err := c.sameProgram(ctx)
		if err != nil || program.Status == report.Failed {
			return program, err
		}
		if gate.Detail = sentence(gate.Detail, program.Detail); program.Status == report.Passed {
			gate.Status = report.Passed
		}
	}
	gate.Detail = sentence(gate.Detail, listing("failing before the change too", sum.failedBefore), listing("flaky", sum.flaky),
		listing("flooding the output", sum.flooding), listing("leaving processes behind, which were stopped", sum.leaky),
		listing("not run to the end", sum.unfinished), listing("the tests write into the tree, and ran in a copy", c.new.written()))
	return gate, nil
}

// A packageTrial compares one package's tests on the two sides.
type packageTrial struct {
	*change
	pkg    *gotool.Package
	base   *baseline
	binary *workload.Binary
}

func (c *change) testPackage(ctx context.Context, pkg *gotool.Package) (tally, error) {
	t := &packageTrial{change: c, pkg: pkg, base: c.baseline(pkg)}
	var buildErr error
	if t.binary, buildErr = c.new.buildTests(ctx, c.new.Variant, pkg, workload.BuildOptions{Strip: true}); isBuildError(buildErr) {
		if err := c.runOld(ctx, pkg, 0); err != nil || t.base.broken {
			return tally{failedBefore: []string{"the build of " + pkg.ImportPath + ".test"}}, err
		}
	}
	if buildErr != nil {
		return tally{}, buildErr
	}
	defer t.binary.Remove()
	return t.run(ctx)
}

func (t *packageTrial) run(ctx context.Context) (tally, error) {
	pkg := t.pkg
	result, err := t.firstPass(ctx)
	if err != nil {
		return tally{}, err
	}
	sum := tally{passed: result.Count(testrun.Passed)}
	sum.flooding = t.qualify(result.Names(func(_ string, test testrun.Test) bool { return test.Flooded }))
	if result.LeftChildren {
		sum.leaky = []string{pkg.ImportPath}
	}
	if result.Unfinished {
		sum.unfinished = []string{pkg.ImportPath}
	}
	if len(result.Tests) == 0 {
		// The change may end the process before any test begins.
		if err := t.runOld(ctx, pkg, 1); err != nil {
			return sum, err
		}
		if len(t.base.runs) > 0 && t.base.runs[0].Count(testrun.Passed) > 0 {
			sum.broken = []string{"the tests of " + pkg.ImportPath + " no longer run"}
		}
	}
	return sum, t.judge(ctx, result, &sum)
}

func (t *packageTrial) runNew(ctx context.Context) (*testrun.Result, error) {
	run := t.testRun(t.new, t.binary)
	run.StopAtHang = true
	return run.Do(ctx)
}

// firstPass runs the new side, and again if what looked like a hang is a test that was always slow.
func (t *packageTrial) firstPass(ctx context.Context) (*testrun.Result, error) {
	before := t.testRun(t.new, t.binary)
	result, err := t.runNew(ctx)
	if err != nil || len(result.Names(hung)) == 0 {
		return result, err
	}
	if err := t.runOld(ctx, t.pkg, 1); err != nil {
		return nil, err
	}
	if now := t.testRun(t.new, t.binary); now.Patience > before.Patience || len(now.Skip) > len(before.Skip) {
		return t.runNew(ctx)
	}
	return result, nil
}

// judge sorts the failures in result into old, flaky and new ones. It runs
// whole passes again, since a test may fail only after those before it.
func (t *packageTrial) judge(ctx context.Context, result *testrun.Result, sum *tally) error {
	worse := func(name string, test testrun.Test) bool {
		return test.Outcome.Bad() && test.Outcome > t.base.worst(name)
	}
	for pass := 1; pass <= passes && len(result.Names(worse)) > 0; pass++ {
		if err := t.runOld(ctx, t.pkg, pass); err != nil {
			return err
		}
	}
	suspects, hangs := result.Names(worse), len(result.Names(hung)) > 0
	failuresAgain := map[string]int{}
	for pass := 1; pass < passes && len(suspects) > 0 && !hangs; pass++ {
		again, err := t.runNew(ctx)
		if err != nil {
			return err
		}
		for _, name := range suspects {
			if worse(name, again.Tests[name]) {
				failuresAgain[name]++
			}
		}
	}
	for _, name := range suspects {
		test, failures := result.Tests[name], 1+failuresAgain[name]
		guilty := failures == passes || hangs
		if !guilty {
			var err error
			if guilty, err = t.newlyFlaky(ctx, name, failures, result.Elapsed); err != nil {
				return err
			}
		}
		if guilty {
			sum.broken = append(sum.broken, describe(t.qualify([]string{name})[0], test))
		} else {
			sum.flaky = append(sum.flaky, t.qualify([]string{name})...)
		}
	}
	t.listOld(result, sum)
	return nil
}

// listOld adds the failures that the old side has too.
func (t *packageTrial) listOld(result *testrun.Result, sum *tally) {
	names := map[string]bool{}
	for _, name := range result.Names(bad) {
		if t.base.worst(name).Bad() {
			names[name] = true
		}
	}
	for _, name := range t.testRun(t.new, t.binary).Skip {
		names[name+" (hangs)"] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		list := &sum.failedBefore
		if slices.ContainsFunc(t.base.runs, func(r *testrun.Result) bool { return r.Tests[name].Outcome == testrun.Passed }) {
			list = &sum.flaky
		}
		*list = append(*list, t.qualify([]string{name})...)
	}
}

// newlyFlaky repeats a test that failed in only some passes, alone and on both
// sides. The change is at fault if it fails more than once, and never on the old side.
func (t *packageTrial) newlyFlaky(ctx context.Context, name string, failures int, elapsed time.Duration) (bool, error) {
	if name == testrun.Outside || t.base.binary == nil {
		return failures > 1, nil
	}
	fails := func(s *side, bin *workload.Binary) (bool, error) {
		run := t.testRun(s, bin)
		run = run.Repeating(name, max(1, min(repeats, int(repeatTime/(elapsed+1)))))
		run.StopAtHang = true
		result, err := run.Do(ctx)
		return err == nil && result.Tests[name].Outcome.Bad(), err
	}
	if before, err := fails(t.old, t.base.binary); before || err != nil {
		return false, err
	}
	if failures > 1 {
		return true, nil
	}
	return fails(t.new, t.binary)
}

// qualify names the package too where the change reaches several.
func (t *packageTrial) qualify(names []string) []string {
	if len(t.tested()) > 1 {
		for i := range names {
			names[i] += " in " + t.pkg.ImportPath
		}
	}
	return names
}

func describe(name string, test testrun.Test) string {
	verb := map[testrun.Outcome]string{testrun.Failed: "fails", testrun.Crashed: "crashes", testrun.Hung: "hangs"}[test.Outcome]
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", name, verb, test.Message), ": ")
}
