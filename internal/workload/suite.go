package workload

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/gotool"
	"github.com/pitstop/pitstop/internal/job"
	"github.com/pitstop/pitstop/internal/problem"
	"github.com/pitstop/pitstop/internal/project"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/variant"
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
	filter, err := ParseFilter(pattern)
	if err != nil {
		return nil, err
	}
	s := new(Suite)
	var declared []Decl
	var unreached []string
	for _, pkg := range v.Project.Named {
		decls, err := Declared(v, pkg)
		if err != nil {
			return nil, err
		}
		declared = append(declared, decls...)
		for _, d := range decls {
			switch within := filter.Within(d.Name); {
			case within == "":
			case j.Budget > 0 && s.Spent > j.Budget/3 && len(s.Benchmarks) > 0:
				unreached = append(unreached, d.Name)
			default:
				if err := s.add(ctx, j, v, pkg, d.Name, within); err != nil {
					return nil, err
				}
			}
		}
	}
	if len(unreached) > 0 {
		j.Report.Warn("Listing the benchmarks took a third of the budget, so %s not reached: %s. Raise -budget, or choose with -bench.",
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

func (s *Suite) add(ctx context.Context, j *job.Job, v variant.Variant, pkg *gotool.Package, function, pattern string) error {
	bin := s.Binary(pkg)
	if bin == nil {
		j.Progress.Step("building %s", pkg.ImportPath)
		var err error
		if bin, err = BuildTests(ctx, v, pkg, BuildOptions{Layout: 1, Strip: true}); err != nil {
			return err
		}
	}
	started := time.Now()
	found, failures, err := bin.List(ctx, j, function, pattern)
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
