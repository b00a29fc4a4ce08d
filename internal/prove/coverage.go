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
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/overlaid"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// coverage checks that each changed block, and a use of each changed constant, variable and type,
// ran where its behaviour was checked: in a comparison, or in a test. What did not run is not known
// to be wrong, so this gate never fails. The comparisons come first, as they are needed anyway.
func (c *change) coverage(ctx context.Context) (report.Gate, error) {
	if len(c.changedPackages()) == 0 {
		return nothingToCheck("no package's code changed"), nil
	}
	results, err := c.compareBehaviour(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	changed := c.ledger().ChangedBlocks()
	used := slices.Sorted(maps.Keys(c.blocks.Unused(nil)))
	if len(changed) == 0 && len(used) == 0 {
		return nothingToCheck("no statement that can run has changed, nor anything that one uses"), nil
	}
	executed := maps.Clone(c.searched.Executed)
	for _, r := range results {
		maps.Copy(executed, r.New)
	}
	var probeErr error
	stopped := firstDifference(results) != nil
	if !stopped {
		probeErr = c.probe(ctx, changed, executed)
	}
	required, optional := c.unexecuted(changed, executed)
	switch {
	case len(required) > 0 && stopped:
		return skipped("the comparison stopped at a difference"), nil
	case probeErr != nil:
		return report.Gate{}, probeErr
	case len(required) > 0:
		places := report.Some(slices.Compact(required))
		return partial("nothing executed %s", places).SettledBy("Add a test that reaches %s.", places), nil
	case len(changed) == 0:
		return passed("no statement changed, and code that uses %s ran", report.Some(used)), nil
	case len(optional) > 0:
		why := "only return an error"
		for _, id := range changed {
			if excuse := c.blocks.Blocks[id].Excuse; !executed[id] && !strings.Contains(why, excuse) {
				why += " or " + excuse
			}
		}
		if len(c.ruleCode) > 0 {
			why += " or are a rule's own guards"
		}
		return passed("%d of %s ran; the rest %s: %s", len(changed)-len(optional), report.Plural(len(changed), "changed block"), why, report.Some(optional)), nil
	}
	return passed("%s", counted(len(changed), "changed block", "ran", "ran")), nil
}

// unexecuted returns the places of the changed code that has not run: that which must, and that which need not.
func (c *change) unexecuted(changed []int, executed map[int]bool) (required, optional []string) {
	place := func(b blocks.Block) string { return fmt.Sprintf("%s:%d", c.new.Project.Rel(b.File), b.Line) }
	for _, id := range changed {
		switch block := c.blocks.Blocks[id]; {
		case executed[id]:
		case block.OnlyFails, block.Excuse != "", c.blocks.LiesIn(block, c.ruleCode):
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

// probe adds the blocks that the tests execute, until none that must run is left.
func (c *change) probe(ctx context.Context, changed []int, executed map[int]bool) error {
	done := func() bool {
		required, _ := c.unexecuted(changed, executed)
		return len(required) == 0
	}
	if done() {
		return nil
	}
	probed, err := c.withProbes()
	if err != nil {
		return err
	}
	// A package's own tests are the likeliest to reach its code.
	var own, others []*gotool.Package
	for _, pkg := range c.tested() {
		if _, ok := c.changedPackages()[pkg.ImportPath]; ok {
			own = append(own, pkg)
		} else {
			others = append(others, pkg)
		}
	}
	// A run that fails matters only if the others leave something unexecuted.
	var firstErr error
	for _, pkg := range slices.Concat(own, others) {
		if len(c.wantedTests(pkg)) == 0 {
			continue
		}
		firstErr = cmp.Or(firstErr, probeFailure(c.probeTests(ctx, probed.Variant, pkg)))
		hits, err := probed.hits()
		if err != nil {
			return err
		}
		maps.Copy(executed, hits)
		if done() {
			return nil
		}
	}
	return firstErr
}

// A probed is the new side with a probe in each block, and the file in which its processes note them.
type probed struct {
	variant.Variant
	log string
}

func (c *change) withProbes() (probed, error) {
	log, err := c.old.Project.Go.Scratch.Write("hits", nil)
	v := c.new.With(c.blocks.Instrument()).With(overlaid.Logging(c.new.Project.Go.GOROOT))
	v.RunEnv = append(slices.Clip(v.RunEnv), overlaid.HitsFile+"="+log)
	return probed{v, log}, err
}

// hits returns the blocks that have run so far.
func (p probed) hits() (map[int]bool, error) {
	data, err := os.ReadFile(p.log)
	hits := map[int]bool{}
	for ; len(data) >= 4; data = data[4:] {
		hits[int(binary.LittleEndian.Uint32(data))] = true
	}
	return hits, err
}

// probeFailure keeps a failure to build with the probes from being taken for the change's own.
func probeFailure(err error) error {
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
		return problem.New("%s does not build with pitstop's coverage probes", broken.Pkg).Showing(broken.Output).
			Advise("It is not known whether the changed code runs. If the package builds under go test, please report this as a fault in pitstop.")
	}
	return err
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
