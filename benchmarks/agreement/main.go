// Command agreement checks that the referee's ratio for a real change is the one
// that long runs by the clock give. docs/figures.md has the method and the results.
//
// With no arguments it takes the changes in its testdata. An argument is
// MODULE:PATCH:BENCHMARK, for a module's folder and a patch to it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

var (
	budget = flag.Duration("budget", 15*time.Second, "the time for each of the two measurements of a change")
	only   = flag.String("only", "", "take only the changes whose name matches `REGEXP`")
)

const ownChanges = "benchmarks/agreement/testdata/changes"

// longRun is how long a side runs for at a time, by the clock.
const longRun = 250 * time.Millisecond

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	tmp, err := scratch.New()
	if err != nil {
		return err
	}
	defer tmp.Remove()
	changes := flag.Args()
	if len(changes) == 0 {
		changes = []string{ownChanges + ":" + ownChanges + "/switch.patch:" + *only}
	}
	fmt.Println("change\tby the clock\treported\tmethod\tduets alone\tcollector's share")
	for _, change := range changes {
		parts := strings.SplitN(change, ":", 3)
		if len(parts) != 3 {
			return fmt.Errorf("%s is not MODULE:PATCH:BENCHMARK", change)
		}
		runners, err := open(ctx, tmp, parts[0], parts[1], parts[2])
		if err != nil {
			return err
		}
		for _, r := range runners {
			if err := compare(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func open(ctx context.Context, tmp *scratch.Dir, dir, patch, bench string) ([]*measure.Runner, error) {
	tool, err := gotool.Find(ctx, dir, nil, tmp)
	if err != nil {
		return nil, err
	}
	if patch, err = filepath.Abs(patch); err != nil {
		return nil, err
	}
	pair, err := sides.Make(ctx, sides.Request{Go: tool, Patch: patch, PatchName: patch})
	if err != nil {
		return nil, err
	}
	cache := new(binaries.Cache)
	both := measure.Sides{cache.Side(pair.Variants[workload.Old]), cache.Side(pair.Variants[workload.New])}
	workloads, err := catalog.Open(ctx, pair.Variants[workload.New], catalog.Request{Bench: bench, Settings: workload.Settings{Budget: time.Hour}})
	if err != nil {
		return nil, err
	}
	if _, err := workloads.List(ctx, both[workload.New], func(binaries.Target) bool { return true }); err != nil {
		return nil, err
	}
	var runners []*measure.Runner
	for _, w := range workloads.Listed() {
		runners = append(runners, &measure.Runner{Workload: w, Sides: both})
	}
	return runners, nil
}

func compare(ctx context.Context, r *measure.Runner) error {
	referee := measure.NewReferee([]measure.Sampler{r}, measure.Options{Threshold: measure.DefaultThreshold})
	if err := referee.Run(ctx, *budget, nil); err != nil {
		return err
	}
	row := referee.Series[0].Comparison(report.UnitTime)
	if row.Ratio == nil {
		return fmt.Errorf("%s: %s", row.Name, row.Note)
	}
	var clock, duets []float64
	var collector [2][]float64
	for deadline := time.Now().Add(*budget); time.Now().Before(deadline); {
		// Layouts are dear, and a dozen average out.
		layout := len(clock) % 12
		if err := r.Prepare(ctx, layout); err != nil {
			return err
		}
		x, err := byTheClock(ctx, r, layout)
		if err != nil {
			return err
		}
		clock = append(clock, x)
		if len(duets) == 12 {
			continue
		}
		if pair, err := r.Duet(ctx, layout, 4); err == nil {
			duets = append(duets, stats.LogRatio(pair[workload.Old].Use.CPU, pair[workload.New].Use.CPU))
			for side, sample := range pair {
				collector[side] = append(collector[side], sample.Use.Collector)
			}
		}
	}
	fmt.Printf("%s\t%.3f ±%.3f\t%.3f %s\t%s %s\t%.3f\t%.0f%% → %.0f%%\n", row.Name,
		math.Exp(stats.Median(clock)), math.Exp(stats.Median(clock))*standardError(clock), *row.Ratio, row.Verdict, row.Method, row.WhyTurns,
		math.Exp(stats.Median(duets)), 100*stats.Median(collector[workload.Old]), 100*stats.Median(collector[workload.New]))
	return nil
}

// byTheClock returns the log ratio of one long run a side, as go test would print it.
func byTheClock(ctx context.Context, r *measure.Runner, layout int) (float64, error) {
	bins, err := r.Sides.Link(ctx, r.Workload.Info().Target, layout)
	if err != nil {
		return 0, err
	}
	var seconds [2]float64
	first := rand.IntN(2)
	for _, side := range []int{first, 1 - first} {
		out, err := r.Workload.Run(ctx, bins[side], workload.Run{Time: longRun})
		if err != nil {
			return 0, err
		}
		seconds[side] = out.Samples[0].Values[report.UnitTime]
	}
	return stats.LogRatio(seconds[workload.Old], seconds[workload.New]), nil
}

// standardError is that of a median, from the median deviation.
func standardError(xs []float64) float64 {
	const perDeviation = 1.4826 * 1.2533
	middle := stats.Median(xs)
	deviations := make([]float64, len(xs))
	for i, x := range xs {
		deviations[i] = math.Abs(x - middle)
	}
	return perDeviation * stats.Median(deviations) / math.Sqrt(float64(len(xs)))
}
