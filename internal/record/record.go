// Package record profiles a benchmark, a package's tests or a program, with no
// change to the user's files. An agent is overlaid on the standard library;
// where a toolchain does not take it, less is recorded, and a warning says what.
package record

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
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

// A Run is what one process recorded.
type Run struct {
	profile.Recording
	// TraceFile is the path of the trace, in mode Trace.
	TraceFile string
}

// A Recorder records the workloads of one variant, and builds each package once.
type Recorder struct {
	job     *job.Job
	variant variant.Variant
	built   map[target]*binary
}

type target struct {
	pkg   string
	tests bool
}

// A binary is built for recording.
type binary struct {
	*workload.Binary
	hasAgent bool
}

// New returns a recorder of v. It warns in the job's report.
func New(j *job.Job, v variant.Variant) *Recorder {
	return &Recorder{job: j, variant: v, built: map[target]*binary{}}
}

// Close deletes the binaries.
func (r *Recorder) Close() {
	for _, bin := range r.built {
		bin.Remove()
	}
	clear(r.built)
}

// An attempt is one way to build for recording.
type attempt struct {
	prepare  func() (variant.Variant, error)
	hasAgent bool
	loss     string // compared with the best way
}

// build returns the binary of the first attempt that works.
func (r *Recorder) build(ctx context.Context, pkg *gotool.Package, tests bool, attempts []attempt) (*binary, error) {
	key := target{pkg.ImportPath, tests}
	if bin := r.built[key]; bin != nil {
		return bin, nil
	}
	r.job.Progress.Step("building %s for profiling", pkg.ImportPath)
	build := workload.BuildProgram
	if tests {
		build = workload.BuildTests
	}
	var first, last error
	for _, a := range attempts {
		v, err := a.prepare()
		var bin *workload.Binary
		if err == nil {
			bin, err = build(ctx, v, pkg, workload.BuildOptions{Strip: true})
		}
		if err == nil {
			if first != nil {
				r.job.Report.Warn("pitstop's profiling does not fit this toolchain (%s), so %s.", brief(first), a.loss)
			}
			r.built[key] = &binary{bin, a.hasAgent}
			return r.built[key], nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if last = err; first == nil {
			first = err
		}
		if r.isUsersFault(err) {
			break
		}
	}
	return nil, last
}

// isUsersFault reports whether a build failed in the user's own code, so that no other attempt can do better.
func (r *Recorder) isUsersFault(err error) bool {
	failed, ok := errors.AsType[*workload.BuildError](err)
	if !ok || strings.Contains(strings.ToLower(failed.Output), "pitstop_") {
		return false
	}
	heading, _, _ := strings.Cut(strings.TrimPrefix(failed.Output, "# "), "\n")
	pkg, _, _ := strings.Cut(heading, " ")
	return r.variant.Project.Package(pkg) != nil && r.variant.Project.Module != "std"
}

func brief(err error) string {
	if failed, ok := errors.AsType[*workload.BuildError](err); ok {
		return problem.Excerpt(failed.First(), 1)
	}
	return err.Error()
}

// BuildTests builds a package's test binary now, so that its first benchmark does not have to.
func (r *Recorder) BuildTests(ctx context.Context, pkg *gotool.Package) error {
	_, err := r.testBinary(ctx, pkg)
	return err
}

func (r *Recorder) testBinary(ctx context.Context, pkg *gotool.Package) (*binary, error) {
	return r.build(ctx, pkg, true, []attempt{
		{prepare: func() (variant.Variant, error) { return patched(r.variant, agent, timer) }, hasAgent: true},
		{prepare: func() (variant.Variant, error) { return r.variant, nil }, loss: "profiles have fewer samples and include each benchmark's set-up"},
	})
}

// List is workload.Binary.List, with the binary that is recorded, which saves building a second.
func (r *Recorder) List(ctx context.Context, pkg *gotool.Package, function, pattern string) ([]workload.Benchmark, []*workload.Failure, error) {
	bin, err := r.testBinary(ctx, pkg)
	if err != nil {
		return nil, nil, err
	}
	return bin.List(ctx, r.job, function, pattern)
}

// A session is the folder that one process records into.
type session struct {
	dir  string
	mode Mode
	bin  *binary
}

func (r *Recorder) newSession(bin *binary, mode Mode) (*session, error) {
	dir, err := r.job.Scratch.Mkdir("profiles")
	return &session{dir, mode, bin}, err
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

// env switches the agent on, for a "benchmark" or for a whole "process".
func (s *session) env(scope string) []string {
	env := []string{fmt.Sprintf("PITSTOP_RECORD=%s,%s,%s", scope, s.mode, s.dir)}
	if s.mode == Trace {
		env = append(env, shortGenerations(s.bin.Variant))
	}
	return env
}

// testFlags asks package testing to record, where there is no agent.
func (s *session) testFlags() []string {
	switch {
	case s.bin.hasAgent:
		return nil
	case s.mode == Trace:
		return []string{"-test.trace=" + s.path("trace"), "-test.cpuprofile=" + s.path("cpu")}
	case s.mode == Waits:
		return []string{"-test.blockprofile=" + s.path("block"), "-test.mutexprofile=" + s.path("mutex")}
	}
	return []string{"-test.cpuprofile=" + s.path("cpu"), "-test.memprofile=" + s.path("allocs")}
}

// Benchmark records about d of one benchmark's timed work. The error is a
// *workload.Failure where the benchmark is at fault.
func (r *Recorder) Benchmark(ctx context.Context, bm workload.Benchmark, mode Mode, d time.Duration) (*Run, error) {
	bin, err := r.testBinary(ctx, bm.Pkg)
	if err != nil {
		return nil, err
	}
	s, err := r.newSession(bin, mode)
	if err != nil {
		return nil, err
	}
	results, res, err := bin.BenchOutput(ctx, bm, workload.BenchRun{Time: d, Args: s.testFlags(), Env: s.env("benchmark"), Profiled: true})
	if err != nil {
		return nil, err
	}
	run := &Run{Recording: profile.Recording{Name: bm.Name, Pkg: bm.Pkg.ImportPath, PerOp: results[0].Values}}
	if bm.Pinned && len(r.job.CPUs) > 1 {
		run.Name = fmt.Sprintf("%s-%d", bm.Name, bm.Procs)
	}
	return run, s.collect(run, res.CPU, int64(results[0].N), run.PerOp[report.UnitTime])
}
