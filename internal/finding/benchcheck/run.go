package benchcheck

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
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
	p, err := j.Open(ctx, opts.Packages)
	if err != nil {
		return err
	}
	v := variant.Of(p)
	suite, err := workload.Discover(ctx, j, v, opts.Bench)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(j.Budget - suite.Spent)
	faults, err := check(ctx, j, v, suite, j.Budget/2, j.Budget/2)
	if err != nil {
		return err
	}
	r := j.Report
	r.Findings = faults.Findings
	for _, bm := range suite.Benchmarks {
		f, invalid := faults.Invalid(bm)
		r.Benchmarks = append(r.Benchmarks, report.Benchmark{Pkg: bm.Pkg.ImportPath, Name: bm.ShortName(), Procs: bm.Procs, Valid: !invalid, Fault: f.Cause})
	}
	err = measure(ctx, j, suite, deadline)
	r.Scaling = scaling(r, usableCores())
	conclude(r, suite)
	return err
}

// measure fills in the values of the report's valid benchmarks. It goes round
// them all in turn, so that a drift of the machine favours none.
func measure(ctx context.Context, j *job.Job, suite *workload.Suite, deadline time.Time) error {
	j.Progress.Step("measuring")
	samples := make([]map[string][]float64, len(suite.Benchmarks))
	n := rounds
	if len(j.CPUs) > 1 {
		n = scalingRounds
	}
	for range n {
		for i, bm := range suite.Benchmarks {
			row := &j.Report.Benchmarks[i]
			if !row.Valid || time.Now().After(deadline) {
				continue
			}
			j.Progress.Tick("measuring %s", bm.Name)
			results, err := suite.Binary(bm.Pkg).Bench(ctx, bm, workload.BenchRun{Time: runTime})
			if failure, ok := errors.AsType[*workload.Failure](err); ok {
				row.Valid, row.Fault, row.Values = false, report.FaultFails, nil
				j.Report.Warn("%v.", failure)
				continue
			} else if err != nil {
				return err
			}
			if samples[i] == nil {
				samples[i], row.Values = map[string][]float64{}, map[string]float64{}
			}
			for unit, value := range results[0].Values {
				samples[i][unit] = append(samples[i][unit], value)
				row.Values[unit] = stats.Median(samples[i][unit])
			}
		}
	}
	return nil
}

func conclude(r *report.Report, suite *workload.Suite) {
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
	for _, f := range suite.Failures {
		if !strings.Contains(f.How, "skip") {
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
