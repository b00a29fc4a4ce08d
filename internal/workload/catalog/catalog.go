// Package catalog knows the kinds of workload, and finds those that a command line asks for.
package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/program"
	"github.com/pitstop/pitstop/internal/workload/service"
	"github.com/pitstop/pitstop/internal/workload/tests"
)

// A Request is what the command line says about the workloads.
type Request struct {
	workload.Settings
	// Bench is the pattern of -bench.
	Bench string
	// Program is set where the command line ends with --.
	Program *program.Spec
	// Service is set where that program is a server, to be put under load.
	Service *service.Options
	// Calls says where the calls that tests make are workloads, unless OnlyCalls is set.
	Calls Calls
}

// KindOf returns the kind of workload that a request is for.
func KindOf(ctx context.Context, p *project.Project, req Request) (workload.Kind, error) {
	if req.Program != nil && req.OnlyCalls {
		return nil, problem.New("-calls measures the calls that tests make, and a program was named too").Advise("Give one or the other.")
	}
	if req.Service != nil {
		return service.Open(ctx, p, req.Settings, *req.Service)
	}
	if req.Program != nil {
		return program.Open(ctx, p, req.Settings, *req.Program)
	}
	return kindInTests(req)
}

// A Catalog is the workloads of a variant's named packages.
type Catalog struct {
	workload.Kind
	*workload.Queue
	// Tests are the packages' tests, where they bear on the workloads.
	Tests   []workload.Workload
	variant variant.Variant
}

// Open finds the groups of workloads, and builds nothing. It is an error if there are none.
func Open(ctx context.Context, v variant.Variant, req Request) (*Catalog, error) {
	kind, err := KindOf(ctx, v.Project, req)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Kind: kind, variant: v}
	if req.Program == nil {
		c.Tests = tests.All(req.Settings, v.Project.Named)
	}
	var groups []workload.Group
	for _, pkg := range v.Project.Named {
		own, err := kind.Groups(ctx, binaries.Side{Variant: v}, pkg)
		if err != nil {
			return nil, err
		}
		groups = append(groups, own...)
	}
	c.Queue = workload.NewQueue(groups)
	if c.Empty() {
		return nil, c.NoneLeft(ctx)
	}
	return c, nil
}

// NoneLeft is the error for a catalog none of whose workloads gave a result.
func (c *Catalog) NoneLeft(ctx context.Context) error {
	return c.None(ctx, c.variant, c.variant.Project.Named, c.Failures)
}

// AllWarnings returns the warnings so far, with one for each workload that failed.
func (c *Catalog) AllWarnings() []string {
	warnings := slices.Clone(c.Warnings)
	for _, f := range c.Failures {
		warnings = append(warnings, f.LeftOut())
	}
	return warnings
}

// NotReached is the warning for workloads that the budget had no room for.
func NotReached(kind workload.Kind, names []string) string {
	return fmt.Sprintf("The budget is spent, so %s not reached: %s. Raise -budget, or choose with -bench or by package.",
		report.Were(len(names), kind.Noun()), report.Some(names))
}
