package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/prove/testrun"
)

const (
	// passes is how often each side's tests run where the two disagree.
	passes = 3
	// repeats is how often a test runs alone to tell a flaky test from a flaky change.
	repeats = 30
	// repeatTime is about the most that those runs may take on one side.
	repeatTime = 10 * time.Second
)

// A packageTest compares one package's tests on the two sides.
type packageTest struct {
	*change
	pkg    *gotool.Package
	base   *baseline
	binary *binaries.Binary  // the new side's
	runs   []*testrun.Result // the new side's passes
	sum    tally
}

func (c *change) testPackage(ctx context.Context, pkg *gotool.Package) (tally, error) {
	t := &packageTest{change: c, pkg: pkg, base: c.baseline(pkg), sum: tally{lists: map[string][]string{}}}
	// The old side comes first: it shows which tests there are, and how long they take.
	err := c.runOld(ctx, pkg, 1)
	if err != nil {
		return tally{}, err
	}
	c.new.copy.Supply(ctx, pkg, t.base.outside)
	t.list(tooLarge, t.base.tooLarge...)
	t.binary, err = c.new.copy.BuildTests(ctx, c.new.Variant, pkg, stripped)
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok && t.base.broken {
		t.list(failedBefore, "the build of the tests")
		t.sum.notRun = c.notRun(pkg, "do not build, before the change or after it", broken.Output)
		return t.sum, nil
	}
	if err != nil {
		return tally{}, err
	}
	defer t.binary.Remove()
	if err := t.runNew(ctx); err != nil {
		return tally{}, err
	}
	if err := t.findRegressions(ctx); err != nil || len(t.sum.broken) > 0 {
		return t.sum, err
	}
	t.noteFirstPass()
	err = t.sortOldFailures(ctx)
	return t.sum, err
}

func (t *packageTest) list(label string, names ...string) {
	for _, name := range names {
		if name := t.qualify(t.pkg, name); !slices.Contains(t.sum.lists[label], name) {
			t.sum.lists[label] = append(t.sum.lists[label], name)
		}
	}
}

func (t *packageTest) runNew(ctx context.Context) error {
	result, err := t.testRun(t.new, t.binary).Do(ctx)
	if err != nil {
		return err
	}
	t.runs = append(t.runs, result)
	return nil
}

func (t *packageTest) comparison() testrun.Comparison {
	return testrun.Comparison{Old: t.base.runs, New: t.runs, Edited: t.testsEdited(t.pkg)}
}

// findRegressions sorts what is worse than before into the flaky and the broken.
// It runs whole passes again, since a test may fail only after those before it.
func (t *packageTest) findRegressions(ctx context.Context) error {
	regressed := func() bool { return len(t.comparison().Regressions()) > 0 }
	for pass := 2; pass <= passes && regressed(); pass++ {
		if err := t.runOld(ctx, t.pkg, pass); err != nil {
			return err
		}
	}
	hangs := len(t.runs[0].Hung()) > 0 // too slow to see twice
	for !hangs && len(t.runs) < passes && regressed() {
		if err := t.runNew(ctx); err != nil {
			return err
		}
	}
	var failures, lost []testrun.Regression
	for _, r := range t.comparison().Regressions() {
		always := r.Passes == len(t.runs)
		if r.Lost {
			// Subtests are lost with their parent.
			if always && !slices.ContainsFunc(lost, r.Within) {
				lost = append(lost, r)
			}
			continue
		}
		caused := always
		if !always && r.Place == "" {
			var err error
			if caused, err = t.newlyFlaky(ctx, r); err != nil {
				return err
			}
		}
		if !caused {
			t.list(flaky, r.Name)
		} else if len(failures) == 0 || failures[len(failures)-1].Name != r.Name {
			// A parent fails with its subtest, which says more.
			failures = append(slices.DeleteFunc(failures, r.Within), r)
		}
	}
	// A failure explains why the tests after it did not run.
	if len(failures) == 0 && len(lost) > 0 {
		t.sortLost(lost)
	}
	t.blame(failures)
	return nil
}

// newlyFlaky repeats a test that failed in only some passes, alone and on both
// sides. The change is at fault if it fails more than once, and never on the old side.
func (t *packageTest) newlyFlaky(ctx context.Context, r testrun.Regression) (bool, error) {
	if r.Name == testrun.Outside || t.base.binary == nil {
		return r.Passes > 1, nil
	}
	count := max(1, min(repeats, int(repeatTime/(t.runs[0].Elapsed+1))))
	fails := func(s *side, bin *binaries.Binary) (bool, error) {
		result, err := t.testRun(s, bin).Repeating(r.SteadyName(), count).Do(ctx)
		return err == nil && t.comparison().Shows(result, r), err
	}
	if before, err := fails(t.old, t.base.binary); before || err != nil {
		return false, err
	}
	if r.Passes > 1 {
		return true, nil
	}
	return fails(t.new, t.binary)
}

// sortLost blames the change for the tests that no longer run, unless a setting has
// taken them away, or they are not there: those went with the code that they tested.
func (t *packageTest) sortLost(lost []testrun.Regression) {
	declared := t.declaredTests(t.pkg)
	for _, r := range lost {
		switch {
		case t.ownTests || !slices.Contains(declared, testrun.TopLevel(r.Name)):
			t.list(dropped, r.Name)
		case len(t.files) == 0:
			t.list(turnedOff, r.Name)
		default:
			t.blame([]testrun.Regression{r})
		}
	}
}

func (t *packageTest) blame(regressions []testrun.Regression) {
	for _, r := range regressions {
		phrase := fmt.Sprintf("%s %s", t.qualify(t.pkg, r.Name), whatHappened(r))
		if r.Test.Message != "" {
			phrase += ": " + r.Test.Summary()
		}
		t.sum.broken = append(t.sum.broken, phrase)
	}
}

func whatHappened(r testrun.Regression) string {
	switch {
	case r.Lost && r.Test.Outcome == testrun.Skipped:
		return "now skips"
	case r.Lost:
		return "no longer runs"
	case r.Place != "":
		return "failed before too, but now reports more at " + r.Place
	case r.Test.Outcome == testrun.Crashed:
		return "crashes"
	case r.Test.Outcome == testrun.Hung:
		return "did not end in time"
	}
	return "fails"
}

// noteFirstPass counts the new side's tests, and sees that they ran.
func (t *packageTest) noteFirstPass() {
	result := t.runs[0]
	t.list(flooding, result.Names(func(test testrun.Test) bool { return test.Flooded })...)
	if result.LeftChildren {
		t.sum.lists[leaky] = []string{t.pkg.ImportPath}
	}
	t.sum.notRun = t.incomplete(t.pkg, result, "")
	if t.sum.notRun != nil && t.optsOut(t.pkg, result) {
		t.sum.notRun, t.sum.noneRun = nil, t.sum.notRun
		t.sum.lists[optedOut] = []string{t.pkg.ImportPath}
	}
	if result.Began() && !result.NoMatch {
		t.sum.matched = true
		t.sum.passed, t.sum.skipped = result.Count(testrun.Passed), result.Count(testrun.Skipped)
	}
}
