package prove

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/overlaid"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// coverage checks that something executed each changed block, and a use of each
// changed constant, variable and type. The equivalence run comes first, as it is
// needed anyway; tests and the program are asked about the rest.
func (c *change) coverage(ctx context.Context) (report.Gate, error) {
	if len(c.changedPackages()) == 0 {
		return nothingToCheck("no package's code changed"), nil
	}
	result, err := c.search(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	changed := len(slices.DeleteFunc(slices.Clone(c.blocks.Blocks), func(b blocks.Block) bool { return !b.Changed }))
	used := slices.Sorted(maps.Keys(c.blocks.Unused(nil)))
	if changed == 0 && len(used) == 0 {
		return nothingToCheck("no statement changed, nor anything that one in these packages uses"), nil
	}
	executed := maps.Clone(result.Executed)
	probeErr := c.probe(ctx, executed)
	required, optional := c.unexecuted(executed)
	switch {
	case len(required) > 0 && result.Difference != nil:
		return skipped("the generated inputs stopped at a difference"), nil
	case probeErr != nil:
		return report.Gate{}, probeErr
	case len(required) > 0:
		return failed("%s", sentence("nothing executed "+report.Some(slices.Compact(required)), listing("not given generated inputs", result.Skipped))), nil
	case changed == 0:
		return passed("no statement changed, and code that uses %s ran", report.Some(used)), nil
	case len(optional) > 0:
		why := "only return an error"
		if len(c.ruleCode) > 0 {
			why += " or are a rule's own guards"
		}
		return passed("%d of %s ran; the rest %s: %s", changed-len(optional), report.Plural(changed, "changed block"), why, report.Some(optional)), nil
	}
	return passed("%s", counted(changed, "changed block", "ran", "ran")), nil
}

// unexecuted returns the places of the changed code that has not run: that which must, and that which need not.
func (c *change) unexecuted(executed map[int]bool) (required, optional []string) {
	place := func(b blocks.Block) string { return fmt.Sprintf("%s:%d", c.new.Project.Rel(b.File), b.Line) }
	for id, block := range c.blocks.Blocks {
		switch {
		case !block.Changed || executed[id]:
		case block.OnlyFails || c.blocks.LiesIn(block, c.ruleCode):
			optional = append(optional, place(block))
		default:
			required = append(required, place(block))
		}
	}
	unused := c.blocks.Unused(executed)
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		required = append(required, fmt.Sprintf("a use of %s (%s)", name, place(unused[name])))
	}
	return required, optional
}

// probe adds the blocks that the program and the tests execute, until none that must run is left.
func (c *change) probe(ctx context.Context, executed map[int]bool) error {
	done := func() bool {
		required, _ := c.unexecuted(executed)
		return len(required) == 0
	}
	if done() {
		return nil
	}
	log, err := c.old.Project.Go.Scratch.Write("hits", nil)
	if err != nil {
		return err
	}
	v := c.new.With(c.blocks.Instrument(func(id int) bool {
		return !executed[id] && (c.blocks.Blocks[id].Changed || c.blocks.Blocks[id].Uses != nil)
	}))
	v = v.With(overlaid.Logging(v.Project.Go.GOROOT))
	v.RunEnv = append(slices.Clip(v.RunEnv), overlaid.HitsFile+"="+log)

	var runs []func() error
	if c.program != nil {
		runs = append(runs, func() error {
			result, err := c.runNewProgram(ctx, v)
			if err == nil && result.TimedOut {
				return problem.New("the program did not end with pitstop's coverage probes").
					Advise("It is not known whether the changed code runs. Add a test that reaches it, or give the program a smaller input.")
			}
			return err
		})
	}
	// A package's own tests are the likeliest to reach its code.
	changed := c.changedPackages()
	for _, own := range []bool{true, false} {
		for _, pkg := range c.tested() {
			if _, ok := changed[pkg.ImportPath]; ok == own && len(c.wantedTests(pkg)) > 0 {
				runs = append(runs, func() error { return c.probeTests(ctx, v, pkg) })
			}
		}
	}
	// A run that fails matters only if the others leave something unexecuted.
	var firstErr error
	for _, run := range runs {
		err := run()
		if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
			err = problem.New("%s does not build with pitstop's coverage probes", broken.Pkg).Showing(broken.Output).
				Advise("It is not known whether the changed code runs. If the package builds under go test, please report this as a fault in pitstop.")
		}
		firstErr = cmp.Or(firstErr, err)
		hits, err := os.ReadFile(log)
		if err != nil {
			return err
		}
		for ; len(hits) >= 4; hits = hits[4:] {
			executed[int(binary.LittleEndian.Uint32(hits))] = true
		}
		if done() {
			return nil
		}
	}
	return firstErr
}

func (c *change) probeTests(ctx context.Context, v variant.Variant, pkg *gotool.Package) error {
	bin, err := c.new.copy.BuildTests(ctx, v, pkg, stripped)
	if err != nil {
		return err
	}
	defer bin.Remove()
	run := c.testRun(c.new, bin)
	run.Patience *= slowdown
	result, err := run.Do(ctx)
	if err != nil {
		return err
	}
	return c.incomplete(pkg, result, "with pitstop's coverage probes")
}
