package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/race"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/datarace"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

// raceEnv overrides a GORACE that would send the reports elsewhere or stop at the first.
const raceEnv = "GORACE=halt_on_error=0 atexit_sleep_ms=0"

// findRaces runs the workloads briefly under the race detector, with the tests that bear on them.
func (d *diagnosis) findRaces(ctx context.Context, workloads *catalog.Catalog) error {
	// Repeating the tests' calls shows nothing that the tests do not.
	others := slices.DeleteFunc(workloads.Listed(), func(w workload.Workload) bool { return w.Info().Calls != nil })
	// Benchmarks do not run after a test has failed, so each kind has a process.
	for _, set := range slices.Concat(workload.ByTarget(workloads.Tests), workload.ByTarget(others)) {
		target := set[0].Info().Target
		d.Progress.Step("looking for races in %s", target.Pkg)
		bin, err := d.Binaries.Get(ctx, d.variant, target, binaries.Options{Race: true})
		if failed, ok := errors.AsType[*binaries.BuildError](err); ok {
			d.Report.Warn("Races were not looked for, because %s does not build with -race: %s", target.Pkg, strings.TrimSpace(failed.Output))
			return nil
		}
		if err != nil {
			return err
		}
		if err := d.addRaces(ctx, bin, set); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(d.Report.Findings, func(f report.Finding) bool { return f.Cause == datarace.Rule.ID }) {
		d.Report.Gates = append(d.Report.Gates, report.Gate{Gate: "race", Status: report.Passed, Detail: "no race showed in the code that ran"})
	}
	return nil
}

func (d *diagnosis) addRaces(ctx context.Context, bin *binaries.Binary, set []workload.Workload) error {
	const atLeast = 5 * time.Second // the user asked for this, so it runs even if profiling took the budget
	name := set[0].Info().Name
	if len(set) > 1 {
		name = "tests of " + bin.Pkg.ImportPath
	}
	run := workload.Run{Also: set, Time: 50 * time.Millisecond, Env: []string{raceEnv}, Timeout: max(d.budget.Left(), atLeast)}
	res, err := set[0].Run(ctx, bin, run)
	if err != nil && workload.AsFailure(err) == nil { // a race makes a benchmark fail
		return err
	}
	if res.TimedOut {
		d.Report.Warn("The budget ended the search for races in %s early.", name)
	}
	for _, found := range race.Parse(res.Output()) {
		f := d.raceFinding(found, name)
		if !slices.ContainsFunc(d.Report.Findings, func(known report.Finding) bool { return known.Cause == f.Cause && known.Place == f.Place }) {
			d.Report.Findings = append(d.Report.Findings, f)
		}
	}
	return nil
}

// raceFinding stands at the write, where one side only reads.
func (d *diagnosis) raceFinding(r race.Race, name string) report.Finding {
	first, second := r.Current, r.Previous
	if !strings.HasSuffix(first.Op, "write") && len(second.Stack) > 0 {
		first, second = second, first
	}
	here, stack := d.describe(first)
	there, otherStack := d.describe(second)
	f := report.Finding{Cause: datarace.Rule.ID, Place: cmp.Or(here, there), Cost: report.Cost{Workload: name}, Why: datarace.Rule.Why, Remedy: datarace.Rule.Remedy}
	f.Message = fmt.Sprintf("this %s races with another goroutine's %s", first.Op, cmp.Or(second.Op, "access"))
	if there.File != "" && here.File != "" {
		f.Message += fmt.Sprintf(" at %s:%d", there.File, there.Line)
	}
	f.Details = []string{stack, otherStack}
	return f
}

// describe returns the user's nearest line in an access, and its stack as text.
func (d *diagnosis) describe(a race.Access) (report.Place, string) {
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
	for i, place := range finding.Places(d.variant, frames, false) {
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
