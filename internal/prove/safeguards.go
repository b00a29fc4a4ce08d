package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/prove/safeguards"
	"github.com/pitstop/pitstop/internal/report"
)

// safeguardGates gives each kind of safeguard the gate that answers for it, and what would settle one that is dropped.
var safeguardGates = []struct {
	kind         safeguards.Kind
	gate, settle string
}{
	{safeguards.Concurrency, Race, "Guard it again, with the lock or with sync/atomic."},
	{safeguards.Effect, Equivalence, "Put the safeguard back, there or in every caller: no comparison of results can show that it is not needed."},
	{safeguards.Resource, Resources, "Close or wait for it before the call returns."},
	{safeguards.Setting, Resources, "Leave the runtime's settings to whoever runs the program; compare -env measures one."},
}

// withSource adds to a gate's result what only the source shows.
func (c *change) withSource(ctx context.Context, g report.Gate) (report.Gate, error) {
	if g.Gate == Coverage {
		unbuilt := listing("changed, and left out of this build", sides.Unbuilt(c.old.Variant, c.new.Variant, c.files))
		return leftOver(g, "Run pitstop with the -tags, or on the system, that those files are for.", unbuilt), nil
	}
	for _, entry := range safeguardGates {
		if entry.gate != g.Gate || g.Status == report.Failed {
			continue
		}
		findings, err := c.droppedSafeguards(ctx)
		if err != nil {
			return g, err
		}
		var clauses []string
		for _, f := range findings {
			if f.Kind != entry.kind {
				continue
			}
			// A library has no say in the settings of the programs that import it.
			if f.Kind == safeguards.Setting && !f.OnOldSide && !f.InMain {
				return report.Gate{Gate: g.Gate, Status: report.Failed, Detail: c.describe(f) + ", which holds for every program that imports it"}, nil
			}
			clauses = append(clauses, c.describe(f))
		}
		g = leftOver(g, entry.settle, clauses...)
	}
	return g, nil
}

func (c *change) describe(f safeguards.Finding) string {
	if f.OnOldSide {
		return fmt.Sprintf("%s (%s:%d on the old side)", f.What, c.old.Project.Rel(f.Position.Filename), f.Position.Line)
	}
	return fmt.Sprintf("%s (%s:%d)", f.What, c.new.Project.Rel(f.Position.Filename), f.Position.Line)
}

// droppedSafeguards reads the source once for all the gates.
func (c *change) droppedSafeguards(ctx context.Context) ([]safeguards.Finding, error) {
	if c.dropped != nil {
		return *c.dropped, nil
	}
	// A safeguard may lie in a package that a changed one calls, or move to one.
	var paths []string
	for changed := range c.changedPackages() {
		for _, s := range []*side{c.old, c.new} {
			if pkg := s.Project.Package(changed); pkg != nil {
				paths = append(append(paths, changed), pkg.Imports...)
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	old, err := c.old.load(ctx, paths)
	if err != nil {
		return nil, err
	}
	new, err := c.new.load(ctx, paths)
	if err != nil {
		return nil, err
	}
	findings := safeguards.Compare(old, new)
	c.dropped = &findings
	return findings, nil
}

// load type-checks those of the packages that are the user's on this side, and that have code besides tests.
func (s *side) load(ctx context.Context, paths []string) ([]*packages.Package, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		pkg := s.Project.Package(path)
		return pkg == nil || len(pkg.GoFiles)+len(pkg.CgoFiles) == 0
	})
	if key := strings.Join(paths, " "); key != s.loadedPaths {
		pkgs, err := s.Load(ctx, false, paths...)
		if err != nil {
			return nil, err
		}
		s.loaded, s.loadedPaths = pkgs, key
	}
	return s.loaded, nil
}
