package doctor

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

//go:embed benchmark.go.txt
var benchmarkSource []byte

// resolution has the referee compare a benchmark with itself. The interval that is left is the machine's noise.
func resolution(ctx context.Context, j *job.Job) report.Check {
	sampler, err := buildBenchmark(ctx, j)
	if err != nil {
		return unmeasured(err)
	}
	j.Progress.Step("comparing a benchmark with itself for %v", j.Budget)
	// With no threshold the verdict is never "same", so it takes pairs until the time is spent.
	referee := measure.NewReferee([]measure.Sampler{sampler}, measure.Options{Progress: j.Progress})
	if err := referee.Run(ctx, j.Budget, nil); err != nil {
		return unmeasured(err)
	}
	return resolved(referee.Series[0], j.Budget)
}

func unmeasured(err error) report.Check {
	return report.Check{Name: "resolution", Status: statusUnknown, Value: "cannot be measured: " + problem.FirstLine(err)}
}

// buildBenchmark builds the benchmark in a module of its own, so that doctor works anywhere.
func buildBenchmark(ctx context.Context, j *job.Job) (measure.Sampler, error) {
	dir, err := j.Scratch.Mkdir("doctor")
	if err != nil {
		return nil, err
	}
	for name, data := range map[string][]byte{"go.mod": []byte("module doctor\n\ngo 1.24\n"), "doctor_test.go": benchmarkSource} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return nil, err
		}
	}
	tool, err := gotool.Find(ctx, dir, []string{"GOWORK=off", "GOFLAGS=-buildvcs=false"}, j.Scratch)
	if err != nil {
		return nil, err
	}
	p, err := project.Open(ctx, tool, nil, nil)
	if err != nil {
		return nil, err
	}
	side := j.Binaries.Side(variant.Of(p))
	workloads, err := catalog.Open(ctx, side.Variant, catalog.Request{Calls: catalog.NoCalls})
	if err != nil {
		return nil, err
	}
	if _, err := workloads.List(ctx, side, func(binaries.Target) bool { return true }); err != nil {
		return nil, err
	}
	if len(workloads.Listed()) == 0 {
		return nil, workloads.NoneLeft(ctx)
	}
	return &measure.Runner{Workload: workloads.Listed()[0], Sides: measure.Sides{side, side}}, nil
}

// resolved words a series of equal sides. A change would have been told from none had it moved the interval off zero.
func resolved(series *measure.Series, budget time.Duration) report.Check {
	if series.Failure != nil {
		return unmeasured(series.Failure)
	}
	row := series.Comparison(report.UnitTime)
	in, pairs := series.Interval(report.UnitTime), row.Method.Pairs(series.Pairs())
	if !in.Bounded {
		return report.Check{Name: "resolution", Status: statusUnknown, Value: fmt.Sprintf("cannot be measured: %v gave only %s", budget, pairs), Advice: "Raise -budget."}
	}
	smallest := math.Expm1(max(-in.Low, in.High))
	c := report.Check{
		Name: "resolution", Status: statusOK, Resolution: &smallest,
		Value: fmt.Sprintf("a change of %s can be told from noise in %v (%s of one benchmark against itself)", report.Percent(smallest), budget, pairs),
	}
	advice := []string{"Link layout adds to this in real code."}
	if row.Method == report.Duet {
		advice = append(advice, "Programs, and benchmarks that wait or use several goroutines, are timed in turns, which resolve less.")
	} else if row.WhyTurns != "" {
		advice = append(advice, "Duets would resolve more, but "+row.WhyTurns+".")
	}
	if smallest > measure.DefaultThreshold {
		// The width of the interval falls with the square root of the time.
		needed := time.Duration(float64(budget) * math.Pow(smallest/measure.DefaultThreshold, 2))
		c.Status = statusWarn
		advice = append(advice, fmt.Sprintf("For the default threshold of %s, allow about %v of -budget for each benchmark, or raise -threshold.",
			report.Percent(measure.DefaultThreshold), needed.Truncate(10*time.Second)+10*time.Second))
	}
	c.Advice = strings.Join(advice, " ")
	return c
}
