package prove

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/testrun"
)

// sortOldFailures lists the failures that the old side has too, once plain go test is seen to have them.
func (t *packageTest) sortOldFailures(ctx context.Context) error {
	if t.sum.notRun != nil || len(t.base.runs) == 0 {
		return nil
	}
	failures := t.runs[0].Names(testrun.Test.Bad)
	for _, name := range failures {
		if message := t.runs[0].Tests[name].Message; t.isAboutTheCopy(message) {
			t.sum.notRun = t.notRun(t.pkg, "cannot be judged: "+name+" fails on a path in pitstop's copy of your tree", message)
			return nil
		}
	}
	if len(failures) > 0 && !t.base.confirmed {
		ours, err := t.failingOnlyVerbosely(ctx)
		if err != nil {
			return err
		}
		if len(ours) > 0 {
			t.sum.notRun = t.notRun(t.pkg, "cannot be judged: these fail under -v, which pitstop needs, and pass without it", strings.Join(ours, "\n"))
			return nil
		}
		t.base.confirmed = true
	}
	for _, name := range failures {
		if t.base.hasPassed(name) {
			t.list(flaky, name)
		} else {
			t.list(failedBefore, name)
		}
	}
	for _, name := range t.base.runs[0].Hung() {
		t.list(failedBefore, name+" (timed out)")
	}
	return nil
}

var (
	missingFile = regexp.MustCompile(`\b(?:open|l?stat|chdir|exec) (.+?): no such file or directory`)
	longSocket  = regexp.MustCompile(`\bunix\w* (.+?): \w+: invalid argument`)
)

// isAboutTheCopy reports whether a test's message names a path that would have worked in the user's tree.
func (t *packageTest) isAboutTheCopy(message string) bool {
	if match := longSocket.FindStringSubmatch(message); match != nil {
		const longestSocketPath = 103
		real := t.new.copy.Unlocated(match[1])
		return real != match[1] && len(real) <= longestSocketPath
	}
	match := missingFile.FindStringSubmatch(message)
	if match == nil {
		return false
	}
	inCopy := match[1]
	if !filepath.IsAbs(inCopy) {
		inCopy = filepath.Join(t.new.copy.Dir(t.pkg), inCopy)
	}
	_, copyErr := os.Lstat(inCopy)
	_, realErr := os.Lstat(t.new.copy.Unlocated(inCopy))
	return copyErr != nil && realErr == nil
}

// failingOnlyVerbosely returns the old side's tests that always fail under pitstop, and never under plain go test.
func (t *packageTest) failingOnlyVerbosely(ctx context.Context) (names []string, err error) {
	first := t.base.runs[0]
	names = first.Names(func(test testrun.Test) bool { return test.Bad() && test.Outcome != testrun.Hung })
	for range passes {
		if len(names) == 0 {
			break
		}
		if names, err = t.testRun(t.old, t.base.binary).PassingQuietly(ctx, names); err != nil || len(names) == 0 {
			return nil, err
		}
		// They may only be flaky.
		if err := t.runOld(ctx, t.pkg, passes); err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(names, t.base.hasPassed)
	}
	return names, nil
}

// hasPassed reports whether some pass of the old side saw no failure in a test.
func (b *baseline) hasPassed(name string) bool {
	return slices.ContainsFunc(b.runs, func(r *testrun.Result) bool {
		test, ok := r.Tests[name]
		if !ok {
			test = r.Tests[testrun.TopLevel(name)] // its name may hold a seed
		}
		return !test.Bad()
	})
}
