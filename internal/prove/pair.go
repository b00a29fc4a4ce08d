package prove

import (
	"context"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/progress"
)

// Pair puts a change through all the gates, also one that edits the tests.
//
// The old tests must pass on the new code, and then the change's own. The later
// gates compare the two sides, so they get the added tests only if both sides can run them.
func Pair(ctx context.Context, meter *progress.Meter, pair *sides.Pair, opts Options) ([]report.Gate, error) {
	both := pair.Variants
	p := New(meter, both[sides.Old], opts)
	first := []string{Build, Tests}
	results, err := p.Run(ctx, both[sides.New], pair.Files, first...)
	if err != nil || hasFailed(results) {
		return results, err
	}
	if edited := pair.Tests; edited != nil {
		if results, err = p.runOwnTests(ctx, edited, results); err != nil || hasFailed(results) {
			return results, err
		}
		if edited.Added != nil {
			both = *edited.Added
			p = New(meter, both[sides.Old], opts)
		}
	}
	var doubts []string
	for _, doubt := range pair.Doubts {
		doubts = append(doubts, doubt.Text)
	}
	results[0] = leftOver(results[0], "Commit those files, or have a //go:generate line make them.",
		listing("both sides are built from files that git ignores and that are newer than the old side, so an edit to them is not checked", pair.Unseen))
	results[1] = leftOver(results[1], "Keep the old tests' and benchmarks' values and checks, and change those in a commit of their own.", doubts...)
	later := slices.DeleteFunc(slices.Clone(Names), func(name string) bool { return slices.Contains(first, name) })
	rest, err := p.Run(ctx, both[sides.New], pair.Files, later...)
	return append(results, rest...), err
}

// runOwnTests adds the tests as the change has them to the results of the build and tests gates.
func (p *Prover) runOwnTests(ctx context.Context, edited *sides.EditedTests, results []report.Gate) ([]report.Gate, error) {
	p.ownTests = true
	own, err := p.Run(ctx, edited.Own, edited.Files, Build, Tests)
	p.ownTests = false
	if err != nil {
		return results[:len(own)], err
	}
	last := len(own) - 1
	if hasFailed(own) {
		own[last].Detail = "with the change's own tests, " + own[last].Detail
		return append(results[:last], own[last]), nil
	}
	tests := &results[last]
	tests.Detail = sentence("with the old tests, "+tests.Detail, "with the change's own, "+own[last].Detail,
		listing("adapted to compile", edited.Adapted), listing("gone with the code that they used", edited.Gone))
	// Where there were no tests, the new ones are all that can be asked for.
	if tests.Status == report.Skipped && own[last].Status == report.Passed {
		*tests = passed("%s", tests.Detail)
	}
	return results, nil
}

func hasFailed(results []report.Gate) bool {
	return slices.ContainsFunc(results, func(g report.Gate) bool { return g.Status == report.Failed })
}

// leftOver adds to a gate's result some clauses on what it did not check, and what would settle that. Empty ones add nothing.
func leftOver(g report.Gate, settle string, clauses ...string) report.Gate {
	unchecked := sentence(slices.Clone(clauses)...)
	if unchecked == "" || g.Status == report.Failed {
		return g
	}
	if !g.Incomplete() {
		g.Status, g.NothingToCheck = report.Partial, false
	}
	g.Detail = sentence(unchecked, g.Detail)
	g.Settle = strings.TrimSpace(settle + " " + g.Settle)
	return g
}
