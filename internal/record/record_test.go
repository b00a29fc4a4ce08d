package record

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

func openTool(t *testing.T) (*job.Job, variant.Variant) {
	t.Helper()
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tmp.Remove() })
	j := &job.Job{Dir: "testdata/tool", Scratch: tmp, Report: report.New("diagnose")}
	p, err := j.Open(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return j, variant.Of(p)
}

// allocates reports whether a function is in the recording's allocation profile.
func allocates(r *Run, fn string) bool {
	return slices.ContainsFunc(r.Find(profile.Heap).Frames, func(f profile.Frame) bool { return f.Func == fn })
}

func TestOnlyTimedWorkIsRecorded(t *testing.T) {
	j, v := openTool(t)
	r := New(j, v)
	for _, name := range []string{"BenchmarkReset", "BenchmarkStop", "BenchmarkLoop"} {
		// On one processor, because a goroutine that moves to another has its next allocation sampled whatever the rate.
		run, err := r.Benchmark(t.Context(), workload.Benchmark{Pkg: v.Project.Named[0], Name: name, Procs: 1, Pinned: true}, Cost, 5*time.Millisecond)
		if err != nil {
			t.Fatal(err)
		}
		if !allocates(run, "work") || allocates(run, "prepare") {
			t.Errorf("%s: work is recorded: %t; its set-up is: %t", name, allocates(run, "work"), allocates(run, "prepare"))
		}
	}
	if len(j.Report.Warnings) > 0 {
		t.Errorf("warnings: %q", j.Report.Warnings)
	}
}

// A toolchain whose source is not as the patches expect still gives profiles, and the report says what is lost.
func TestAnUnknownToolchainRecordsLess(t *testing.T) {
	j, v := openTool(t)
	path := filepath.Join(v.Project.Go.GOROOT, "src", "runtime", "pprof", "pprof.go")
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r := New(j, v.With(map[string][]byte{path: []byte(strings.Replace(string(source), "const hz = 100", "const hz = 50 + 50", 1))}))
	run, err := r.Benchmark(t.Context(), workload.Benchmark{Pkg: v.Project.Named[0], Name: "BenchmarkReset"}, Cost, 50*time.Millisecond)
	if err != nil || !allocates(run, "prepare") {
		t.Errorf("the benchmark was not recorded with its set-up: %v", err)
	}

	prog, err := workload.OpenProgram(t.Context(), j, v.Project, &workload.ProgramSpec{})
	if err != nil {
		t.Fatal(err)
	}
	process, err := r.Program(t.Context(), prog, Cost, time.Minute)
	if err != nil || !allocates(&process.Run, "work") {
		t.Fatalf("the program was not recorded: %v", err)
	}
	warnings := strings.Join(j.Report.Warnings, "\n")
	for _, want := range []string{"runtime/pprof/pprof.go of go1", "include each benchmark's set-up", "os.Exit, log.Fatal or a signal loses them"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("the warnings lack %q:\n%s", want, warnings)
		}
	}

	// Merged runs are still one operation each.
	if err := process.Repeat(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	heap := process.Find(profile.Heap)
	if perRun := process.PerOp[report.UnitBytes]; heap.Ops < 2 || perRun < 12<<20 || perRun > 32<<20 {
		t.Errorf("%d runs of %.0f bytes each, want several of about 20 MiB", heap.Ops, perRun)
	}
	if held := heap.Total(heap.Column(profile.InuseBytes)); held > 16<<20 {
		t.Errorf("%d bytes are held: the runs' were added up", held)
	}
}

func TestKernelTick(t *testing.T) {
	const µs = time.Microsecond
	for observed, want := range map[time.Duration]time.Duration{1050 * µs: 1000 * µs, 3400 * µs: time.Second / 300, 4200 * µs: 4000 * µs, 10500 * µs: 10000 * µs} {
		if got := kernelTick(observed); got != want {
			t.Errorf("a sample every %v gives a tick of %v, want %v", observed, got, want)
		}
	}
}
