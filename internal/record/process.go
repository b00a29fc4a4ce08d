package record

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// saving is how long a process that is asked to stop may take to write its profiles.
	saving = 10 * time.Second
	// leaving is how long it may then take to exit.
	leaving = time.Second
)

// A Process is a recorded run of a whole program or test binary, which counts as one operation.
type Process struct {
	Run
	Result proc.Result
	// Stopped is set where the limit or the end of the context cut it short.
	Stopped bool
	// again records another run, for at most the time given.
	again func(context.Context, time.Duration) (*Process, error)
}

// BuildProgram builds a main package now, so that its first run does not have to.
func (r *Recorder) BuildProgram(ctx context.Context, main *gotool.Package) error {
	_, err := r.programBinary(ctx, main)
	return err
}

func (r *Recorder) programBinary(ctx context.Context, main *gotool.Package) (*binary, error) {
	importing := importingAgent(r.variant, main)
	return r.build(ctx, main, false, []attempt{
		{prepare: func() (variant.Variant, error) { return patched(importing, agent, panics) }, hasAgent: true},
		{prepare: func() (variant.Variant, error) { return patched(importing, agent) }, hasAgent: true, loss: "a panic loses the profiles"},
		{prepare: func() (variant.Variant, error) { return deferringInMain(r.variant, main) },
			loss: "only CPU and allocations are recorded, not during initialisation, and os.Exit, log.Fatal or a signal loses them"},
	})
}

// Program records one run of a program, for at most limit. If ctx ends while it
// runs, what was recorded until then is returned. A failing exit status is a
// result; the error is a *workload.Failure where the program left no profiles.
func (r *Recorder) Program(ctx context.Context, prog *workload.Program, mode Mode, limit time.Duration) (*Process, error) {
	bin, err := r.programBinary(ctx, prog.Main)
	if err != nil {
		return nil, err
	}
	s, err := r.newSession(bin, mode)
	if err != nil {
		return nil, err
	}
	cmd, done, err := prog.Cmd(bin.Binary, workload.ProgramRun{Env: s.env("process"), Procs: r.procs()})
	if err != nil {
		return nil, err
	}
	defer done()
	return s.watch(ctx, cmd, limit, &Process{
		Run: Run{Recording: profile.Recording{Name: prog.Name(), Pkg: prog.Main.ImportPath}},
		again: func(ctx context.Context, limit time.Duration) (*Process, error) {
			return r.Program(ctx, prog, mode, limit)
		},
	})
}

// Tests is Program for one run of a package's tests.
func (r *Recorder) Tests(ctx context.Context, pkg *gotool.Package, limit time.Duration) (*Process, error) {
	bin, err := r.testBinary(ctx, pkg)
	if err != nil {
		return nil, err
	}
	s, err := r.newSession(bin, Cost)
	if err != nil {
		return nil, err
	}
	cmd := proc.Cmd{Path: bin.Path, Args: s.testFlags(), Dir: pkg.Dir, Env: append(bin.Variant.Environ(), s.env("process")...), Merge: true}
	if r.procs() > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", r.procs()))
	}
	return s.watch(ctx, cmd, limit, &Process{
		Run:   Run{Recording: profile.Recording{Name: "tests of " + pkg.ImportPath, Pkg: pkg.ImportPath}},
		again: func(ctx context.Context, limit time.Duration) (*Process, error) { return r.Tests(ctx, pkg, limit) },
	})
}

// procs is the last of the -cpu values, or 0.
func (r *Recorder) procs() int {
	if cpus := r.job.CPUs; len(cpus) > 0 {
		return cpus[len(cpus)-1]
	}
	return 0
}

// watch runs the process to its end, or has it save its profiles and stops it.
func (s *session) watch(ctx context.Context, cmd proc.Cmd, limit time.Duration, p *Process) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cmd.Timeout = limit + saving + 2*leaving
	child, err := proc.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-child.Done():
		p.Result, err = child.Wait()
	case <-limited.Done():
		s.askToSave(child)
		p.Stopped = true
		p.Result, err = child.Stop(leaving)
	}
	if err != nil {
		return nil, err
	}
	if err := s.collect(&p.Run, p.Result.CPU, 1, 0); err != nil {
		return p, err
	}
	// Shares are of CPU time, so they are not spread over the time that the process only waited.
	p.PerOp = map[string]float64{report.UnitTime: min(p.Result.Wall, p.Result.CPU).Seconds()}
	if heap := p.Find(profile.Heap); heap != nil {
		p.PerOp[report.UnitBytes] = float64(heap.Total(heap.Column(profile.AllocBytes)))
		p.PerOp[report.UnitAllocs] = float64(heap.Total(heap.Column(profile.AllocObjects)))
	}
	return p, nil
}

// askToSave speaks through files, since the program may ignore signals, and Windows has none to send.
func (s *session) askToSave(child *proc.Process) {
	if !s.bin.hasAgent || os.WriteFile(s.path("stop"), nil, 0o666) != nil {
		return
	}
	for deadline := time.Now().Add(saving); time.Now().Before(deadline); {
		if info, err := os.Stat(s.path("stats")); err == nil && info.Size() > 0 {
			return
		}
		select {
		case <-child.Done():
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}
