// Package workload says what can be run and measured. Each kind of workload has
// a folder below this one, and package catalog chooses among them. Other packages
// never ask which kind they have, only what it can do.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/workload/answers"
)

// The sides of a comparison.
const (
	Old = 0
	New = 1
)

// A Workload is one thing to measure, such as a benchmark at one GOMAXPROCS. It
// belongs to no variant: it runs in whichever binary of its target it is given.
type Workload interface {
	Info() Info
	// Run runs it in one fresh process. The error is a *Failure where the workload is at fault.
	Run(context.Context, *binaries.Binary, Run) (Outcome, error)
	// Calibrate tries it on both sides, and plans the runs that give one sample
	// each. The error is a *SideFailure where the workload is at fault.
	Calibrate(ctx context.Context, bins [2]*binaries.Binary, length time.Duration) (Calibration, error)
}

// Info is what is known of a workload without running it again.
type Info struct {
	Target binaries.Target
	// Name is what messages and findings call it: BenchmarkDraw/pixel.
	Name string
	// RowName is what a comparison calls it: Draw/pixel.
	RowName string
	// TimerName is what package testing calls one that loops.
	TimerName string
	Procs     int
	// SeveralProcs is set where -cpu runs it at other values of GOMAXPROCS too.
	SeveralProcs bool
	Units        []string
	// PerOp is the time of one cold operation, and Launch that of the process
	// which ran it. They are good only for planning, and 0 if it has not run.
	PerOp, Launch time.Duration

	// Loops is set if it does as many operations as a Run asks for, and times them
	// itself. Otherwise a whole process is one operation.
	Loops bool
	// Serves is set if it answers as many requests as a Run asks for, each of them an
	// operation. It is timed from outside, and it is a Failure if it ends by itself.
	Serves bool
	// HasOutput is set if what it prints, writes or answers is behaviour, for the gates to compare.
	HasOutput bool
	// InPlace is set if a run changes the user's files, so it is repeated only where it must be.
	InPlace bool
	// Calls is set if it has no source of its own, and repeats these calls of the tests.
	Calls *report.MeasuredCalls
	// Harness is the beginning of the names of pitstop's own functions that drive it, if it has any.
	Harness string
}

// A Run is what is special about one process. The zero value is an ordinary run.
type Run struct {
	// These are for a workload that loops or serves. It does N operations, or if N is 0 goes
	// on for Time. It does so Count times; once if that is 0.
	N     int
	Time  time.Duration
	Count int
	// PerOp, if set, is about how many seconds one operation takes. Its samples then have their Use, where the binary can tell.
	PerOp float64
	// Also lists other workloads of its target that may run in the same process.
	Also []Workload
	// Dir replaces the copy of its package's folder that it runs in.
	Dir string

	// Env is added to the variant's. TestArgs go to a test binary only.
	Env, TestArgs []string
	// Timeout replaces the workload's own, which is generous.
	Timeout time.Duration
	// SplitOutput keeps standard error apart from standard output.
	SplitOutput bool
	// Status, if set, makes any other exit status a failure: a run that gives up early must not pass for a fast one.
	Status *int
	// Like, if set, does the same for a server: any status that these runs lack is a failure, and so are more errors.
	Like []*answers.Log
	// Timer, if set, is told when the load that a server is timed under starts and stops.
	Timer func(ctx context.Context, running bool)
	// Profiled forgives a failing exit status after PASS: a TestMain that looks for leaks finds the profiler's goroutine.
	Profiled bool
	// Meter, if set, adds the process's peak memory to each sample.
	Meter *Meter
	// Start, if set, runs the process in place of proc.Run.
	Start func(context.Context, proc.Cmd) (proc.Result, error)
}

// Exec runs the process of a Run, and returns its peak memory in bytes if that was measured.
func (r Run) Exec(ctx context.Context, cmd proc.Cmd) (res proc.Result, peak int64, err error) {
	cmd.Env = append(cmd.Env, r.Env...)
	cmd.Timeout = cmp.Or(r.Timeout, cmd.Timeout)
	if r.Start == nil {
		return r.Meter.Run(ctx, cmd)
	}
	res, err = r.Start(ctx, cmd)
	return res, 0, err
}

// An Outcome is all that one process did.
type Outcome struct {
	proc.Result
	// Samples has one for each Count. The last is the warmest.
	Samples []Sample
	// These are for a workload that has output. StdoutDigest covers the whole of
	// standard output, which Stdout may not. Written has a digest for each path that it changed.
	StdoutDigest string
	Written      map[string]string
	// Answers is the output of one that serves.
	Answers *answers.Log
}

// A Sample is what some operations cost, for each of them and by unit.
type Sample struct {
	N      int
	Values map[string]float64
	Use    *Use // nil if it is not known
	// Load is what came of the requests, where those are the operations.
	Load *report.Evidence
}

// Use is what the kernel says that an operation took, in seconds.
type Use struct {
	Wall, CPU float64
	// Wait is the time for which its threads were ready to run, and had no core.
	Wait float64
	// Collector is the share of its running time that went to the collector.
	Collector float64
	// Elsewhere is the share of CPU that other goroutines used. Only a probe measures it.
	Elsewhere float64
}

// Asleep is the time in which no thread was ready, as a share of that and the CPU time. It is for one thread.
func (u *Use) Asleep() float64 {
	asleep := max(u.Wall-u.CPU-u.Wait, 0)
	return asleep / (asleep + u.CPU)
}

// NewSample returns a sample, with the peak memory among its values unless that is 0.
func NewSample(n int, values map[string]float64, peak int64) Sample {
	if peak > 0 {
		values[report.UnitPeakMemory] = float64(peak)
	}
	return Sample{N: n, Values: values}
}

// A Calibration says how to take a sample on each side.
type Calibration struct {
	Runs [2]Run
	// WhyTurns says why both sides cannot be timed at once on one core; "" if they can.
	WhyTurns string
	// OutputDiffers is set if the sides printed different things.
	OutputDiffers bool
	Warnings      []string
}

// EnoughOldRuns reports whether a difference in output stands, after so many runs of the old
// side in so much time. Until then, it may be something that the old side varies by itself.
func EnoughOldRuns(runs int, spent time.Duration) bool {
	const fewest, most, longest = 3, 40, 3 * time.Second
	return runs >= most || runs >= fewest && spent >= longest
}

// A Kind finds the workloads of one kind.
type Kind interface {
	// Noun is what messages call one of them: "benchmark".
	Noun() string
	// Groups returns those that a package has on one side. It builds nothing.
	Groups(ctx context.Context, side binaries.Side, pkg *gotool.Package) ([]Group, error)
	// None is the error for packages that gave no workload, but for those that failed.
	None(ctx context.Context, v variant.Variant, pkgs []*gotool.Package, failures []*Failure) error
}

// ErrNone matches the error for packages that build, and have no workload of a kind.
var ErrNone = errors.New("no workloads")

// A Group is workloads that become known together, as the sub-benchmarks of one function do when it runs.
type Group struct {
	Target binaries.Target
	Name   string
	// Optional is set if nobody asked for it, so that a run goes on without it if its target does not build.
	Optional bool
	List     func(context.Context, *binaries.Binary) (Listing, error)
}

// A Listing is what a group gives in one binary.
type Listing struct {
	Workloads []Workload
	Failures  []*Failure
	Warnings  []string
	// Cut is set if time ran out, so that there may be more.
	Cut bool
	// Ranked is set if Workloads has the most important first.
	Ranked bool
	// LeftOut holds the calls that are in no workload.
	LeftOut []report.LeftOutCalls
}

// GroupOf returns the group of workloads that need no run to be known.
func GroupOf(workloads ...Workload) Group {
	first := workloads[0].Info()
	list := func(context.Context, *binaries.Binary) (Listing, error) { return Listing{Workloads: workloads}, nil }
	return Group{Target: first.Target, Name: first.Name, List: list}
}

// Settings are what the command line says about workloads of any kind.
type Settings struct {
	Command  string // for the commands that errors suggest
	Dir      string // where the user is, also if the project is a revision in scratch space
	CPUs     []int  // -cpu; empty to leave GOMAXPROCS to the environment
	Budget   time.Duration
	Progress *progress.Meter
	// OnlyCalls is -calls. TestFlags are the words of -testflags, for the tests whose calls are recorded.
	OnlyCalls bool
	TestFlags []string
}

// Procs returns each GOMAXPROCS to run at; 0 leaves it to the environment.
func (s Settings) Procs() []int {
	if len(s.CPUs) == 0 {
		return []int{0}
	}
	return s.CPUs
}

// ProcsEnv sets GOMAXPROCS, unless procs is 0.
func ProcsEnv(procs int) []string {
	if procs == 0 {
		return nil
	}
	return []string{fmt.Sprint("GOMAXPROCS=", procs)}
}

// Names lists the names of workloads.
func Names(workloads []Workload) []string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = w.Info().Name
	}
	return names
}

// ByTarget splits workloads into those that share a binary, in order.
func ByTarget(workloads []Workload) [][]Workload {
	var sets [][]Workload
	index := map[binaries.Target]int{}
	for _, w := range workloads {
		target := w.Info().Target
		if _, known := index[target]; !known {
			index[target] = len(sets)
			sets = append(sets, nil)
		}
		sets[index[target]] = append(sets[index[target]], w)
	}
	return sets
}
