// Package benchcheck says whether benchmarks measure anything.
//
// The source only raises suspicions. Each fault is then shown by a measurement
// or by the compiler's output, so a sound benchmark in an unusual style costs a
// little time, and no finding.
package benchcheck

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Result holds the faults of some benchmarks.
type Result struct {
	// Findings has one entry for each faulty line, in order of position.
	Findings []report.Finding
	// Warnings say what could not be checked.
	Warnings []string
	invalid  map[benchID]report.Finding
}

type benchID struct{ pkg, name string }

func idOf(info workload.Info) benchID { return benchID{info.Target.Pkg, info.Name} }

// Invalid returns the fault that makes a benchmark's figures meaningless, if it has one.
// Set-up repeated inside the loop may be meant, so it is a finding but not such a fault.
func (r *Result) Invalid(info workload.Info) (report.Finding, bool) {
	f, ok := r.invalid[idOf(info)]
	return f, ok
}

// AsWarnings returns the warnings, and one for each finding, for commands whose findings are about other things.
func (r *Result) AsWarnings() []string {
	warnings := slices.Clone(r.Warnings)
	for _, f := range r.Findings {
		warnings = append(warnings, fmt.Sprintf("%s: %s [%s]. pitstop bench shows the evidence and the repair.", f.Position(), f.Message, f.Cause))
	}
	return warnings
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// A benchmark is a workload that loops, and the source that it runs.
type benchmark struct {
	workload.Info
	*leaf
	run func(context.Context, workload.Run) (workload.Outcome, error)
	// ambiguous is set where the name fits more than one leaf.
	ambiguous bool
}

// A fault is a finding before it has its place.
type fault struct {
	rule     *rule.Rule
	node     ast.Node
	message  string // follows the benchmark's name
	evidence string
	remedy   string // the rule's if empty
	share    *float64
	// tolerable is set where the benchmark stays valid.
	tolerable bool
}

// Options say where the benchmarks come from, and how long the checks may measure for.
type Options struct {
	Variant variant.Variant
	// Builder has binaries of the variant.
	Builder  workload.Builder
	Progress *progress.Meter
	// Limit is for all the measurements, and HarmlessLimit for those that cannot make a benchmark invalid.
	Limit, HarmlessLimit time.Duration
}

type checker struct {
	Options
	result *Result
}

// Check looks for faults in those of the workloads that loop, and were written by the user.
func Check(ctx context.Context, workloads []workload.Workload, opts Options) (*Result, error) {
	c := &checker{Options: opts, result: &Result{invalid: map[benchID]report.Finding{}}}
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w workload.Workload) bool { return !w.Info().Loops || w.Info().Calls != nil })
	if len(workloads) == 0 {
		return c.result, nil
	}
	c.Progress.Step("checking the benchmarks")
	deadline := time.Now().Add(c.Limit)
	benchmarks, err := c.benchmarks(ctx, workloads)
	if err == nil {
		err = c.deadCode(ctx, benchmarks)
	}
	if err == nil {
		err = c.measureAll(ctx, benchmarks, deadline)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(c.result.Findings, func(a, b report.Finding) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return c.result, nil
}

// measureAll runs the probes, the cheap ones first.
func (c *checker) measureAll(ctx context.Context, benchmarks []benchmark, deadline time.Time) error {
	var unchecked []string
	// Reading the source may have taken the time, and the cheap probes matter most.
	if soon := time.Now().Add(c.Limit / 2); soon.After(deadline) {
		deadline = soon
	}
	for _, p := range probes {
		if soon := time.Now().Add(c.HarmlessLimit); p.harmless && soon.Before(deadline) {
			deadline = soon
		}
		cleared := map[*leaf]int{}
		for _, s := range benchmarks {
			if _, invalid := c.result.Invalid(s.Info); invalid || !p.suspects(s) {
				continue
			}
			if cleared[s.leaf] >= p.siblings {
				continue
			}
			if time.Now().After(deadline) {
				wasWanted := !p.harmless || c.HarmlessLimit >= c.Limit
				if wasWanted && !slices.Contains(unchecked, s.Name) {
					unchecked = append(unchecked, s.Name)
				}
				continue
			}
			c.Progress.Tick("checking %s", s.Name)
			f, err := p.confirm(c, ctx, s)
			// A benchmark that fails under a probe is reported by whoever measures it.
			if err != nil && workload.AsFailure(err) == nil {
				return err
			}
			if f != nil {
				c.record(s, *f)
			}
			if f == nil || p.harmless {
				cleared[s.leaf]++
			}
		}
	}
	if len(unchecked) > 0 {
		c.result.warn("Time ran out, so %s not fully checked for faults: %s. Raise -budget, or choose with -bench.",
			report.Were(len(unchecked), "benchmark"), report.Some(unchecked))
	}
	return nil
}

// A probe is a suspicion drawn from the source, and the measurement that settles it.
type probe struct {
	suspects func(benchmark) bool
	confirm  func(*checker, context.Context, benchmark) (*fault, error)
	// siblings is how many sound benchmarks clear the others that share their source.
	siblings int
	// harmless is set where its faults leave the benchmark valid.
	harmless bool
}

var probes = []probe{
	{benchmark.readsNEarly, (*checker).earlyN, 1, false},
	{benchmark.lacksLoop, (*checker).noLoop, 3, false},
	{benchmark.hasTimedSetup, (*checker).setupOnce, 6, false},
	{benchmark.feedsOnN, (*checker).growth, 3, false},
	{benchmark.hasSizedSetup, (*checker).setupSized, 2, false},
	{benchmark.hasSetupInLoop, (*checker).setupInLoop, 2, true},
}

// benchmarks pairs each workload with the leaves whose names fit it best.
func (c *checker) benchmarks(ctx context.Context, workloads []workload.Workload) ([]benchmark, error) {
	var paths []string
	for _, set := range workload.ByTarget(workloads) {
		paths = append(paths, set[0].Info().Target.Pkg)
	}
	leaves, err := c.load(ctx, paths)
	if err != nil {
		return nil, err
	}
	var benchmarks []benchmark
	seen := map[benchID]bool{}
	for _, w := range workloads {
		bm := w.Info()
		if seen[idOf(bm)] {
			continue // at another GOMAXPROCS
		}
		seen[idOf(bm)] = true
		run := func(ctx context.Context, how workload.Run) (workload.Outcome, error) {
			bin, err := c.Builder.Binary(ctx, bm.Target)
			if err != nil {
				return workload.Outcome{}, err
			}
			return w.Run(ctx, bin, how)
		}
		function, _, _ := strings.Cut(bm.Name, "/")
		var best []*leaf
		bestFit := 1
		for _, l := range leaves[benchID{bm.Target.Pkg, function}] {
			if fit := l.name.fit(bm.Name); fit > bestFit {
				best, bestFit = []*leaf{l}, fit
			} else if fit == bestFit {
				best = append(best, l)
			}
		}
		for _, l := range best {
			if l.body != nil {
				benchmarks = append(benchmarks, benchmark{bm, l, run, len(best) > 1})
			}
		}
	}
	return benchmarks, nil
}

// load returns the leaves of every top-level benchmark in the packages.
func (c *checker) load(ctx context.Context, paths []string) (map[benchID][]*leaf, error) {
	leaves := map[benchID][]*leaf{}
	pkgs, err := c.Variant.Load(ctx, true, paths...)
	if err != nil {
		return nil, err
	}
	program := analysis.NewProgram(pkgs, c.Variant.ReadFile)
	for _, pkg := range pkgs {
		if !slices.Contains(paths, pkg.ForTest) || program.Package(pkg.Types) == nil {
			continue
		}
		src := &source{program.Package(pkg.Types)}
		for decl := range analysis.Nodes[*ast.FuncDecl](src.Package) {
			if decl.Recv == nil && strings.HasPrefix(decl.Name.Name, "Benchmark") && src.InTest(decl) {
				leaves[benchID{pkg.ForTest, decl.Name.Name}] = src.leaves(decl)
			}
		}
	}
	return leaves, nil
}

// record adds a fault. Benchmarks that share the faulty line share the finding.
func (c *checker) record(s benchmark, f fault) {
	start, end := s.src.Fset.Position(f.node.Pos()), s.src.Fset.Position(f.node.End())
	finding := report.Finding{
		Cause:   f.rule.ID,
		Place:   report.Place{Pkg: s.Target.Pkg, Func: s.src.FuncName(f.node), File: c.Variant.Project.Rel(start.Filename), Line: start.Line},
		Cost:    report.Cost{Share: f.share, Unit: report.UnitTime, Workload: s.Name},
		Message: s.Name + " " + f.message, Why: f.rule.Why, Remedy: cmp.Or(f.remedy, f.rule.Remedy),
		Details: []string{f.evidence},
	}
	if start.Line == end.Line {
		finding.Column, finding.EndColumn = start.Column, end.Column
	}
	if _, known := c.result.Invalid(s.Info); !known && !f.tolerable {
		c.result.invalid[idOf(s.Info)] = finding
	}
	same := func(other report.Finding) bool { return other.Cause == finding.Cause && other.Place == finding.Place }
	i := slices.IndexFunc(c.result.Findings, same)
	if i < 0 {
		c.result.Findings = append(c.result.Findings, finding)
		return
	}
	const mostNamed = 5
	switch first := &c.result.Findings[i]; {
	case first.Workload == s.Name:
	case len(first.Details) <= mostNamed:
		first.Details = append(first.Details, "also in "+s.Name)
	case len(first.Details) == mostNamed+1:
		first.Details = append(first.Details, "and in others")
	}
}
