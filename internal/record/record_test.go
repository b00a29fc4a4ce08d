package record

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
	"github.com/pitstop/pitstop/internal/workload/program"
)

// profileAll profiles what a request asks for in testdata/tool, with v changed by edit.
func profileAll(t *testing.T, edit func(variant.Variant) variant.Variant, req catalog.Request) ([]*Run, []string) {
	t.Helper()
	v := edit(variant.Of(projecttest.Open(t, "testdata/tool")))
	req.Dir = v.Project.Root
	workloads, err := catalog.Open(t.Context(), v, req)
	if err != nil {
		t.Fatal(err)
	}
	r := New(new(binaries.Cache).Side(v), nil)
	runs, err := r.ProfileAll(t.Context(), workloads.Queue, Plan{Time: time.Hour, Longest: req.Budget, Limit: time.Hour})
	if err != nil || len(workloads.Failures) > 0 {
		t.Fatal(err, workloads.Failures)
	}
	return runs, r.Warnings
}

// allocates reports whether a function is in the recording's allocation profile.
func allocates(r *Run, fn string) bool {
	return slices.ContainsFunc(r.Find(profile.Heap).Frames, func(f profile.Frame) bool { return f.Func == fn })
}

func TestOnlyABenchmarksOwnTimedWorkIsRecorded(t *testing.T) {
	// On one processor, because a goroutine that moves to another has its next allocation sampled whatever the rate.
	req := catalog.Request{Settings: workload.Settings{CPUs: []int{1}, Budget: 5 * time.Millisecond}}
	runs, warnings := profileAll(t, func(v variant.Variant) variant.Variant { return v }, req)
	for _, run := range runs {
		wanted, other := "work", "prepare"
		if strings.HasSuffix(run.Name, "/other") {
			wanted, other = other, wanted
		}
		if !allocates(run, wanted) || allocates(run, other) {
			t.Errorf("%s: %s is recorded: %t; %s is: %t", run.Name, wanted, allocates(run, wanted), other, allocates(run, other))
		}
	}
	if len(runs) != 7 || len(warnings) > 0 {
		t.Errorf("%d runs, with the warnings %q", len(runs), warnings)
	}
}

// A toolchain whose source is not as the patches expect still gives profiles, and the warnings say what is lost.
func TestAnUnknownToolchainRecordsLess(t *testing.T) {
	unknown := func(v variant.Variant) variant.Variant {
		path := filepath.Join(v.Project.Go.GOROOT, "src", "runtime", "pprof", "pprof.go")
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return v.With(map[string][]byte{path: []byte(strings.Replace(string(source), "const hz = 100", "const hz = 50 + 50", 1))})
	}
	runs, ofTests := profileAll(t, unknown, catalog.Request{Bench: "Reset", Settings: workload.Settings{Budget: 50 * time.Millisecond}})
	if !allocates(runs[0], "prepare") {
		t.Error("the benchmark was not recorded with its set-up")
	}
	runs, ofProgram := profileAll(t, unknown, catalog.Request{Program: new(program.Spec), Settings: workload.Settings{Budget: time.Minute}})
	process := runs[0]
	if !allocates(process, "work") {
		t.Fatal("the program was not recorded")
	}
	warnings := strings.Join(append(ofTests, ofProgram...), "\n")
	for _, want := range []string{"runtime/pprof/pprof.go of go1", "include each benchmark's set-up", "os.Exit, log.Fatal or a signal loses them"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("the warnings lack %q:\n%s", want, warnings)
		}
	}

	// Merged runs are still one operation each.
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
