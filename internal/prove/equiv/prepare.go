package equiv

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid"
	"github.com/pitstop/pitstop/internal/prove/overlaid/fixed"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

const (
	mostImporters = 3
	mostDataFiles = 40
	// What one case may take on the old side, and how many times as many steps on the new.
	oldSteps    = 1_000_000
	oldMemory   = 256 << 20
	newMemory   = 4 * oldMemory
	oldPatience = 500 * time.Millisecond
	leeway      = 20
)

// read returns the two sides' declarations, and the packages to call into.
// Those are the changed ones, and their importers if what they export has changed.
func (c *Checker) read(ctx context.Context, change Change) (old, next *codegraph.Graph, hosts []string, err error) {
	hosts = slices.Sorted(maps.Keys(change.Packages))
	if old, next, err = c.load(ctx, change.New, hosts); err != nil {
		return nil, nil, nil, err
	}
	moved := codegraph.NewSignatures(old, next)
	var importers []string
	for _, pkg := range change.New.Project.Own {
		affected := slices.ContainsFunc(pkg.Deps, func(dep string) bool { return moved[dep] })
		if affected && !slices.Contains(hosts, pkg.ImportPath) && len(importers) < mostImporters {
			importers = append(importers, pkg.ImportPath)
		}
	}
	if len(importers) > 0 {
		hosts = append(hosts, importers...)
		old, next, err = c.load(ctx, change.New, hosts)
	}
	return old, next, hosts, err
}

func (c *Checker) load(ctx context.Context, v variant.Variant, paths []string) (old, next *codegraph.Graph, err error) {
	var group errgroup.Group
	key := strings.Join(paths, " ")
	old = c.graphs[key]
	if old == nil {
		group.Go(func() (err error) {
			old, err = loadGraph(ctx, c.old, paths)
			return err
		})
	}
	group.Go(func() (err error) {
		next, err = loadGraph(ctx, v, paths)
		return err
	})
	if err = group.Wait(); err == nil {
		c.graphs[key] = old
	}
	return old, next, err
}

// loadGraph reads those of the packages that v has.
func loadGraph(ctx context.Context, v variant.Variant, paths []string) (*codegraph.Graph, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !hasCode(v, path) })
	if len(paths) == 0 {
		return new(codegraph.Graph), nil
	}
	return codegraph.Load(ctx, v, paths)
}

func hasCode(v variant.Variant, importPath string) bool {
	pkg := v.Project.Package(importPath)
	return pkg != nil && len(pkg.GoFiles)+len(pkg.CgoFiles) > 0
}

func (c *Checker) newSearch(ctx context.Context, change Change, host string, plan *calls.Plan, result *Result) (*search, error) {
	rng := rand.New(rand.NewPCG(1, 2))
	pool := gather(rng, plan, result.Graphs, change.New, host)
	pool.StressChange(result.Graphs, [2]*blocks.Set{change.OldBlocks, change.NewBlocks})
	s := &search{
		ctx: ctx, host: host, plan: plan, rng: rng, generator: calls.NewGenerator(plan, rng, pool),
		changedKeys: result.Changed, graphs: result.Graphs, blocks: [2]*blocks.Set{change.OldBlocks, change.NewBlocks},
		startup: [2]map[int]bool{{}, {}}, reached: [2]map[int]int{{}, {}}, executed: result.Executed,
		mostCases: enoughCases, hangs: map[*calls.Routine]int{}, works: map[*calls.Routine]bool{},
	}
	s.thresholds, s.novelThresholds = thresholds(s.graphs, s.changedKeys)
	for side, set := range s.blocks {
		s.changed[side] = set.Aims()
		reachable := plan.Reach(s.graphs[side])
		for id, block := range set.Blocks {
			if _, ok := reachable[block.Decl]; ok && s.changed[side][id] && !block.OnlyFails {
				s.wanted[side] = append(s.wanted[side], id)
			}
		}
	}
	s.numberUnchanged()
	s.hasBlocks = len(s.wanted[0])+len(s.wanted[1]) > 0
	if change.OtherWay != nil {
		s.otherWay = func() (*compared.Result, error) { return change.OtherWay(result) }
	}
	for _, t := range plan.Targets {
		s.targets = append(s.targets, newTarget(t))
	}
	var err error
	s.old, s.next, err = c.build(ctx, change, host, plan)
	// Both sides take turns in one folder, since its path may get into their results.
	room := &room{dir: c.old.Project.Go.Scratch.Path("calls"), confined: result.Unconfined == nil}
	s.old.room, s.next.room = room, room
	return s, err
}

// build links the harness into the host package on both sides, in place of its tests.
func (c *Checker) build(ctx context.Context, change Change, host string, plan *calls.Plan) (old, next *side, err error) {
	old = &side{blocks: len(change.OldBlocks.Blocks), steps: oldSteps, memory: oldMemory, patience: oldPatience, mayNotStart: true}
	next = &side{blocks: len(change.NewBlocks.Blocks), steps: leeway * oldSteps, memory: newMemory, patience: 4 * oldPatience}
	prepared := func(v variant.Variant, set *blocks.Set) variant.Variant {
		v, _ = fixed.With(withHarness(v, host, set.Instrument(), plan.Sources(true)))
		return v
	}
	var group errgroup.Group
	target, opts := binaries.Target{Pkg: host, Tests: true}, binaries.Options{Strip: true}
	group.Go(func() (err error) {
		old.binary, err = c.binaries.Get(ctx, prepared(c.old, change.OldBlocks), target, opts)
		return err
	})
	group.Go(func() (err error) {
		next.binary, err = binaries.Build(ctx, prepared(change.New, change.NewBlocks), target, opts)
		return err
	})
	return old, next, group.Wait()
}

// withHarness returns v with the probed files, and with the sources as the host's only tests.
func withHarness(v variant.Variant, host string, probed map[string][]byte, sources map[string]string) variant.Variant {
	pkg := v.Project.Package(host)
	tests := map[string][]byte{}
	for _, path := range testFiles(v, pkg) {
		tests[path] = nil
	}
	for name, source := range sources {
		tests[filepath.Join(pkg.Dir, name)] = []byte(source)
	}
	return v.With(probed).With(tests).With(overlaid.Files(v.Project.Go.GOROOT))
}

// testFiles lists a package's test files, whatever their build tags.
func testFiles(v variant.Variant, pkg *gotool.Package) []string {
	paths := slices.Collect(maps.Keys(v.Files))
	entries, _ := os.ReadDir(pkg.Dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(pkg.Dir, entry.Name()))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return filepath.Dir(path) != pkg.Dir || !strings.HasSuffix(path, "_test.go") })
}

func parseTests(v variant.Variant, pkg *gotool.Package) (files []*ast.File) {
	for _, path := range testFiles(v, pkg) {
		if src, err := v.ReadFile(path); err == nil {
			if file, err := parser.ParseFile(token.NewFileSet(), path, src, parser.SkipObjectResolution); err == nil {
				files = append(files, file)
			}
		}
	}
	return files
}

// records returns struct types for a package that reflects.
func records(v variant.Variant, host string) []string {
	pkg := v.Project.Package(host)
	if !slices.Contains(pkg.Imports, "reflect") {
		return nil
	}
	return seeds.Records(parseTests(v, pkg))
}

// gather collects the literals in the code that the plan reaches, in the package's tests and in its test data.
func gather(rng *rand.Rand, plan *calls.Plan, graphs [2]*codegraph.Graph, v variant.Variant, host string) *seeds.Pool {
	var code [2]seeds.Literals
	for i, g := range graphs {
		for _, key := range slices.Sorted(maps.Keys(plan.Reach(g))) {
			if d := g.Decls[key]; d != nil {
				for _, node := range d.Nodes {
					code[i].Add(node, d.Pkg.TypesInfo)
				}
			}
		}
	}
	var tests seeds.Literals
	pkg := v.Project.Package(host)
	for _, file := range parseTests(v, pkg) {
		tests.Add(file, nil)
	}
	files := 0
	filepath.WalkDir(filepath.Join(pkg.Dir, "testdata"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || files == mostDataFiles {
			return fs.SkipAll
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= seeds.LongestLiteral {
			data, _ := v.ReadFile(path)
			tests.AddText(string(data))
			files++
		}
		return nil
	})
	return seeds.NewPool(rng, &code[0], &code[1], &tests)
}
