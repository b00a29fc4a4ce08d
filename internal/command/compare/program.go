package compare

import (
	"context"
	"fmt"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/workload"
)

// gatherProgram builds the program on both sides. Both run on the same input, in one folder.
func (c *comparison) gatherProgram(ctx context.Context) error {
	var err error
	if c.program, err = workload.OpenProgram(ctx, c.Job, c.change.project(measure.New), c.Program); err != nil {
		return err
	}
	identical := !c.change.Everywhere
	if c.change.sides[measure.New].Prebuilt == nil {
		identical = !c.change.Reaches(c.program.Main)
		c.Progress.Step("building %s", c.program.Main.ImportPath)
		if c.change.project(measure.Old).Package(c.program.Main.ImportPath) == nil {
			return fmt.Errorf("%s has no package %s", c.change.Names[measure.Old], c.program.Main.ImportPath)
		}
		if err := c.change.sides.Build(ctx, c.program.Main, true); err != nil {
			return c.brokenSide(err)
		}
	}
	for i, procs := range c.ProcsList() {
		if c.Shard.Has(i) {
			c.subjects = append(c.subjects, &measure.Program{Program: c.program, Sides: c.change.sides, Procs: procs, Identical: identical})
		}
	}
	return nil
}

func (c *comparison) warnOfProgram(p *measure.Program) {
	old, new := p.First[measure.Old], p.First[measure.New]
	if old != nil && !old.OK() {
		c.Report.Warn("%v. If that is an error, the figures are for a run that gave up.", old.Failure(p.Name()))
	}
	if old != nil && new != nil && old.StdoutDigest != new.StdoutDigest && !c.Prove {
		c.Report.Warn("The two sides printed different output. Give -prove to see whether the change is the reason.")
	}
}
