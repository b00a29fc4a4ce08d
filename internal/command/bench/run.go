package bench

import (
	"context"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/finding/benchcheck"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

const (
	// Each figure is the median of up to this many runs, each in a fresh process.
	rounds        = 3
	scalingRounds = 7
	runTime       = 40 * time.Millisecond
)

// Options say what the bench command is to run.
type Options struct {
	Packages []string
	Bench    string
}

// Run checks the benchmarks, and measures those that are valid.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	p, err := j.OpenReadable(ctx, opts.Packages)
	if err != nil {
		return err
	}
	side := j.Binaries.Side(variant.Of(p))
	cat, err := catalog.Open(ctx, side.Variant, catalog.Request{Settings: j.Settings(), Bench: opts.Bench, Calls: catalog.NoCalls})
	if err != nil {
		return err
	}
	if err := cat.BuildFirst(ctx, side); err != nil {
		return err
	}
	b := j.StartBudget()
	j.Progress.Step("listing the benchmarks")
	unlisted, err := cat.List(ctx, side, func(binaries.Target) bool { return b.Left() > b.Total*2/3 || len(cat.Listed()) == 0 })
	if err != nil {
		return err
	}
	benchmarks := cat.Listed()
	if len(benchmarks) == 0 {
		return cat.NoneLeft(ctx)
	}
	j.Warn(cat.AllWarnings()...)
	if len(unlisted) > 0 {
		j.Warn(catalog.NotReached(cat, unlisted))
	}
	limit := b.Left() / 2
	faults, err := benchcheck.Check(ctx, benchmarks, benchcheck.Options{Variant: side.Variant, Builder: side, Progress: j.Progress, Limit: limit, HarmlessLimit: limit})
	if err != nil {
		return err
	}
	j.Warn(faults.Warnings...)
	r := j.Report
	r.Findings = faults.Findings
	for _, w := range benchmarks {
		info := w.Info()
		f, invalid := faults.Invalid(info)
		r.Benchmarks = append(r.Benchmarks, report.Benchmark{Pkg: info.Target.Pkg, Name: info.RowName, Procs: info.Procs, Valid: !invalid, Fault: f.Cause})
	}
	err = measure(ctx, j, side, benchmarks, b)
	r.Scaling = scaling(r, usableCores())
	conclude(r, cat.Failures)
	return err
}

// measure fills in the values of the report's valid benchmarks. It goes round
// them all in turn, so that a drift of the machine favours none.
func measure(ctx context.Context, j *job.Job, side binaries.Side, benchmarks []workload.Workload, b *budget.Budget) error {
	j.Progress.Step("measuring")
	samples := make([]map[string][]float64, len(benchmarks))
	n := rounds
	if len(j.CPUs) > 1 {
		n = scalingRounds
	}
	for range n {
		for i, bm := range benchmarks {
			row := &j.Report.Benchmarks[i]
			if !row.Valid || b.Left() <= 0 {
				continue
			}
			j.Progress.Tick("measuring %s", bm.Info().Name)
			bin, err := side.Binary(ctx, bm.Info().Target)
			if err != nil {
				return err
			}
			out, err := bm.Run(ctx, bin, workload.Run{Time: runTime})
			if failure := workload.AsFailure(err); failure != nil {
				row.Valid, row.Fault, row.Values = false, report.FaultFails, nil
				j.Report.Warn("%v.", failure)
				continue
			} else if err != nil {
				return err
			}
			if samples[i] == nil {
				samples[i], row.Values = map[string][]float64{}, map[string]float64{}
			}
			for unit, value := range out.Samples[0].Values {
				samples[i][unit] = append(samples[i][unit], value)
				row.Values[unit] = stats.Median(samples[i][unit])
			}
		}
	}
	return nil
}

func conclude(r *report.Report, failures []*workload.Failure) {
	var all, invalid, left []string
	add := func(list *[]string, name string) {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, b := range r.Benchmarks {
		name := "Benchmark" + b.Name
		if b.Pkg != r.Benchmarks[0].Pkg {
			name += " in " + b.Pkg
		}
		add(&all, name)
		if !b.Valid {
			add(&invalid, name)
		} else if b.Values == nil {
			add(&left, name)
		}
	}
	for _, f := range failures {
		if !f.Skipped {
			all, invalid = append(all, f.Name), append(invalid, f.Name)
		}
	}
	if len(left) > 0 {
		r.Warn("Time ran out, so %s not measured: %s. Raise -budget, or choose with -bench.", report.Were(len(left), "benchmark"), report.Some(left))
	}
	r.Summary = "Checked " + report.Plural(len(all), "benchmark") + ", and found none invalid."
	if len(invalid) > 0 {
		r.Summary = report.Count(len(invalid)) + " of " + report.Plural(len(all), "benchmark") + " cannot be trusted."
		r.Fail("invalid: %s", report.Some(invalid))
	}
}
