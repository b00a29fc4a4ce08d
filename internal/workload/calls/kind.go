// Package calls is the workload that repeats calls which a package's tests make into the user's code.
//
// Nothing is serialised. Every process runs the tests that make its calls, and so
// builds its own arguments, however its side lays them out. Finding the workloads takes three steps:
//
//  1. A survey runs all the tests, and notes a sample of their calls.
//  2. A trial repeats the most telling of those, one by one, to see which can be timed.
//  3. Those of each callee make up to three rows.
package calls

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/sites"
)

// A Kind finds the calls of packages.
type Kind struct {
	settings workload.Settings
	callees  *regexp.Regexp
	dirs     testdir.Dirs
	rewriter sites.Rewriter
	// recordings holds what the first listing of each package found. Any other side gets the same calls.
	recordings map[string]*recording
}

// NewKind returns the kind for the callees whose names match a pattern.
func NewKind(settings workload.Settings, pattern string) (*Kind, error) {
	callees, err := regexp.Compile(pattern)
	if err != nil {
		return nil, problem.New("-bench %s is not a regular expression: %v", problem.Quote(pattern), err).
			Advise("With -calls it chooses functions, as Parse or '^Lexer\\.Next$' does.")
	}
	return &Kind{settings: settings, callees: callees, recordings: map[string]*recording{}}, nil
}

// Noun implements workload.Kind.
func (*Kind) Noun() string { return "workload" }

// Build implements binaries.Rewriter.
func (k *Kind) Build(ctx context.Context, v variant.Variant, pkg *gotool.Package, build func(variant.Variant) (*binaries.Binary, error)) (*binaries.Binary, error) {
	return k.rewriter.Build(ctx, v, pkg, func(tapped variant.Variant) (*binaries.Binary, error) {
		located, err := k.dirs.Located(ctx, tapped, pkg)
		if err != nil {
			return nil, err
		}
		bin, err := build(located)
		return bin, k.dirs.Unlocate(v, err)
	})
}

func (k *Kind) target(pkg *gotool.Package) binaries.Target {
	return binaries.Target{Pkg: pkg.ImportPath, Tests: true, Rewriter: k}
}

// Groups implements workload.Kind. A package has one.
func (k *Kind) Groups(_ context.Context, side binaries.Side, pkg *gotool.Package) ([]workload.Group, error) {
	// Package tap is overlaid into the standard library, and imports much of it.
	if side.Prebuilt != nil || !pkg.HasTests() || pkg.Standard {
		return nil, nil
	}
	return []workload.Group{{Target: k.target(pkg), Name: groupName(pkg), List: k.list}}, nil
}

func groupName(pkg *gotool.Package) string { return "the test binary of " + pkg.ImportPath }

func (k *Kind) list(ctx context.Context, bin *binaries.Binary) (workload.Listing, error) {
	p, err := k.newProcesses(bin)
	if err != nil {
		return workload.Listing{}, err
	}
	if first := k.recordings[bin.Pkg.ImportPath]; first != nil {
		return first.findAgain(ctx, p)
	}
	r, err := record(ctx, p)
	if err != nil {
		return workload.Listing{}, err
	}
	k.recordings[bin.Pkg.ImportPath] = r
	listing := workload.Listing{Failures: r.failures, Warnings: r.warnings, LeftOut: r.leftOut, Ranked: true}
	for _, row := range r.rows {
		listing.Workloads = append(listing.Workloads, row.workloads...)
	}
	return listing, nil
}

// None implements workload.Kind.
func (k *Kind) None(_ context.Context, v variant.Variant, pkgs []*gotool.Package, failures []*workload.Failure) error {
	where := strings.Join(v.Project.Patterns, " ")
	var reasons strings.Builder
	for _, f := range failures {
		fmt.Fprintln(&reasons, f)
	}
	for _, pkg := range pkgs {
		if r := k.recordings[pkg.ImportPath]; r != nil {
			r.explain(&reasons)
		}
	}
	const next = "Nothing was measured, and your files are unchanged. To measure a main package, end the command with -- and its arguments. " +
		"Or write a test that calls your code, or start a benchmark for one of your functions."
	var err *problem.Error
	switch {
	case v.Project.Module == "std":
		err = problem.New("there are no benchmarks in %s, and calls cannot be recorded in the standard library", where)
	case !slices.ContainsFunc(pkgs, (*gotool.Package).HasTests):
		err = problem.New("there are no benchmarks in %s, and no tests", where)
	case k.callees.String() != "" && k.callees.String() != "." && reasons.Len() == 0:
		err = problem.New("the tests in %s call no function that matches -bench %s", where, problem.Quote(k.callees.String()))
	case reasons.Len() == 0:
		err = problem.New("there are no benchmarks to use in %s, and its tests make no call into your code", where)
	default:
		err = problem.New("there are no benchmarks to use in %s, and no call that its tests make can be repeated", where).Showing(reasons.String())
	}
	return noCalls{err.Advise(next).Try("pitstop bench -new FUNC")}
}

type noCalls struct{ error }

func (noCalls) Is(target error) bool { return target == workload.ErrNone }

// explain writes a line for each thing that was left out.
func (r *recording) explain(w *strings.Builder) {
	for _, warning := range r.warnings {
		fmt.Fprintln(w, warning)
	}
	for _, left := range r.leftOut {
		fmt.Fprintf(w, "%s: %s (in %s)\n", left.Func, left.Reason, report.Some(left.Tests))
	}
}
