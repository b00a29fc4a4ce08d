package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A change is two sides, what differs between them, and their binaries.
type change struct {
	*sides.Pair
	sides measure.Sides
	// fallbacks are tried in order for a workload that those sides lack: both with the
	// tests that the change adds, and then the new side with all of its own.
	fallbacks []measure.Sides
	// named is set where the user chose the packages.
	named bool
}

func (c *comparison) openChange(ctx context.Context, revisions, patterns []string) (*change, error) {
	setsProcs := func(entry string) bool { return strings.HasPrefix(entry, "GOMAXPROCS=") }
	if len(c.CPUs) > 0 && slices.ContainsFunc(c.Env, setsProcs) {
		return nil, problem.New("-cpu sets GOMAXPROCS on both sides, so -env GOMAXPROCS would change nothing").Advise("Give one or the other.")
	}
	tool, err := gotool.Find(ctx, c.Dir, nil, c.Scratch)
	if err != nil {
		return nil, err
	}
	req := sides.Request{
		Go: tool, BuildFlags: c.BuildFlags(), Patterns: patterns, Revisions: revisions, Env: c.Env, Flags: c.Flags,
		OnlyBenchmarks: c.Program == nil && !c.Prove, RunsTests: c.Prove, Progress: c.Progress,
	}
	if c.Patch != "" {
		req.Patch, req.PatchName = c.Path(c.Patch), c.Patch
	}
	pair, err := sides.Make(ctx, req)
	if err != nil {
		return nil, err
	}
	c.Report.Warnings = append(c.Report.Warnings, pair.Warnings...)
	c.Project = pair.Variants[sides.New].Project
	built := func(both [2]variant.Variant) measure.Sides {
		return measure.Sides{c.Binaries.Side(both[sides.Old]), c.Binaries.Side(both[sides.New])}
	}
	ch := &change{Pair: pair, sides: built(pair.Variants), named: len(patterns) > 0}
	if pair.Tests == nil {
		return ch, nil
	}
	if pair.Tests.Added != nil {
		ch.fallbacks = append(ch.fallbacks, built(*pair.Tests.Added))
	}
	ch.fallbacks = append(ch.fallbacks, built([2]variant.Variant{pair.Variants[sides.Old], pair.Tests.Own}))
	return ch, nil
}
