package record

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Mode is what one run records. They disturb each other, so each has a run of its own.
type Mode string

// The modes.
const (
	Cost  Mode = "cost"  // CPU and allocation profiles
	Trace Mode = "trace" // an execution trace, with CPU samples in it
	Waits Mode = "waits" // block and mutex profiles
)

// someWork is more CPU samples than it takes to start and to refuse one's arguments.
const someWork = 5

// A Run is what was recorded of one workload.
type Run struct {
	profile.Recording
	Workload workload.Workload
	// TraceFile is the path of the trace, in mode Trace.
	TraceFile string
	// Result is how the process ended. Stopped is set if the limit or the end of the context cut it short.
	Result  proc.Result
	Stopped bool
	// length is the timed work that was asked for.
	length time.Duration
}

// A session is the folder that one process records into.
type session struct {
	dir      string
	mode     Mode
	hasAgent bool
	harness  string // as in workload.Info
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

// testArgs asks package testing to record, where there is no agent.
func (s *session) testArgs() []string {
	switch {
	case s.hasAgent:
		return nil
	case s.mode == Trace:
		return []string{"-test.trace=" + s.path("trace"), "-test.cpuprofile=" + s.path("cpu")}
	case s.mode == Waits:
		return []string{"-test.blockprofile=" + s.path("block"), "-test.mutexprofile=" + s.path("mutex")}
	}
	return []string{"-test.cpuprofile=" + s.path("cpu"), "-test.memprofile=" + s.path("allocs")}
}

// Record records one process. A workload that loops does about length of timed
// work. Any other runs to its end, for at most limit; if ctx ends meanwhile, what
// was recorded by then is returned. The error is a *workload.Failure where the workload is at fault.
func (r *Recorder) Record(ctx context.Context, w workload.Workload, mode Mode, length, limit time.Duration) (*Run, error) {
	info := w.Info()
	bin, err := r.Binary(ctx, info.Target)
	if err != nil {
		return nil, err
	}
	s := &session{mode: mode, hasAgent: r.chosen[info.Target].hasAgent, harness: info.Harness}
	if s.dir, err = r.variant.Project.Go.Scratch.Mkdir("profiles"); err != nil {
		return nil, err
	}
	run := &Run{Recording: profile.Recording{Name: info.Name, Pkg: info.Target.Pkg, Harnessed: info.Calls != nil}, Workload: w, length: length}
	if info.SeveralProcs {
		run.Name = fmt.Sprintf("%s-%d", info.Name, info.Procs)
	}
	how := workload.Run{Time: length, TestArgs: s.testArgs(), Profiled: true}
	timedName := info.TimerName // the agent keeps only what happens while this one's timer runs
	if info.Serves {
		timedName, how.Timer = timedLoad, s.timeLoad
	} else if !info.Loops {
		how.Start = func(ctx context.Context, cmd proc.Cmd) (res proc.Result, err error) {
			res, run.Stopped, err = s.watch(ctx, cmd, limit)
			return res, err
		}
	}
	how.Env = []string{fmt.Sprintf("PITSTOP_RECORD=%s %s %s", mode, timedName, s.dir)}
	if mode == Trace {
		how.Env = append(how.Env, shortGenerations(r.variant))
	}
	out, err := w.Run(ctx, bin, how)
	if err != nil {
		return nil, err
	}
	sample := out.Samples[0]
	run.Result, run.PerOp = out.Result, sample.Values
	if info.Serves {
		return run, s.collectServer(run, sample)
	}
	if err := s.collect(run, int64(sample.N)); err != nil || info.Loops {
		return run, err
	}
	return run, run.finishWholeProcess(mode)
}

// finishWholeProcess works out what the one operation cost.
func (run *Run) finishWholeProcess(mode Mode) error {
	res := run.Result
	gaveUp := !run.Stopped && !res.OK()
	if gaveUp && mode == Cost && run.CPUSamples() < someWork {
		how := fmt.Sprintf("ended with exit status %d before it did any work that a profile shows", res.ExitCode)
		return &workload.Failure{Name: run.Name, How: how, Output: res.Output()}
	}
	// Shares are of CPU time, so they are not spread over the time that the process only waited.
	run.PerOp = map[string]float64{report.UnitTime: min(res.Wall, res.CPU).Seconds()}
	if heap := run.Find(profile.Heap); heap != nil {
		run.PerOp[report.UnitBytes] = float64(heap.Total(heap.Column(profile.AllocBytes)))
		run.PerOp[report.UnitAllocs] = float64(heap.Total(heap.Column(profile.AllocObjects)))
	}
	return nil
}

// OpTime is how long one operation took by the clock.
func (run *Run) OpTime() time.Duration {
	if info := run.Workload.Info(); info.Loops || info.Serves {
		return time.Duration(run.PerOp[report.UnitTime] * float64(time.Second))
	}
	return run.Result.Wall
}

// Workloads returns the workload of each run.
func Workloads(runs []*Run) []workload.Workload {
	workloads := make([]workload.Workload, len(runs))
	for i, run := range runs {
		workloads[i] = run.Workload
	}
	return workloads
}

// Recordings returns the profiles of each run.
func Recordings(runs []*Run) []*profile.Recording {
	recordings := make([]*profile.Recording, len(runs))
	for i, run := range runs {
		recordings[i] = &run.Recording
	}
	return recordings
}
