package prove

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/overlaid"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// coverage checks that something executed each changed block, and a use of each
// changed constant, variable and type. The equivalence
// run comes first, as it is needed anyway; tests and the program are asked about the rest.
func (c *change) coverage(ctx context.Context) (report.Gate, error) {
	if len(c.changedPackages()) == 0 {
		return skipped("no package's code changed"), nil
	}
	result, err := c.search(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	executed := maps.Clone(result.Executed)
	missed := func(optional bool) (places []string) {
		for id, block := range c.blocks.Blocks {
			if block.Changed && !executed[id] && (block.OnlyFails || c.blocks.LiesIn(block, c.stock)) == optional {
				places = append(places, fmt.Sprintf("%s:%d", c.new.Project.Rel(block.File), block.Line))
			}
		}
		if !optional {
			unused := c.blocks.Unused(executed)
			for _, name := range slices.Sorted(maps.Keys(unused)) {
				places = append(places, fmt.Sprintf("a use of %s (%s:%d)", name, c.new.Project.Rel(unused[name].File), unused[name].Line))
			}
		}
		return places
	}
	changed := len(slices.DeleteFunc(slices.Clone(c.blocks.Blocks), func(b blocks.Block) bool { return !b.Changed }))
	used := slices.Sorted(maps.Keys(c.blocks.Unused(nil)))
	if changed == 0 && len(used) == 0 {
		return skipped("no statement changed, nor anything that one in these packages uses"), nil
	}
	var trouble string
	if len(missed(false)) > 0 {
		if trouble, err = c.probe(ctx, executed, func() bool { return len(missed(false)) == 0 }); err != nil {
			return report.Gate{}, err
		}
	}
	code, excused := missed(false), missed(true)
	excuse := "only return an error"
	if len(c.stock) > 0 {
		excuse += " or are a rule's own guards"
	}
	switch {
	case len(code) > 0 && result.Difference != nil:
		return skipped("the generated inputs stopped at a difference"), nil
	case len(code) > 0:
		return failed("%s", sentence("nothing executed "+report.Some(slices.Compact(code)), trouble, listing("not given generated inputs", result.Skipped))), nil
	case changed == 0:
		return passed("no statement changed, and code that uses %s ran", report.Some(used)), nil
	case len(excused) > 0:
		return passed("%d of %s ran; the rest %s: %s", changed-len(excused), report.Plural(changed, "changed block"), excuse, report.Some(excused)), nil
	}
	return passed("%s", counted(changed, "changed block", "ran", "ran")), nil
}

// probe adds the blocks that the program and the tests execute, until done is
// satisfied. It also says what kept it from looking.
func (c *change) probe(ctx context.Context, executed map[int]bool, done func() bool) (trouble string, err error) {
	log, err := c.old.Project.Go.Scratch.Write("hits", nil)
	if err != nil {
		return "", err
	}
	v := c.new.With(c.blocks.Instrument(func(id int) bool {
		return !executed[id] && (c.blocks.Blocks[id].Changed || c.blocks.Blocks[id].Uses != nil)
	}))
	v = v.With(overlaid.Logging(v.Project.Go.GOROOT))
	v.RunEnv = append(slices.Clip(v.RunEnv), overlaid.HitsFile+"="+log)

	var runs []func() error
	if c.opts.Program != nil {
		runs = append(runs, func() error { return c.probeProgram(ctx, v) })
	}
	// A package's own tests are the likeliest to reach its code.
	changed := c.changedPackages()
	for _, own := range []bool{true, false} {
		for _, pkg := range c.tested() {
			if _, ok := changed[pkg.ImportPath]; ok == own {
				runs = append(runs, func() error { return c.probeTests(ctx, v, pkg) })
			}
		}
	}
	for _, run := range runs {
		err := run()
		if broken, ok := err.(*workload.BuildError); ok {
			trouble = fmt.Sprintf("%s does not build with probes: %s", broken.Pkg, broken.First())
		} else if err != nil {
			return "", err
		}
		hits, err := os.ReadFile(log)
		if err != nil {
			return "", err
		}
		for ; len(hits) >= 4; hits = hits[4:] {
			executed[int(binary.LittleEndian.Uint32(hits))] = true
		}
		if done() {
			break
		}
	}
	return trouble, nil
}

func (c *change) probeProgram(ctx context.Context, v variant.Variant) error {
	bin, err := workload.BuildProgram(ctx, v, c.mainPackage(v), workload.BuildOptions{Strip: true})
	if err != nil {
		return err
	}
	defer bin.Remove()
	_, err = c.opts.Program.Run(ctx, bin, workload.ProgramRun{Timeout: c.programPatience(1)})
	return err
}

func (c *change) probeTests(ctx context.Context, v variant.Variant, pkg *gotool.Package) error {
	bin, err := c.new.buildTests(ctx, v, pkg, workload.BuildOptions{Strip: true})
	if err != nil {
		return err
	}
	defer bin.Remove()
	run := c.testRun(c.new, bin)
	run.Patience, run.StopAtHang = max(run.Patience, oldPatience), true
	_, err = run.Do(ctx)
	return err
}
