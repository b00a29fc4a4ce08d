package prove

import (
	"context"

	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/replay"
)

// recordedCalls compares the sides on the calls that the tests make, with their data mutated.
func (c *change) recordedCalls(ctx context.Context) (*compared.Result, error) {
	if c.replayed != nil {
		return c.replayed, nil
	}
	r, err := c.replayer(ctx)
	if err != nil {
		return nil, err
	}
	c.replayed, err = r.Compare(ctx)
	return c.replayed, err
}

// replayer returns the one that all gates share, so that its binaries are built once.
func (c *change) replayer(ctx context.Context) (*replay.Replayer, error) {
	if c.replays != nil {
		return c.replays, nil
	}
	// The generated calls read both sides' code.
	if c.searched == nil {
		if _, err := c.generatedCalls(ctx); err != nil {
			return nil, err
		}
		return c.replayer(ctx) // they may have made it
	}
	change := replay.Change{
		Sides:  [2]variant.Variant{c.old.Variant, c.new.Variant},
		Copies: [2]*testdir.Copy{c.old.copy, c.new.copy},
		Blocks: [2]*blocks.Set{c.oldBlocks, c.blocks}, Graphs: c.searched.Graphs,
		Texts: c.searched.Texts, Numbers: c.searched.Numbers,
		Flags: c.flags, Hung: map[string][]string{}, Confined: c.searched.Unconfined == nil,
		Binaries: c.opts.Binaries, Rewriter: &c.rewriter,
	}
	for _, pkg := range c.tested() {
		if old := c.old.Project.Package(pkg.ImportPath); old == nil || !old.HasTests() {
			continue
		}
		change.Tested = append(change.Tested, pkg.ImportPath)
		for _, run := range c.baseline(pkg).runs {
			change.Hung[pkg.ImportPath] = append(change.Hung[pkg.ImportPath], run.Hung()...)
		}
	}
	c.replays = replay.New(change)
	return c.replays, nil
}

func (c *change) closeReplayer() {
	if c.replays != nil {
		c.replays.Close()
	}
}
