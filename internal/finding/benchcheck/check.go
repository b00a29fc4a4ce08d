// Package benchcheck says whether benchmarks measure anything, and is the bench command.
//
// The source only raises suspicions. Each fault is then shown by a measurement
// or by the compiler's output, so a sound benchmark in an unusual style costs a
// little time, and no finding.
package benchcheck

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Result holds the faults of a suite's benchmarks.
type Result struct {
	// Findings has one entry for each faulty line, in order of position.
	Findings []report.Finding
	invalid  map[benchID]report.Finding
}

type benchID struct{ pkg, name string }

func idOf(bm workload.Benchmark) benchID { return benchID{bm.Pkg.ImportPath, bm.Name} }

// Invalid returns the fault that makes a benchmark's figures meaningless, if it has one.
// Set-up repeated inside the loop may be meant, so it is a finding but not such a fault.
func (r *Result) Invalid(bm workload.Benchmark) (report.Finding, bool) {
	f, ok := r.invalid[idOf(bm)]
	return f, ok
}

// Warn adds a warning for each finding, for commands whose findings are about other things.
func (r *Result) Warn(to *report.Report) {
	for _, f := range r.Findings {
		to.Warn("%s: %s [%s]. pitstop bench shows the evidence and the repair.", f.Position(), f.Message, f.Cause)
	}
}

// A subject is one benchmark and the source that it runs.
type subject struct {
	workload.Benchmark
	bin *workload.Binary
	*leaf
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

type checker struct {
	job     *job.Job
	variant variant.Variant
	result  *Result
}

// Check looks for faults in the suite's benchmarks, which were built from v. It
// measures for at most a fifth of the job's budget, and warns of what that left unchecked.
func Check(ctx context.Context, j *job.Job, v variant.Variant, suite *workload.Suite) (*Result, error) {
	return check(ctx, j, v, suite, cmp.Or(j.Budget/5, time.Minute), cmp.Or(j.Budget/50, time.Minute))
}

func check(ctx context.Context, j *job.Job, v variant.Variant, suite *workload.Suite, limit, spare time.Duration) (*Result, error) {
	j.Progress.Step("checking the benchmarks")
	c := &checker{job: j, variant: v, result: &Result{invalid: map[benchID]report.Finding{}}}
	subjects, err := c.subjects(ctx, suite)
	if err == nil {
		err = c.deadCode(ctx, subjects)
	}
	if err == nil {
		err = c.measureAll(ctx, subjects, limit, spare)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(c.result.Findings, func(a, b report.Finding) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return c.result, nil
}

// measureAll runs the probes, the cheap ones first. Those that cannot make a benchmark invalid get no more than spare.
func (c *checker) measureAll(ctx context.Context, subjects []subject, limit, spare time.Duration) error {
	var unchecked []string
	deadline := time.Now().Add(limit)
	for _, p := range probes {
		if soon := time.Now().Add(spare); p.harmless && soon.Before(deadline) {
			deadline = soon
		}
		cleared := map[*leaf]int{}
		for _, s := range subjects {
			if _, invalid := c.result.Invalid(s.Benchmark); invalid || cleared[s.leaf] >= p.siblings || !p.suspects(s) {
				continue
			}
			if time.Now().After(deadline) {
				if (!p.harmless || spare >= limit) && !slices.Contains(unchecked, s.Name) {
					unchecked = append(unchecked, s.Name)
				}
				continue
			}
			c.job.Progress.Tick("checking %s", s.Name)
			f, err := p.confirm(c, ctx, s)
			// A benchmark that fails under a probe is reported by whoever measures it.
			if _, failed := errors.AsType[*workload.Failure](err); err != nil && !failed {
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
		c.job.Report.Warn("Time ran out, so %s not fully checked for faults: %s. Raise -budget, or choose with -bench.",
			report.Were(len(unchecked), "benchmark"), report.Some(unchecked))
	}
	return nil
}

// A probe is a suspicion drawn from the source, and the measurement that settles it.
type probe struct {
	suspects func(subject) bool
	confirm  func(*checker, context.Context, subject) (*fault, error)
	// siblings is how many sound benchmarks clear the others that share their source.
	siblings int
	// harmless is set where its faults leave the benchmark valid.
	harmless bool
}

var probes = []probe{
	{subject.readsNEarly, (*checker).earlyN, 1, false},
	{subject.lacksLoop, (*checker).noLoop, 3, false},
	{subject.hasTimedSetup, (*checker).setupOnce, 6, false},
	{subject.feedsOnN, (*checker).growth, 3, false},
	{subject.hasSizedSetup, (*checker).setupSized, 2, false},
	{subject.hasSetupInLoop, (*checker).setupInLoop, 2, true},
}

// subjects pairs each benchmark with the leaves whose names fit it best.
func (c *checker) subjects(ctx context.Context, suite *workload.Suite) ([]subject, error) {
	var paths []string
	for _, bm := range suite.Benchmarks {
		paths = append(paths, bm.Pkg.ImportPath)
	}
	leaves, err := c.load(ctx, slices.Compact(paths))
	if err != nil {
		return nil, err
	}
	var subjects []subject
	seen := map[benchID]bool{}
	for _, bm := range suite.Benchmarks {
		if seen[idOf(bm)] {
			continue // at another GOMAXPROCS
		}
		seen[idOf(bm)] = true
		var best []*leaf
		bestFit := 1
		for _, l := range leaves[benchID{bm.Pkg.ImportPath, bm.Func()}] {
			if fit := l.name.fit(bm.Name); fit > bestFit {
				best, bestFit = []*leaf{l}, fit
			} else if fit == bestFit {
				best = append(best, l)
			}
		}
		for _, l := range best {
			if l.body != nil {
				subjects = append(subjects, subject{bm, suite.Binary(bm.Pkg), l, len(best) > 1})
			}
		}
	}
	return subjects, nil
}

// load returns the leaves of every top-level benchmark in the packages.
func (c *checker) load(ctx context.Context, paths []string) (map[benchID][]*leaf, error) {
	leaves := map[benchID][]*leaf{}
	if len(paths) == 0 {
		return leaves, nil
	}
	pkgs, err := c.variant.Load(ctx, variant.Syntax, true, paths...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range pkgs {
		if !slices.Contains(paths, pkg.ForTest) {
			continue
		}
		src := newSource(pkg)
		for _, decl := range src.funcs {
			if decl.Recv == nil && strings.HasPrefix(decl.Name.Name, "Benchmark") && src.inTestFile(decl) {
				leaves[benchID{pkg.ForTest, decl.Name.Name}] = src.leaves(decl)
			}
		}
	}
	return leaves, nil
}

// record adds a fault. Benchmarks that share the faulty line share the finding.
func (c *checker) record(s subject, f fault) {
	start, end := s.src.fset.Position(f.node.Pos()), s.src.fset.Position(f.node.End())
	finding := report.Finding{
		Cause:   f.rule.ID,
		Place:   report.Place{Pkg: s.Pkg.ImportPath, Func: rule.FuncNameAt(s.src.cursor(f.node)), File: c.variant.Project.Rel(start.Filename), Line: start.Line},
		Cost:    report.Cost{Share: f.share, Unit: report.UnitTime, Workload: s.Name},
		Message: s.Name + " " + f.message, Why: f.rule.Why, Remedy: cmp.Or(f.remedy, f.rule.Remedy),
		Details: []string{f.evidence},
	}
	if start.Line == end.Line {
		finding.Column, finding.EndColumn = start.Column, end.Column
	}
	if _, known := c.result.Invalid(s.Benchmark); !known && !f.tolerable {
		c.result.invalid[idOf(s.Benchmark)] = finding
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
