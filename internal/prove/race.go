package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/race"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// raceProcs makes goroutines overlap even on one core.
	raceProcs = 4
	// raceSlowdown is how much slower the detector may make the code.
	raceSlowdown = 10
	// A package's benchmarks share benchmarksTime, each within these bounds.
	benchmarksTime     = 2 * time.Second
	shortest, longest  = 20 * time.Millisecond, 100 * time.Millisecond
	longestRaceReports = 8 << 20
)

// A raceRun is what the detector saw in one package.
type raceRun struct {
	races []race.Race
	ran   bool   // some test, benchmark or program did
	cut   bool   // a hang ended it early
	off   string // why this machine has no detector
	// notRun says why something that was asked for did not run. A new race matters more.
	notRun error
}

// noDetector matches how the go command says that it cannot build anything with -race.
var noDetector = regexp.MustCompile(`-race requires cgo|-race is not supported|(?m)^# runtime/(cgo|race)`)

// race checks that the tests, the benchmarks, the program and generated calls show no race that the old side lacks.
func (c *change) race(ctx context.Context) (report.Gate, error) {
	if len(c.reached) == 0 {
		return nothingToCheck("the change reaches no package"), nil
	}
	if c.noRace != "" {
		return c.withoutDetector(), nil
	}
	pkgs := c.tested()
	if c.program != nil {
		if main := c.new.Project.Package(c.program.Info().Target.Pkg); !slices.Contains(pkgs, main) {
			pkgs = append(pkgs, main)
		}
	}
	runs, err := eachPackage(ctx, pkgs, c.racePackage)
	if err != nil {
		return report.Gate{}, err
	}
	var ran bool
	var notRun error
	var old, cut []string
	for i, run := range runs {
		for _, r := range run.races {
			if !c.baseline(pkgs[i]).races[raceKey(c.new, r)] {
				return failed("new data race: %s", describeRace(c.new, r)), nil
			}
			old = append(old, describeRace(c.new, r))
		}
		ran, notRun, c.noRace = ran || run.ran, cmp.Or(notRun, run.notRun), cmp.Or(c.noRace, run.off)
		if run.cut {
			cut = append(cut, pkgs[i].ImportPath)
		}
	}
	if c.noRace != "" {
		return c.withoutDetector(), nil
	}
	if notRun != nil {
		return report.Gate{}, notRun
	}
	generated, cases, err := c.concurrentCalls(ctx)
	switch {
	case err != nil:
		return report.Gate{}, err
	case generated != nil:
		gate := failed("new data race: %s", generated.Summary)
		gate.Witness = generated.Test
		return gate, nil
	case !ran && cases == 0:
		return skipped("no test or benchmark ran under the race detector").SettledBy("Add a test that runs the changed code, and that builds with -race."), nil
	case len(old) > 0:
		return passed("%s", sentence("no new race", "before the change too: "+old[0], listing("not run to the end", cut))), nil
	}
	return passed("%s", sentence("no race", listing("not run to the end", cut))), nil
}

func (c *change) withoutDetector() report.Gate {
	return skipped("the race detector does not work here: %s", c.noRace).
		SettledBy("Run pitstop where go test -race works. That takes CGO_ENABLED=1 and, except on macOS, a C compiler.")
}

// racePackage runs the new side, and then the old until it has shown the same races or had its chances.
func (c *change) racePackage(ctx context.Context, pkg *gotool.Package) (raceRun, error) {
	run, err := c.detect(ctx, c.new, pkg)
	base, oldPkg := c.baseline(pkg), c.old.Project.Package(pkg.ImportPath)
	if err != nil || oldPkg == nil {
		return run, err
	}
	isNew := func(r race.Race) bool { return !base.races[raceKey(c.new, r)] }
	for base.raceRuns < passes && slices.ContainsFunc(run.races, isNew) {
		old, err := c.detect(ctx, c.old, oldPkg)
		if err != nil {
			return run, err
		}
		for _, r := range old.races {
			base.races[raceKey(c.old, r)] = true
		}
		// An old side with no race at all is not worth asking again.
		base.raceRuns++
		if len(base.races) == 0 {
			base.raceRuns++
		}
	}
	return run, nil
}

// detect runs all that a package has under the race detector.
func (c *change) detect(ctx context.Context, s *side, pkg *gotool.Package) (run raceRun, err error) {
	logs, err := c.old.Project.Go.Scratch.Mkdir("races")
	if err != nil {
		return run, err
	}
	defer os.RemoveAll(logs)
	// Reports go to files, where no flood of output can bury them.
	v := s.Variant
	v.RunEnv = append(slices.Clip(v.RunEnv), fmt.Sprintf(`GORACE=log_path="%s" atexit_sleep_ms=0 exitcode=0`, filepath.Join(logs, "race")))
	if pkg.HasTests() {
		err = run.noteBuildError(c.raceTests(ctx, s, v, pkg, &run))
	}
	if err == nil {
		err = run.noteBuildError(c.raceProgram(ctx, v, pkg, &run))
	}
	files, _ := os.ReadDir(logs)
	for _, file := range files {
		reports := s.copy.Unlocated(readHead(filepath.Join(logs, file.Name())))
		run.races = append(run.races, race.Parse(reports)...)
		if _, fatal, ok := strings.Cut(reports, "FATAL: ThreadSanitizer"); ok {
			run.off, _, _ = strings.Cut("ThreadSanitizer"+fatal, "\n")
		}
	}
	return run, err
}

// noteBuildError records why a build with -race failed. It returns any other error.
func (run *raceRun) noteBuildError(err error) error {
	broken, ok := errors.AsType[*binaries.BuildError](err)
	switch {
	case !ok:
		return err
	case noDetector.MatchString(broken.Output):
		run.off = broken.First()
	case strings.Contains(broken.Output, "[no test files]"): // they are all marked !race
	default:
		run.notRun = problem.New("%s does not build with -race", broken.Pkg).Showing(broken.Output).
			Advise("It was not checked for data races. Mend the errors above.")
	}
	return nil
}

func readHead(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, longestRaceReports))
	return string(data)
}

func (c *change) raceTests(ctx context.Context, s *side, v variant.Variant, pkg *gotool.Package, run *raceRun) error {
	bin, err := s.copy.BuildTests(ctx, v, pkg, binaries.Options{Race: true, Strip: true})
	if isBuildError(err) && c.baseline(pkg).broken && len(c.wantedTests(pkg)) == 0 {
		return nil // they do not build without -race either, and are not asked for
	}
	if err != nil {
		return err
	}
	defer bin.Remove()
	tests := c.testRun(s, bin)
	tests.Patience *= raceSlowdown
	tests.Flags.Timeout = raceSlowdown * tests.Flags.Limit()
	result, err := tests.Do(ctx)
	if err != nil {
		return err
	}
	run.ran = result.Count(testrun.Passed, testrun.Failed) > 0
	// Tests may opt out of -race, by a build tag or in TestMain. Failing to run is another matter.
	if result.Unfinished || result.Tests[testrun.Outside].Bad() {
		run.notRun = c.incomplete(pkg, result, "under the race detector")
	}

	inTests := c.workloadsOf(binaries.Tests(pkg))
	if len(inTests) == 0 {
		return nil
	}
	leave, err := tests.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	how := workload.Run{
		Also: inTests, Dir: tests.Dir, Timeout: 2 * firstPatience,
		Time: min(max(benchmarksTime/time.Duration(len(inTests)), shortest), longest),
		Env:  workload.ProcsEnv(raceProcs), TestArgs: []string{fmt.Sprint("-test.cpu=", raceProcs)},
	}
	for _, w := range inTests {
		how.Timeout += 3 * raceSlowdown * (longest + w.Info().Launch)
	}
	res, err := inTests[0].Run(ctx, bin, how)
	run.ran, run.cut = run.ran || res.OK(), run.cut || res.TimedOut
	if workload.AsFailure(err) != nil {
		return nil // a race makes it fail, and is in the detector's log
	}
	return err
}

func (c *change) workloadsOf(target binaries.Target) []workload.Workload {
	return slices.DeleteFunc(slices.Clone(c.workloads), func(w workload.Workload) bool { return w.Info().Target != target })
}

// raceProgram runs the workload that pkg is as a program, if there is one.
func (c *change) raceProgram(ctx context.Context, v variant.Variant, pkg *gotool.Package, run *raceRun) error {
	programs := c.workloadsOf(binaries.Program(pkg))
	if len(programs) == 0 {
		return nil
	}
	bin, err := binaries.Build(ctx, v, binaries.Program(pkg), binaries.Options{Race: true, Strip: true})
	if err != nil {
		return err
	}
	defer bin.Remove()
	// A race shows early, so a long run is not waited for.
	result, err := programs[0].Run(ctx, bin, workload.Run{Timeout: 2 * firstPatience, Env: workload.ProcsEnv(raceProcs)})
	run.ran, run.cut = true, run.cut || result.TimedOut
	if failure := workload.AsFailure(err); failure != nil {
		// A race may be why it failed, and is then in the detector's log.
		if !result.TimedOut {
			run.notRun = fmt.Errorf("under the race detector, %w", failure.Problem())
		}
		return nil
	}
	return err
}

// userFrame returns the place in the user's code of one side of a race.
func userFrame(v *side, a race.Access) (race.Frame, bool) {
	own := func(file string) bool {
		// With -trimpath, files go by their import path.
		return v.Project.PackageOf(file) != nil || v.Project.Package(filepath.ToSlash(filepath.Dir(file))) != nil
	}
	if frame, ok := a.First(own); ok {
		return frame, true
	}
	return a.First(func(string) bool { return true })
}

// raceKey names a race by its two functions, since an edit moves lines and renumbers closures.
func raceKey(v *side, r race.Race) string {
	var names []string
	for _, access := range []race.Access{r.Current, r.Previous} {
		frame, _ := userFrame(v, access)
		names = append(names, profile.Enclosing(frame.Func))
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func describeRace(v *side, r race.Race) string {
	var sides []string
	for _, access := range []race.Access{r.Current, r.Previous} {
		if frame, ok := userFrame(v, access); ok {
			sides = append(sides, fmt.Sprintf("%s at %s:%d", access.Op, v.Project.Rel(frame.File), frame.Line))
		}
	}
	return strings.Join(sides, " against ")
}
