package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/benchmark"
	"github.com/pitstop/pitstop/internal/workload/calls"
)

// Calls says in which packages the calls that tests make are workloads.
type Calls int

// The choices.
const (
	CallsWhereNeeded Calls = iota // in those with no benchmark, unless -bench chooses among benchmarks
	CallsToo                      // in all, beside the benchmarks
	NoCalls
)

// kindInTests returns the kind for the workloads that test files hold.
func kindInTests(req Request) (workload.Kind, error) {
	benchmarks, err := benchmark.NewKind(req.Settings, req.Bench)
	if err != nil {
		return nil, err
	}
	choosesBenchmarks := req.Bench != "" && req.Bench != "."
	switch {
	case req.OnlyCalls:
		return calls.NewKind(req.Settings, req.Bench)
	case req.Calls == NoCalls, req.Calls == CallsWhereNeeded && choosesBenchmarks:
		return benchmarks, nil
	}
	recorded, err := calls.NewKind(req.Settings, "")
	return &mixed{benchmarks: benchmarks, calls: recorded, always: req.Calls == CallsToo, hasCalls: map[string]bool{}}, err
}

// WrittenCalls runs a package's tests, and returns a few of their calls of one callee, such as "Desk.Greet".
func WrittenCalls(ctx context.Context, v variant.Variant, settings workload.Settings, pkg *gotool.Package, callee string) ([]workload.WrittenCall, error) {
	kind, err := calls.NewKind(settings, "")
	if err != nil || !pkg.HasTests() || pkg.Standard {
		return nil, err
	}
	return kind.Written(ctx, v, pkg, callee)
}

// A mixed is the benchmarks, and the calls of some packages.
type mixed struct {
	benchmarks, calls workload.Kind
	always            bool
	// hasCalls is decided for each package by the first side that is asked, so that both have the same kind.
	hasCalls map[string]bool
	// sawBenchmarks and sawCalls say which groups it has handed out.
	sawBenchmarks, sawCalls bool
}

func (m *mixed) Noun() string {
	if m.sawCalls {
		return m.calls.Noun()
	}
	return m.benchmarks.Noun()
}

func (m *mixed) Groups(ctx context.Context, side binaries.Side, pkg *gotool.Package) ([]workload.Group, error) {
	groups, err := m.benchmarks.Groups(ctx, side, pkg)
	if err != nil {
		return nil, err
	}
	m.sawBenchmarks = m.sawBenchmarks || len(groups) > 0
	if _, decided := m.hasCalls[pkg.ImportPath]; !decided {
		m.hasCalls[pkg.ImportPath] = m.always || len(groups) == 0
	}
	if !m.hasCalls[pkg.ImportPath] {
		return groups, nil
	}
	recorded, err := m.calls.Groups(ctx, side, pkg)
	for i := range recorded {
		recorded[i].Optional, m.sawCalls = true, true
	}
	return slices.Concat(groups, recorded), err
}

func (m *mixed) None(ctx context.Context, v variant.Variant, pkgs []*gotool.Package, failures []*workload.Failure) error {
	if m.sawBenchmarks {
		return m.benchmarks.None(ctx, v, pkgs, failures)
	}
	// Code that does not compile, or benchmarks that GOFLAGS skips, are the more useful thing to hear of.
	if err := m.benchmarks.None(ctx, v, pkgs, nil); !errors.Is(err, workload.ErrNone) {
		return err
	}
	return m.calls.None(ctx, v, pkgs, failures)
}
