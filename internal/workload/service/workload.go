package service

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/answers"
	"github.com/pitstop/pitstop/internal/workload/program"
)

// A Kind is a main package that serves a load. It is a workload.Kind.
type Kind struct {
	*program.Program
	plan *Plan
	// ordinary is the number of requests in a run that asks for none, once there has been
	// such a run. It stays the same, since what a server answers may depend on it.
	ordinary int
}

// Open prepares to start the one main package that p names, for each sample anew.
func Open(ctx context.Context, p *project.Project, settings workload.Settings, o Options) (*Kind, error) {
	plan, err := newPlan("", o)
	if err != nil {
		return nil, err
	}
	plan.settings = settings
	if err := plan.checkHosts(ctx); err != nil {
		return nil, err
	}
	prog, err := program.Open(ctx, p, settings, *o.Program)
	return &Kind{Program: prog, plan: plan}, err
}

// Noun implements workload.Kind.
func (k *Kind) Noun() string { return "server" }

// Groups implements workload.Kind.
func (k *Kind) Groups(_ context.Context, _ binaries.Side, pkg *gotool.Package) ([]workload.Group, error) {
	if pkg.ImportPath != k.Main.ImportPath {
		return nil, nil
	}
	var workloads []workload.Workload
	for _, procs := range k.plan.settings.Procs() {
		workloads = append(workloads, &underLoad{k, procs})
	}
	return []workload.Group{workload.GroupOf(workloads...)}, nil
}

// underLoad is the workload: the server at one GOMAXPROCS, or with 0 at the environment's.
type underLoad struct {
	*Kind
	procs int
}

var units = []string{report.UnitTime, report.UnitCPU, report.UnitP50, report.UnitP99, report.UnitPeakMemory}

func (w *underLoad) Info() workload.Info {
	return workload.Info{
		Target: binaries.Program(w.Main), Name: w.Name(), RowName: w.Name(), Units: units,
		Procs: cmp.Or(w.procs, runtime.GOMAXPROCS(0)), SeveralProcs: len(w.plan.settings.CPUs) > 1,
		Serves: true, HasOutput: true, InPlace: w.plan.opts.Program.InPlace,
	}
}

// Calibrate also compares the answers, since a server that answers something else is not faster.
func (w *underLoad) Calibrate(ctx context.Context, bins [2]*binaries.Binary, length time.Duration) (workload.Calibration, error) {
	old, err := w.Run(ctx, bins[workload.Old], workload.Run{Time: max(length, shortestSample)})
	if err != nil {
		return workload.Calibration{}, workload.OnSide(workload.Old, err)
	}
	run := workload.Run{N: old.Samples[0].N}
	next, err := w.Run(ctx, bins[workload.New], run)
	if err != nil {
		return workload.Calibration{}, workload.OnSide(workload.New, err)
	}
	olds, spent := []*answers.Log{old.Answers}, old.Wall
	for {
		difference, _ := answers.Compare(olds, next.Answers)
		if difference == "" {
			break
		}
		if workload.EnoughOldRuns(len(olds), spent) {
			return workload.Calibration{}, workload.OnSide(workload.New, otherAnswers(w.Name(), difference))
		}
		again, err := w.Run(ctx, bins[workload.Old], run)
		if err != nil {
			return workload.Calibration{}, workload.OnSide(workload.Old, err)
		}
		olds, spent = append(olds, again.Answers), spent+again.Wall
	}
	run.N, run.Like = sampleSize(old.Samples[0]), olds
	return workload.Calibration{Runs: [2]workload.Run{run, run}, WhyTurns: "a server needs a core for its load", Warnings: w.warnings(old)}, nil
}

// sampleSize lengthens a load in which the server used little CPU, as on a busy machine or at a low -rate.
func sampleSize(first workload.Sample) int {
	const enough, mostTimes = 0.1, 4 // seconds of CPU
	used := first.Values[report.UnitCPU] * float64(first.N)
	return int(float64(first.N) * min(max(enough/used, 1), mostTimes))
}

func otherAnswers(name, difference string) error {
	return &workload.Failure{Name: name, How: "gives other answers", Why: difference}
}

// warnings says where the load on the old side may not be what the user meant.
func (w *underLoad) warnings(old workload.Outcome) (warnings []string) {
	facts := old.Samples[0].Load.LoadFacts
	if facts.Errors > 0 {
		warnings = append(warnings, fmt.Sprintf("%s of the requests get an error before the change too, so the figures include the cost of failing: %s.",
			report.Percent(float64(facts.Errors)/float64(facts.Requests)), firstError(old.Answers)))
	}
	for _, r := range old.Answers.Requests {
		if status := r.InOrder[0].Status; r.InOrder[0].Header["Location"] != "" && strings.HasPrefix(status, "3") {
			warnings = append(warnings, fmt.Sprintf("%s gets %s. The load follows no redirect, so only the redirect itself is measured.", r.Name, status))
			break
		}
	}
	if w.plan.fallsShort(facts.Throughput) {
		warnings = append(warnings, w.plan.shortfall(facts.Throughput))
	}
	if _, known := old.Samples[0].Values[report.UnitPeakMemory]; !known {
		warnings = append(warnings, "This system tells what a server used only when it has ended. So CPU time includes its start, and peak memory is left out.")
	}
	return warnings
}
