package prove

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/equiv"
	"github.com/pitstop/pitstop/internal/prove/ledger"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// comparers lists the ways to compare old and new behaviour, in the order in which they run.
var comparers = []func(*change, context.Context) (*compared.Result, error){
	(*change).generatedCalls,
	(*change).recordedCalls,
	(*change).programOutput,
}

// equivalence checks that old and new agree on every changed function, directly or through its callers.
func (c *change) equivalence(ctx context.Context) (report.Gate, error) {
	results, err := c.compareBehaviour(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	if difference := firstDifference(results); difference != nil {
		gate := failed("%s", difference.Summary)
		gate.Witness = difference.Test
		return gate, nil
	}
	var done []string
	for _, r := range results {
		if r.What != "" {
			done = append(done, "same results on "+r.What)
		}
	}
	gaps := slices.Concat(c.gapsInCode(), ledger.InFiles(c.old.Variant, c.new.Variant, c.files))
	switch {
	case len(gaps) > 0:
		return withGaps(done, gaps), nil
	case len(done) > 0:
		return passed("%s", sentence(done...)), nil
	}
	return nothingToCheck("no code that runs has changed"), nil
}

// withGaps is the result of the gate where something was not compared.
func withGaps(done []string, gaps []ledger.Gap) report.Gate {
	var names, remedies []string
	for _, gap := range gaps {
		names = append(names, fmt.Sprintf("%s (%s)", gap.Func, gap.Why))
		if !slices.Contains(remedies, gap.Remedy) {
			remedies = append(remedies, gap.Remedy)
		}
	}
	gate := partial("%s", sentence(append(done, listing("not compared", names))...))
	gate.Settle = remedies[0]
	if len(remedies) > 1 {
		gate.Settle += " The list of what was not compared says what would settle the rest."
	}
	for _, gap := range gaps {
		gate.Uncompared = append(gate.Uncompared, gap.Uncompared())
		gate.Witness = cmp.Or(gate.Witness, gap.Witness)
	}
	return gate
}

func firstDifference(results []*compared.Result) *compared.Difference {
	for _, r := range results {
		if r.Difference != nil {
			return r.Difference
		}
	}
	return nil
}

// compareBehaviour runs the comparers until one finds a difference, once for both of the gates that need them.
func (c *change) compareBehaviour(ctx context.Context) ([]*compared.Result, error) {
	if c.comparisons != nil || len(c.changedPackages()) == 0 {
		return c.comparisons, nil
	}
	start := time.Now()
	defer func() { c.searchTime = time.Since(start) }()
	for _, comparer := range comparers {
		result, err := comparer(c, ctx)
		if err != nil {
			c.comparisons = nil
			return nil, err
		}
		c.comparisons = append(c.comparisons, result)
		if result.Difference != nil {
			break
		}
	}
	return c.comparisons, nil
}

// gapsInCode returns the changed declarations that the comparisons so far have not covered.
func (c *change) gapsInCode() []ledger.Gap {
	if c.searched == nil {
		return nil
	}
	return c.ledger().Gaps(c.comparisons)
}

// ledger returns the account of what has changed. The generated calls must have run.
func (c *change) ledger() *ledger.Ledger {
	return &ledger.Ledger{
		Old:     ledger.Side{Project: c.old.Project, Graph: c.searched.Graphs[0], Blocks: c.oldBlocks},
		New:     ledger.Side{Project: c.new.Project, Graph: c.searched.Graphs[1], Blocks: c.blocks},
		Changed: c.searched.Changed, RuleCode: c.ruleCode, Unconfined: c.searched.Unconfined,
	}
}

// blockSets returns each side's blocks in the changed packages. A block's index is its probe's number.
func (c *change) blockSets() (old, next *blocks.Set, err error) {
	if c.blocks == nil {
		paths := slices.Sorted(maps.Keys(c.changedPackages()))
		if c.oldBlocks, err = blocks.Find(c.old.Variant, c.new.Variant, paths); err != nil {
			return nil, nil, err
		}
		c.oldBlocks.IncludeGuarded()
		c.blocks, err = blocks.Find(c.new.Variant, c.old.Variant, paths)
	}
	return c.oldBlocks, c.blocks, err
}

// generatedCalls compares the sides on inputs that are built from their types.
func (c *change) generatedCalls(ctx context.Context) (*compared.Result, error) {
	old, next, err := c.blockSets()
	if err != nil {
		return nil, err
	}
	c.searched, err = c.checker.Check(ctx, equiv.Change{
		New: c.new.Variant, Packages: c.changedPackages(), OldBlocks: old, NewBlocks: next,
		OtherWay: func(soFar *equiv.Result) (*compared.Result, error) {
			c.searched = soFar
			return c.recordedCalls(ctx)
		},
	})
	if err != nil {
		return nil, err
	}
	return &c.searched.Result, nil
}

// programOutput finds the blocks behind a program's output or a service's answers, which the tests gate has compared.
func (c *change) programOutput(ctx context.Context) (*compared.Result, error) {
	result := new(compared.Result)
	if c.program == nil || len(c.gapsInCode()) == 0 {
		return result, nil
	}
	probed, err := c.withProbes()
	if err != nil {
		return nil, err
	}
	outcome, err := c.runNewProgram(ctx, probed.Variant)
	if err != nil {
		return nil, probeFailure(err)
	}
	if outcome.TimedOut {
		return nil, problem.New("the program did not end with pitstop's coverage probes").
			Advise("It is not known whether the changed code runs. Add a test that reaches it, or give the program a smaller input.")
	}
	result.What = "a run of " + c.program.Info().Name
	result.New, err = probed.hits()
	return result, err
}
