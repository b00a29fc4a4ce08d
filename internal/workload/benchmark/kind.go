package benchmark

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Kind finds the benchmarks that a pattern of -bench selects.
type Kind struct {
	settings workload.Settings
	filter   filter
	// neverStart holds the binaries whose init or TestMain outlasted all patience, by path.
	neverStart map[string]bool
	dirs       testdir.Dirs
}

// NewKind reads a pattern as go test does. An empty one matches everything.
func NewKind(settings workload.Settings, pattern string) (*Kind, error) {
	f, err := parseFilter(pattern)
	return &Kind{settings: settings, filter: f, neverStart: map[string]bool{}}, err
}

// Noun implements workload.Kind.
func (k *Kind) Noun() string { return "benchmark" }

// opPatience is how long one operation is waited for. One that needs more could
// not be run often enough, within the budget, to say anything about it.
func (k *Kind) opPatience() time.Duration {
	const least, usual = 10 * time.Second, 30 * time.Second
	return max(least, min(k.settings.Budget/2, usual), k.settings.Budget/10)
}

// startPatience is how long init and TestMain are waited for. Nothing in their package can run without them.
func (k *Kind) startPatience() time.Duration { return max(k.settings.Budget, time.Minute) }

// Groups implements workload.Kind. A group is one top-level function.
func (k *Kind) Groups(ctx context.Context, side binaries.Side, pkg *gotool.Package) ([]workload.Group, error) {
	var functions []function
	var err error
	if side.Prebuilt != nil {
		functions, err = listedBy(ctx, side.Prebuilt, k.startPatience())
	} else {
		functions, err = declared(side.Variant, pkg)
	}
	// A pattern that is not valid makes the binary fail, which then says so.
	skip, _ := parseFilter(testflags.Parse(side.Project.Go.GOFLAGS, nil).Skip)
	var groups []workload.Group
	for _, f := range functions {
		pattern := k.filter.within(f.name)
		if pattern == "" || skip.covers(f.name) {
			continue
		}
		list := func(ctx context.Context, bin *binaries.Binary) (workload.Listing, error) {
			return (&lister{Kind: k, bin: bin, function: f, pattern: pattern}).list(ctx)
		}
		groups = append(groups, workload.Group{Target: binaries.Tests(pkg), Name: f.name, List: list})
	}
	return groups, err
}

// None implements workload.Kind.
func (k *Kind) None(ctx context.Context, v variant.Variant, pkgs []*gotool.Package, failures []*workload.Failure) error {
	where := strings.Join(v.Project.Patterns, " ")
	if len(failures) > 0 {
		var list strings.Builder
		for _, f := range failures {
			fmt.Fprintln(&list, f)
		}
		return problem.New("no benchmark in %s gives a result", where).Showing(list.String()).
			Advise("Nothing was measured, and your files are unchanged. Mend them first.").Try("go test -run '^$' -bench . %s", where)
	}
	var all []function
	for _, pkg := range pkgs {
		functions, err := declared(v, pkg)
		if err != nil {
			return err
		}
		all = append(all, functions...)
	}
	skip := testflags.Parse(v.Project.Go.GOFLAGS, nil).Skip
	matches := slices.ContainsFunc(all, func(f function) bool { return k.filter.within(f.name) != "" })
	switch {
	case matches && skip != "":
		return problem.New("no benchmark in %s matches -bench and is left by -skip=%s in GOFLAGS", where, problem.Quote(skip)).Advise("Change one of the two.")
	case matches:
		return problem.New("no benchmark matches -bench %s in %s", problem.Quote(k.filter.text), where).
			Advise("Nothing was measured, and your files are unchanged. See the names of the sub-benchmarks.").Try("go test -run '^$' -bench . -benchtime 1x %s", where)
	case len(all) > 0:
		return k.filter.noMatch(v, k.settings.Command, all)
	}
	// Code that does not compile is the more useful thing to hear of.
	if err := binaries.Compiles(ctx, v, project.ImportPaths(v.Project.Named)...); err != nil {
		return err
	}
	return noBenchmarks{problem.New("there are no benchmarks in %s", where).
		Advise("Nothing was measured, and your files are unchanged. To measure a main package, end the command with -- and its arguments. Or start a benchmark for one of your functions.").
		Try("pitstop bench -new FUNC")}
}

type noBenchmarks struct{ error }

func (noBenchmarks) Is(target error) bool { return target == workload.ErrNone }
