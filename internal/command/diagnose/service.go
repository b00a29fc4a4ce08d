package diagnose

import (
	"context"
	"strings"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// service diagnoses a running service, or starts the one that the patterns name.
func (d *diagnosis) service(ctx context.Context, t saved.Args) error {
	if len(t.Files) > 0 || len(t.URLs) > 1 || d.opts.Race {
		return problem.New("a service is diagnosed by itself, with no other URL, no files and no -race").Advise("Give one URL, or one main package and -load.")
	}
	opts := d.opts.Service
	opts.Program = d.opts.Program
	plan, err := service.NewPlan(strings.Join(t.URLs, ""), opts)
	if err != nil {
		return err
	}
	if plan.NeedsBuilding() {
		if _, err := d.OpenReadable(ctx, t.Patterns); err != nil {
			return err
		}
		d.variant = variant.Of(d.Project)
	} else {
		d.openQuietly(ctx, t.Patterns)
	}
	seen, err := plan.Record(ctx, d.Settings(), d.Scratch, d.variant)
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
