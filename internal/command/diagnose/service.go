package diagnose

import (
	"cmp"
	"context"
	"strings"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/program"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// service diagnoses a running service, or starts the one that the patterns name.
func (d *diagnosis) service(ctx context.Context, t saved.Args) error {
	switch {
	case len(t.Files) > 0 || len(t.URLs) > 1 || d.opts.Race:
		return problem.New("a service is diagnosed by itself, with no other URL, no files and no -race").Advise("Give one URL, or one main package and -load.")
	case len(t.URLs) == 1 && d.opts.Program != nil:
		return problem.New("a URL names a service that is running, and -- asks for one to be started").
			Advise("Leave out one of the two.").Try("pitstop diagnose . -load 'GET http://127.0.0.1:8080/PATH' -- ARGS")
	case len(t.URLs) == 0 && len(d.opts.Service.Loads) == 0:
		return problem.New("a flag such as -duration or -header is for a service, and there is no URL and no -load").
			Advise("For benchmarks and programs, -budget bounds the time.").Try("pitstop diagnose http://localhost:6060 -duration 30s")
	}
	plan, err := service.NewPlan(strings.Join(t.URLs, ""), d.opts.Service)
	if err != nil {
		return err
	}
	var seen *service.Observation
	if len(t.URLs) == 0 {
		seen, err = d.serve(ctx, plan, t.Patterns)
	} else {
		d.openQuietly(ctx, t.Patterns)
		seen, err = plan.Watch(ctx, d.Progress, d.Scratch)
	}
	if err != nil {
		return err
	}
	d.addEvidence(seen.Evidence, seen.Warnings)
	d.join(ctx, &seen.Recording)
	d.findWaits(ctx, waiting.Recorded{Recording: &seen.Recording, TraceFile: seen.TraceFile, Series: &seen.Series})
	for _, e := range d.Report.Evidence {
		if e.TraceFacts != nil {
			for i, span := range e.Spans {
				e.Spans[i].Name = plan.Harmless(span.Name)
			}
		}
	}
	d.Report.Summary = finding.NothingFound
	return nil
}

// serve watches the main package that the patterns name.
func (d *diagnosis) serve(ctx context.Context, plan *service.Plan, patterns []string) (*service.Observation, error) {
	p, err := d.OpenReadable(ctx, patterns)
	if err != nil {
		return nil, err
	}
	d.variant = variant.Of(p)
	prog, err := program.Open(ctx, p, d.Settings(), *cmp.Or(d.opts.Program, new(program.Spec)))
	if err != nil {
		return nil, err
	}
	procs := d.Settings().Procs()
	return plan.Serve(ctx, d.Progress, d.Scratch, d.variant, prog, procs[len(procs)-1])
}
