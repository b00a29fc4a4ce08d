package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// The labels under which the tests gate lists what it does not hold against the change.
const (
	failedBefore = "failing before the change too"
	flaky        = "flaky"
	dropped      = "no longer run"
	optedOut     = "not run, since TestMain exits first, as it did before"
	flooding     = "flooding the output"
	leaky        = "leaving processes behind, which were stopped"
)

// The labels under which it lists what it could not check.
const (
	turnedOff = "not run with the new settings"
	tooLarge  = "looked for by tests that skip or fail, and too large for pitstop's copy of your tree"
)

// A tally is what the tests of one package, or of several, showed.
type tally struct {
	matched bool // -run found a test
	passed  int
	skipped int
	// broken holds a phrase for each test that the change breaks.
	broken []string
	lists  map[string][]string // names of tests, by label
	// notRun says why tests that were asked for did not run. A broken test matters more.
	notRun error
	// noneRun is like notRun, but counts only if no test of another package passes.
	noneRun error
}

func (t *tally) add(other tally) {
	t.matched = t.matched || other.matched
	t.passed += other.passed
	t.skipped += other.skipped
	t.broken = append(t.broken, other.broken...)
	t.notRun = cmp.Or(t.notRun, other.notRun)
	t.noneRun = cmp.Or(t.noneRun, other.noneRun)
	for label, names := range other.lists {
		t.lists[label] = append(t.lists[label], names...)
	}
}

// tests checks that go test would be no less content than before, and that a program does what it did.
func (c *change) tests(ctx context.Context) (report.Gate, error) {
	message, err := c.newVetError(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	if message != "" {
		return failed("go test refuses the change: %s", message), nil
	}
	tallies, err := eachPackage(ctx, c.tested(), c.testPackage)
	if err != nil {
		return report.Gate{}, err
	}
	sum := tally{lists: map[string][]string{}}
	for _, t := range tallies {
		sum.add(t)
	}
	gate, err := c.testsVerdict(sum)
	if err != nil || gate.Status == report.Failed {
		return gate, err
	}
	if c.program != nil && !c.ownTests {
		program, err := c.sameProgram(ctx)
		if err != nil || program.Status == report.Failed {
			return program, err
		}
		gate = passed("%s", sentence(gate.Detail, program.Detail))
	}
	for _, label := range []string{failedBefore, flaky, dropped, optedOut, flooding, leaky} {
		gate.Detail = sentence(gate.Detail, listing(label, sum.lists[label]))
	}
	gate.Detail = sentence(gate.Detail, listing("the tests write into the tree, and ran in a copy", c.new.copy.Written()))
	gate = leftOver(gate, "Make those tests run with the new settings too.", listing(turnedOff, sum.lists[turnedOff]))
	gate = leftOver(gate, "Name the folder in a string in the tests, as in \"../../fixtures\", and it is copied whatever its size.", listing(tooLarge, sum.lists[tooLarge]))
	gate = leftOver(gate, "Run pitstop compare -prove in their own module.", listing("not tested, since this module does not require all that they import", c.unbuildableImporters()))
	return leftOver(gate, "Have the code do the same whether or not it is under test, and leave alone what only tests use.", c.codeDoubts()...), nil
}

// codeDoubts says how the new code may be tested otherwise than the old, although the tests are the same.
func (c *change) codeDoubts() []string {
	if c.ownTests {
		return nil // they were looked for with the old tests
	}
	var clauses []string
	for _, doubt := range sides.CodeDoubts(c.old.Variant, c.new.Variant, c.files) {
		clauses = append(clauses, doubt.Text)
	}
	return clauses
}

func (c *change) testsVerdict(sum tally) (report.Gate, error) {
	if len(sum.broken) > 0 {
		var others []string
		for _, phrase := range sum.broken[1:] {
			name, _, _ := strings.Cut(phrase, ": ")
			others = append(others, name)
		}
		return failed("%s", sentence(sum.broken[0], listing("also", others))), nil
	}
	if sum.notRun != nil {
		return report.Gate{}, sum.notRun
	}
	if sum.passed == 0 && sum.noneRun != nil {
		return report.Gate{}, sum.noneRun
	}
	if c.flags.Run != "" && !sum.matched {
		var declared []string
		for _, pkg := range c.tested() {
			declared = append(declared, c.declaredTests(pkg)...)
		}
		if len(declared) > 0 {
			return report.Gate{}, problem.New("-run %s matches no test of the packages that the change reaches", problem.Quote(c.flags.Run)).
				Showing(strings.Join(declared, "\n")).Advise("No test ran. Mend -run in -testflags or GOFLAGS, or leave it out.")
		}
	}
	switch {
	case sum.passed > 0:
		return passed("%s", counted(sum.passed, "test", "passes", "pass")), nil
	case len(c.reached) == 0:
		return nothingToCheck("the change reaches no package"), nil
	case len(sum.lists[failedBefore]) > 0:
		return skipped("no test passes").SettledBy("Mend the tests that fail without the change too."), nil
	case sum.skipped > 0:
		return skipped("no tests ran: %s", counted(sum.skipped, "test", "skips itself", "skip themselves")).
			SettledBy("Give the tests what they need to run, or add one that needs nothing."), nil
	}
	return skipped("no tests ran").SettledBy("Add a test of the changed code to %s.", report.Some(project.ImportPaths(c.reached))), nil
}

// optsOut reports whether a package that the change only reaches ends with status 0 before its
// first test, on both sides. That is how a TestMain skips tests that need a database.
func (c *change) optsOut(pkg *gotool.Package, result *testrun.Result) bool {
	_, changed := c.changedPackages()[pkg.ImportPath]
	before := c.baseline(pkg).runs
	if changed || result.NoMatch || len(before) == 0 {
		return false
	}
	return len(result.Tests)+len(before[0].Tests) == 0
}

// incomplete returns an error if a pass, made in the way that how says, left out tests that were asked for.
func (c *change) incomplete(pkg *gotool.Package, result *testrun.Result, how string) error {
	cause := strings.TrimSpace("did not run " + how)
	outside := result.Tests[testrun.Outside]
	filtered := c.flags.Run != "" || c.flags.Skip != ""
	switch {
	case result.Unfinished:
		return c.notRun(pkg, cause+": these do not end in time, or keep ending the process", strings.Join(result.Names(testrun.Test.Bad), "\n"))
	case result.Began():
		return nil
	case how != "" && c.optsOut(pkg, result):
		return nil // the tests gate has said so
	case result.NoMatch && filtered:
		return nil // the patterns may be meant for another package
	case outside.Outcome == testrun.Hung:
		return c.notRun(pkg, cause+": init or TestMain did not end in time", result.Preamble)
	case strings.Contains(result.Preamble, "\nUsage of "):
		complaint, _, _ := strings.Cut(result.Preamble, "\nUsage of ")
		return problem.New("the tests of %s %s: the test binary refuses its flags", pkg.ImportPath, cause).Showing(complaint).
			Advise("Mend -testflags or GOFLAGS. They take the flags of go test.").Try("go help testflag")
	case outside.Bad():
		return c.notRun(pkg, cause+": the test binary failed before its first test", result.Preamble)
	}
	return c.notRun(pkg, cause+": the test binary exited with status 0 before its first test", result.Preamble)
}

// notRun returns the error for a package whose tests did not run, or nil if none of them was asked for.
func (c *change) notRun(pkg *gotool.Package, cause, evidence string) error {
	wanted := c.wantedTests(pkg)
	if len(wanted) == 0 {
		return nil
	}
	goTest := []string{"go", "test"}
	for _, word := range slices.Concat(c.new.Project.Flags, []string{pkg.ImportPath}, c.opts.TestFlags) {
		goTest = append(goTest, problem.Quote(word))
	}
	return problem.New("the tests of %s %s", pkg.ImportPath, cause).Showing(evidence).
		Advise("The change is not checked without them. Make them run, or leave them out by name with -testflags -skip=PATTERN: %s.", report.Some(wanted)).
		Try("%s", strings.Join(slices.Compact(goTest), " "))
}

// qualify names the package too where the change reaches several.
func (c *change) qualify(pkg *gotool.Package, name string) string {
	if len(c.tested()) > 1 {
		return fmt.Sprintf("%s in %s", name, pkg.ImportPath)
	}
	return name
}
