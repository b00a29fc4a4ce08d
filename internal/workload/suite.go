package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// ErrNoBenchmarks matches the error for packages that build and declare no benchmark.
var ErrNoBenchmarks = errors.New("no benchmarks")

type noBenchmarks struct{ error }

func (noBenchmarks) Is(target error) bool { return target == ErrNoBenchmarks }

// A Suite is the benchmarks of a variant's named packages that ran once without failing.
type Suite struct {
	Benchmarks []Benchmark
	Failures   []*Failure
	// Spent is the time that running them took, which counts against the budget. Building does not.
	Spent    time.Duration
	binaries map[string]*Binary
}

// Binary returns the test binary of a package that has benchmarks in the suite.
func (s *Suite) Binary(pkg *gotool.Package) *Binary { return s.binaries[pkg.ImportPath] }

// Add adds benchmarks, and the binary that has them.
func (s *Suite) Add(bin *Binary, benchmarks ...Benchmark) {
	if s.binaries == nil {
		s.binaries = map[string]*Binary{}
	}
	s.binaries[bin.Pkg.ImportPath], s.Benchmarks = bin, append(s.Benchmarks, benchmarks...)
}

// Discover builds the named packages that have benchmarks matching pattern, and
// runs each once at each of the job's -cpu values. One that fails is left out,
// with a warning. It is an error if none is left.
func Discover(ctx context.Context, j *job.Job, v variant.Variant, pattern string) (*Suite, error) {
	return discover(ctx, j, v, pattern, j.Budget/3)
}

// DiscoverSoon is Discover with less time for the packages that are slow to list.
func DiscoverSoon(ctx context.Context, j *job.Job, v variant.Variant, pattern string) (*Suite, error) {
	return discover(ctx, j, v, pattern, j.Budget/12)
}

func discover(ctx context.Context, j *job.Job, v variant.Variant, pattern string, forSlow time.Duration) (*Suite, error) {
	filter, err := ParseFilter(pattern)
	if err != nil {
		return nil, err
	}
	var declared []Decl
	var wanted []function
	for _, pkg := range v.Project.Named {
		decls, err := Declared(v, pkg)
		if err != nil {
			return nil, err
		}
		declared = append(declared, decls...)
		for _, d := range decls {
			if within := filter.Within(d.Name); within != "" {
				wanted = append(wanted, function{pkg, d.Name, within})
			}
		}
	}
	s := new(Suite)
	unreached, err := s.addAll(ctx, j, v, wanted, forSlow)
	if err != nil {
		return nil, err
	}
	if len(unreached) > 0 {
		j.Report.Warn("Listing the benchmarks took its share of the budget, so %s not reached: %s. Raise -budget, or choose with -bench.",
			report.Were(len(unreached), "benchmark"), report.Some(unreached))
	}
	if len(s.Benchmarks) == 0 {
		return nil, s.whyEmpty(ctx, j, v, filter, declared)
	}
	for _, f := range s.Failures {
		j.Report.Warn("%s", LeftOut(f.Name, f))
	}
	return s, nil
}

// A function is a top-level benchmark, with the pattern of what is wanted in it.
type function struct {
	pkg           *gotool.Package
	name, pattern string
}

// addAll lists functions for up to a third of the budget, and returns the names of the rest.
// A package that has used its share of that waits, so that a slow one does not hide the others.
// Those that wait go on only until forSlow is spent in all.
func (s *Suite) addAll(ctx context.Context, j *job.Job, v variant.Variant, wanted []function, forSlow time.Duration) (unreached []string, err error) {
	spent := map[*gotool.Package]time.Duration{}
	for _, f := range wanted {
		spent[f.pkg] = 0
	}
	limit := cmp.Or(j.Budget/3, math.MaxInt64)
	var waiting []function
	for _, f := range wanted {
		if before := s.Spent; len(s.Benchmarks) > 0 && (s.Spent > limit || spent[f.pkg] > limit/time.Duration(len(spent))) {
			waiting = append(waiting, f)
		} else if err := s.add(ctx, j, v, f); err != nil {
			return nil, err
		} else {
			spent[f.pkg] += s.Spent - before
		}
	}
	for _, f := range waiting {
		if s.Spent > forSlow {
			unreached = append(unreached, f.name)
		} else if err := s.add(ctx, j, v, f); err != nil {
			return nil, err
		}
	}
	place := func(bm Benchmark) int {
		return slices.IndexFunc(wanted, func(f function) bool { return f.pkg.ImportPath == bm.Pkg.ImportPath && f.name == bm.Func() })
	}
	slices.SortStableFunc(s.Benchmarks, func(a, b Benchmark) int { return place(a) - place(b) })
	return unreached, nil
}

func (s *Suite) add(ctx context.Context, j *job.Job, v variant.Variant, f function) error {
	bin := s.Binary(f.pkg)
	if bin == nil {
		j.Progress.Step("building %s", f.pkg.ImportPath)
		var err error
		if bin, err = BuildTests(ctx, v, f.pkg, BuildOptions{Layout: 1, Strip: true}); err != nil {
			return err
		}
	}
	started := time.Now()
	found, failures, err := bin.List(ctx, j, f.name, f.pattern)
	s.Spent += time.Since(started)
	s.Add(bin, found...)
	s.Failures = append(s.Failures, failures...)
	return err
}

func (s *Suite) whyEmpty(ctx context.Context, j *job.Job, v variant.Variant, filter Filter, declared []Decl) error {
	switch {
	case len(s.Failures) > 0:
		return AllFailed(v, s.Failures)
	case len(declared) > 0:
		return filter.NoMatch(v, j.Report.Command, declared)
	}
	// Code that does not compile is the more useful thing to hear of.
	if err := Compiles(ctx, v); err != nil {
		return err
	}
	return NoBenchmarks(v)
}

// Compiles returns a *BuildError if one of the named packages does not compile.
func Compiles(ctx context.Context, v variant.Variant) error {
	res, err := v.Go(ctx, "list", append([]string{"-export", "-f", "{{.ImportPath}}"}, project.ImportPaths(v.Project.Named)...)...)
	if err == nil && !res.OK() {
		err = &BuildError{Pkg: strings.Join(v.Project.Patterns, " "), Output: v.Readable(string(res.Stderr))}
	}
	return err
}

// AllFailed is the error for named packages in which every benchmark that was tried failed.
func AllFailed(v variant.Variant, failures []*Failure) error {
	var list strings.Builder
	for _, f := range failures {
		fmt.Fprintln(&list, f)
	}
	where := strings.Join(v.Project.Patterns, " ")
	return problem.New("no benchmark in %s gives a result", where).Showing(list.String()).
		Advise("Nothing was measured, and your files are unchanged. Mend them first.").Try("go test -run '^$' -bench . %s", where)
}

// NoBenchmarks is the error for named packages that declare none.
func NoBenchmarks(v variant.Variant) error {
	return noBenchmarks{problem.New("there are no benchmarks in %s", strings.Join(v.Project.Patterns, " ")).
		Advise("Nothing was measured, and your files are unchanged. To measure a main package, end the command with -- and its arguments. Or start a benchmark for one of your functions.").
		Try("pitstop bench -new FUNC")}
}
