package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/prove/usage"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// usageRunTime is how long a workload that loops runs at first.
	usageRunTime = 50 * time.Millisecond
	// usageTime is when no further workload is started.
	usageTime = 6 * time.Second
)

const settleResources = "Bound what is kept, and give back or finish what is started before the call returns."

// A subject is something that runs the changed code on either side.
type subject struct {
	name string
	run  usage.Subject
}

// errNoReading is wrapped by the error of a subject that did not run to its end.
var errNoReading = errors.New("could not be measured")

// resources checks that the cost which left the timer has not gone elsewhere.
func (c *change) resources(ctx context.Context) (report.Gate, error) {
	// With -env and -flags, the settings are the change, and the user's own choice.
	if len(c.files) == 0 || len(c.reached) == 0 {
		return nothingToCheck("no code changed"), nil
	}
	gate, err := c.compareUsage(ctx)
	if err != nil || gate.Status == report.Failed {
		return gate, err
	}
	grown, err := c.growthOnFreshInputs(ctx)
	if err != nil || grown.Status == report.Failed {
		return grown, err
	}
	if grown.Status == report.Partial && gate.Status == report.Passed {
		gate = grown
	}
	settings, err := c.changedDefaults(ctx)
	return leftOver(gate, "Make that change in a commit of its own: it bears on all the code, and a library's go.mod sets nothing for its importers.", settings...), err
}

func (c *change) compareUsage(ctx context.Context) (report.Gate, error) {
	probed := &probedSides{change: c, built: map[probedKey]*binaries.Binary{}}
	defer probed.remove()
	subjects := probed.subjects(ctx)
	var measured, excesses, unmeasured []string
	var spent time.Duration
	for _, s := range subjects {
		if spent-probed.building > usageTime || len(excesses) > 0 {
			break
		}
		start := time.Now()
		found, err := usage.Compare(s.run)
		spent += time.Since(start)
		if errors.Is(err, errNoReading) {
			unmeasured = append(unmeasured, fmt.Sprintf("%s %v", s.name, err))
			continue
		}
		if err != nil {
			return report.Gate{}, err
		}
		measured = append(measured, s.name)
		for _, excess := range found {
			if excess.Leak {
				return failed("in %s, the new side %s", s.name, excess.What), nil
			}
			excesses = append(excesses, fmt.Sprintf("in %s, the new side %s", s.name, excess.What))
		}
	}
	switch {
	case len(subjects) == 0:
		return skipped("no test or workload runs the changed code").SettledBy("Add a benchmark or a test of it."), nil
	case len(excesses) > 0:
		return partial("%s", sentence(excesses...)).SettledBy(settleResources), nil
	case len(unmeasured) > 0:
		return partial("%s", sentence(unmeasured...)).SettledBy("Make it run for any number of operations, or leave it out with -bench."), nil
	}
	gate := passed("not much more is held or left running, with the same settings, in %s", report.Some(measured))
	if rest := len(subjects) - len(measured); rest > 0 {
		gate.Detail += fmt.Sprintf("; there was no time for %d more", rest)
	}
	return gate, nil
}

// probedSides builds both sides' binaries with the probe, as they are needed.
type probedSides struct {
	*change
	built    map[probedKey]*binaries.Binary
	building time.Duration
}

type probedKey struct {
	side   int
	target binaries.Target
}

func (p *probedSides) remove() {
	for _, bin := range p.built {
		bin.Remove()
	}
}

func (p *probedSides) side(i int) *side { return [2]*side{p.old, p.new}[i] }

func (p *probedSides) binary(ctx context.Context, i int, target binaries.Target) (*binaries.Binary, error) {
	key := probedKey{i, target}
	if p.built[key] != nil {
		return p.built[key], nil
	}
	start := time.Now()
	v := usage.WithProbe(p.side(i).Variant, target)
	v.RunEnv = p.old.RunEnv // so that only the code's own settings differ
	// With the timer, the packages are those that were compiled for the measurement.
	bin, err := binaries.Build(ctx, v, target, binaries.Options{Strip: true, Timer: true})
	p.building += time.Since(start)
	if err == nil {
		p.built[key] = bin
	}
	return bin, err
}

// subjects returns the workloads that the change reaches, one of each benchmark first. Where there are none, the tests stand in.
func (p *probedSides) subjects(ctx context.Context) []subject {
	var first, rest []subject
	seen := map[string]bool{}
	for _, w := range p.workloads {
		info := w.Info()
		if !slices.ContainsFunc(p.reachedBefore(), func(pkg *gotool.Package) bool { return pkg.ImportPath == info.Target.Pkg }) {
			continue
		}
		s := subject{info.Name, func(side, ops int) (usage.Reading, error) { return p.runWorkload(ctx, w, side, ops) }}
		function, _, _ := strings.Cut(info.Name, "/")
		if seen[info.Target.Pkg+function] {
			rest = append(rest, s)
		} else {
			first = append(first, s)
		}
		seen[info.Target.Pkg+function] = true
	}
	if len(first) > 0 {
		// The last of a benchmark's cases is usually its largest.
		slices.Reverse(rest)
		return append(first, rest...)
	}
	for _, pkg := range p.tested() {
		if old := p.old.Project.Package(pkg.ImportPath); old != nil && old.HasTests() && len(p.wantedTests(pkg)) > 0 {
			first = append(first, subject{"the tests of " + pkg.ImportPath, func(side, _ int) (usage.Reading, error) { return p.runTests(ctx, pkg, side) }})
		}
	}
	return first
}

func (p *probedSides) runWorkload(ctx context.Context, w workload.Workload, side, ops int) (usage.Reading, error) {
	bin, err := p.binary(ctx, side, w.Info().Target)
	if err != nil {
		return usage.Reading{}, err
	}
	file := p.old.Project.Go.Scratch.Path("usage")
	out, err := w.Run(ctx, bin, workload.Run{N: ops, Time: usageRunTime, Env: usage.Env(bin.Variant, file), Profiled: true})
	if workload.AsFailure(err) != nil {
		return usage.Reading{}, fmt.Errorf("%w on the %s side: %s", errNoReading, sideNames[side], problem.FirstLine(err))
	}
	if err != nil {
		return usage.Reading{}, err
	}
	reading, err := readUsage(file, side)
	reading.CPU, reading.Wall = out.CPU, out.Wall
	if info := w.Info(); len(out.Samples) > 0 && (info.Loops || info.Serves) {
		reading.Ops = out.Samples[0].N
	}
	return reading, err
}

func (p *probedSides) runTests(ctx context.Context, pkg *gotool.Package, side int) (usage.Reading, error) {
	bin, err := p.binary(ctx, side, binaries.Tests(pkg))
	if err != nil {
		return usage.Reading{}, err
	}
	file := p.old.Project.Go.Scratch.Path("usage")
	run := p.testRun(p.side(side), bin)
	run.Env = append(run.Env, usage.Env(bin.Variant, file)...)
	if _, err := run.Do(ctx); err != nil {
		return usage.Reading{}, err
	}
	return readUsage(file, side)
}

var sideNames = [2]string{"old", "new"}

func readUsage(file string, side int) (usage.Reading, error) {
	reading, err := usage.Read(file)
	if err != nil {
		err = fmt.Errorf("%w on the %s side: the process ended without running Go's exit hooks", errNoReading, sideNames[side])
	}
	return reading, err
}
