package prove

import (
	"context"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/equiv"
	"github.com/pitstop/pitstop/internal/report"
)

// equivalence checks that the two sides agree on generated inputs.
func (c *change) equivalence(ctx context.Context) (report.Gate, error) {
	if len(c.changedPackages()) == 0 {
		return nothingToCheck("no package's code changed"), nil
	}
	result, err := c.search(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	var gate report.Gate
	switch {
	case result.Difference != nil:
		gate = failed("%s", result.Difference.Summary)
		gate.Witness = result.Difference.Test
	case result.Doubt != nil:
		gate = skipped("%s; its callers changed with it, and no difference was found through them", result.Doubt.Summary)
		gate.Witness = result.Doubt.Test
	case result.Unchanged:
		gate = nothingToCheck("no declaration changed")
	case result.Inputs == 0 && len(result.Skipped) == 0:
		gate = skipped("no function that both sides have leads to the change")
	case result.Inputs == 0:
		gate = skipped("%s", report.Some(result.Skipped))
	default:
		gate = passed("%s", sentence("same results on "+report.Plural(result.Inputs, "generated input")+" to "+report.Some(result.Compared),
			listing("not compared", result.Skipped)))
	}
	return gate, nil
}

// search runs the equivalence search once for both of the gates that need it.
func (c *change) search(ctx context.Context) (*equiv.Result, error) {
	if c.searched != nil {
		return c.searched, nil
	}
	changed := equiv.Change{New: c.new.Variant, Packages: c.changedPackages()}
	paths := slices.Sorted(maps.Keys(changed.Packages))
	var err error
	if c.blocks, err = blocks.Find(c.new.Variant, c.old.Variant, paths); err != nil {
		return nil, err
	}
	if changed.OldBlocks, err = blocks.Find(c.old.Variant, c.new.Variant, paths); err != nil {
		return nil, err
	}
	changed.NewBlocks = c.blocks
	c.searched, err = c.checker.Check(ctx, changed)
	return c.searched, err
}
