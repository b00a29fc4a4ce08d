package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/race"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/datarace"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// raceEnv overrides a GORACE that would send the reports elsewhere or stop at the first.
const raceEnv = "GORACE=halt_on_error=0 atexit_sleep_ms=0"

// racesInTests runs the named packages' tests, and their benchmarks briefly, under the race detector.
func (in *inquiry) racesInTests(ctx context.Context) error {
	for _, pkg := range in.Project.Named {
		if !pkg.HasTests() {
			continue
		}
		in.Progress.Step("looking for races in %s", pkg.ImportPath)
		bin, err := workload.BuildTests(ctx, in.variant, pkg, workload.BuildOptions{Race: true})
		if err != nil {
			return in.withoutDetector(err)
		}
		// Benchmarks do not run after a test has failed, so each kind has a process.
		for _, args := range [][]string{{"-test.run=."}, {"-test.run=^$", "-test.bench=" + cmp.Or(in.opts.Bench, "."), "-test.benchtime=50ms"}} {
			cmd := proc.Cmd{Path: bin.Path, Args: args, Dir: pkg.Dir, Env: append(in.variant.Environ(), raceEnv), Merge: true}
			if err := in.addRaces(ctx, cmd, "tests of "+pkg.ImportPath); err != nil {
				return err
			}
		}
	}
	in.noteNoRace()
	return nil
}

func (in *inquiry) racesInProgram(ctx context.Context, prog *workload.Program) error {
	in.Progress.Step("looking for races in %s", prog.Name())
	bin, err := workload.BuildProgram(ctx, in.variant, prog.Main, workload.BuildOptions{Race: true})
	if err != nil {
		return in.withoutDetector(err)
	}
	cmd, done, err := prog.Cmd(bin, workload.ProgramRun{Env: []string{raceEnv}})
	if err != nil {
		return err
	}
	defer done()
	if err := in.addRaces(ctx, cmd, prog.Name()); err != nil {
		return err
	}
	in.noteNoRace()
	return nil
}

// withoutDetector turns a failed build into a warning: the same code has just been built without -race.
func (in *inquiry) withoutDetector(err error) error {
	failed, ok := errors.AsType[*workload.BuildError](err)
	if !ok {
		return err
	}
	in.Report.Warn("Races were not looked for, because the race detector is not available here: %s", strings.TrimSpace(failed.Output))
	return nil
}

func (in *inquiry) noteNoRace() {
	if !slices.ContainsFunc(in.Report.Findings, func(f report.Finding) bool { return f.Cause == datarace.Rule.ID }) {
		in.Report.Gates = append(in.Report.Gates, report.Gate{Gate: "race", Status: report.Passed, Detail: "no race showed in the code that ran"})
	}
}

func (in *inquiry) addRaces(ctx context.Context, cmd proc.Cmd, name string) error {
	const atLeast = 5 * time.Second // the user asked for this, so it runs even if profiling took the budget
	cmd.Timeout = max(in.left(), atLeast)
	defer in.spend(time.Now())
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return err
	}
	if res.TimedOut {
		in.Report.Warn("The budget ended the search for races in %s early.", name)
	}
	for _, found := range race.Parse(res.Output()) {
		f := in.raceFinding(found, name)
		if !slices.ContainsFunc(in.Report.Findings, func(known report.Finding) bool { return known.Cause == f.Cause && known.Place == f.Place }) {
			in.Report.Findings = append(in.Report.Findings, f)
		}
	}
	return nil
}

// raceFinding stands at the write, where one side only reads.
func (in *inquiry) raceFinding(r race.Race, name string) report.Finding {
	first, second := r.Current, r.Previous
	if !strings.HasSuffix(first.Op, "write") && len(second.Stack) > 0 {
		first, second = second, first
	}
	here, stack := in.describe(first)
	there, otherStack := in.describe(second)
	f := report.Finding{Cause: datarace.Rule.ID, Place: cmp.Or(here, there), Cost: report.Cost{Workload: name}, Why: datarace.Rule.Why, Remedy: datarace.Rule.Remedy}
	f.Message = fmt.Sprintf("this %s races with another goroutine's %s", first.Op, cmp.Or(second.Op, "access"))
	if there.File != "" && here.File != "" {
		f.Message += fmt.Sprintf(" at %s:%d", there.File, there.Line)
	}
	f.Details = []string{stack, otherStack}
	return f
}

// describe returns the user's nearest line in an access, and its stack as text.
func (in *inquiry) describe(a race.Access) (report.Place, string) {
	calls := slices.Concat(a.Stack, a.Created)
	frames := make([]profile.Frame, len(calls))
	for i, call := range calls {
		frames[i] = profile.NewFrame(call.Func, call.File, call.Line)
	}
	var nearest report.Place
	lines := []string{fmt.Sprintf("%s by goroutine %d:", cmp.Or(a.Op, "access"), a.Goroutine)}
	if len(a.Stack) == 0 {
		lines = append(lines, "    (the detector no longer had this stack)")
	}
	for i, place := range finding.Places(in.variant, frames, false) {
		if i == len(a.Stack) {
			lines = append(lines, "  started by:")
		}
		frames[i].File = cmp.Or(place.File, frames[i].File)
		if frames[i].Pkg != "testing" {
			lines = append(lines, "    "+frames[i].Where())
		}
		nearest = cmp.Or(nearest, place)
	}
	return nearest, strings.TrimSuffix(strings.Join(lines, "\n"), "\n  started by:")
}
