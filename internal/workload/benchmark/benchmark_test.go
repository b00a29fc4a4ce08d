package benchmark

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload"
)

const header = "package a\n\nimport (\n\t\"os\"\n\t\"reflect\"\n\t\"sync/atomic\"\n\t\"testing\"\n)\n\n"

// listAll builds a package's benchmarks, and returns them by name.
func listAll(t *testing.T, source string) (map[string]workload.Workload, *binaries.Binary) {
	t.Helper()
	p := projecttest.Write(t, t.TempDir(), map[string]string{"a_test.go": source})
	side := new(binaries.Cache).Side(variant.Of(p))
	kind, err := NewKind(workload.Settings{Budget: time.Hour, CPUs: []int{2}}, "")
	check(t, err)
	groups, err := kind.Groups(t.Context(), side, p.Named[0])
	check(t, err)
	q := workload.NewQueue(groups)
	_, err = q.List(t.Context(), side, func(binaries.Target) bool { return true })
	check(t, err)
	if len(q.Failures) > 0 {
		t.Fatal(q.Failures)
	}
	byName := map[string]workload.Workload{}
	for _, w := range q.Listed() {
		byName[w.Info().RowName] = w
	}
	bin, err := side.Binary(t.Context(), binaries.Tests(p.Named[0]))
	check(t, err)
	return byName, bin
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatGoTestRunsIsSampled(t *testing.T) {
	t.Setenv("GOFLAGS", "-short -skip=Skipped|Users/admin")
	all, bin := listAll(t, header+`
var registered bool

func BenchmarkOnce(b *testing.B) {
	if registered {
		panic("registered twice")
	}
	registered = true
	for b.Loop() {
	}
}

func BenchmarkCodec(b *testing.B) {
	var encoded []byte
	b.Run("encode", func(b *testing.B) {
		for range b.N {
			encoded = []byte("x")
		}
	})
	b.Run("decode", func(b *testing.B) {
		for range b.N {
			_ = encoded[0]
		}
	})
}

func BenchmarkUsers(b *testing.B) {
	for _, name := range []string{"users/1", "users", "admin"} {
		b.Run(name, func(b *testing.B) {
			println("ran " + name + ".")
			for b.Loop() {
			}
		})
	}
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
		}
	})
}

func BenchmarkGrain(b *testing.B) {
	var grain atomic.Uint64
	b.RunParallel(func(pb *testing.PB) {
		grain.Store(reflect.ValueOf(pb).Elem().FieldByName("grain").Uint())
		for pb.Next() {
		}
	})
	b.ReportMetric(float64(grain.Load()), "grain")
}

func BenchmarkWrites(b *testing.B) {
	for b.Loop() {
		os.WriteFile("go.mod", nil, 0o666)
	}
}

func BenchmarkLong(b *testing.B) {
	if !testing.Short() {
		b.Fatal("the user turned this off")
	}
	for b.Loop() {
	}
}

func BenchmarkSkipped(b *testing.B) { b.Fatal("the user turned this off") }
`)
	want := []string{"Codec/decode", "Codec/encode", "Grain", "Long", "Once", "Parallel", "Users/users", "Users/users/1", "Writes"}
	if got := slices.Sorted(maps.Keys(all)); !slices.Equal(got, want) {
		t.Fatalf("it listed %q, want %q", got, want)
	}
	whyTurns := map[string]string{
		"Long": "", "Once": "", "Parallel": "it works on several goroutines", "Codec/decode": "it runs with its siblings",
		"Writes": "it writes files, which the other side would see", "Grain": "it has units of its own, which may come from the clock",
	}
	for name, w := range all {
		calibration, err := w.Calibrate(t.Context(), [2]*binaries.Binary{bin, bin}, 0)
		check(t, err)
		run := calibration.Runs[workload.New]
		out, err := w.Run(t.Context(), bin, run)
		check(t, err)
		if name == "Once" && run.Count != 1 {
			t.Errorf("%s runs %d times a process", name, run.Count)
		}
		if want, known := whyTurns[name]; known && runtime.GOOS == "linux" && calibration.WhyTurns != want {
			t.Errorf("%s is timed in turns because %q, want %q", name, calibration.WhyTurns, want)
		}
		// An empty operation has the largest grain under go test, and one of 1 after a run of one operation.
		if grain := out.Samples[0].Values["grain"]; name == "Grain" && grain < 100 {
			t.Errorf("RunParallel has a grain of %g", grain)
		}
		if name == "Users/users" && strings.Contains(out.Output(), "ran users/1.") {
			t.Errorf("users/1 ran along with users:\n%s", out.Output())
		}
	}
	if text, _ := os.ReadFile(filepath.Join(bin.Pkg.Dir, "go.mod")); len(text) == 0 {
		t.Error("a benchmark emptied a file of the user's")
	}
}

func TestWhichBenchmarksMayPause(t *testing.T) {
	for body, want := range map[string]bool{
		`b.StopTimer(); setUp(); b.StartTimer(); for range b.N {}`:               false,
		`for range 2 { b.Run("", func(b *testing.B) { b.StopTimer() }) }`:        false,
		`for range b.N { b.StopTimer() }`:                                        true,
		`walk(b.N, func() { b.StopTimer() })`:                                    true,
		`for range b.N { reset(b) } }; func reset(b *testing.B) { b.StopTimer()`: true,
		`}; func BenchmarkOther(b *testing.B) { for b.Loop() { b.StopTimer() }`:  false,
	} {
		dir := t.TempDir()
		v := variant.Of(&project.Project{Root: dir}).With(map[string][]byte{
			filepath.Join(dir, "a_test.go"): []byte(header + "func BenchmarkA(b *testing.B) { " + body + " }"),
		})
		functions, err := declared(v, &gotool.Package{Dir: dir, TestGoFiles: []string{"a_test.go"}})
		check(t, err)
		if got := functions[0].mayPause; got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
	}
}

func TestARunThatMostlyPausesIsShortened(t *testing.T) {
	for stretch, want := range map[float64]time.Duration{0: time.Second, 3: time.Second, 400: 10 * time.Millisecond} {
		if got := (&benchmark{stretch: stretch}).shortened(time.Second); got != want {
			t.Errorf("at a stretch of %g, a second becomes %v, want %v", stretch, got, want)
		}
	}
}

func TestPatienceCoversSlowStartsAndOperations(t *testing.T) {
	for _, total := range []time.Duration{time.Second, 20 * time.Second, time.Minute, time.Hour} {
		k := Kind{settings: workload.Settings{Budget: total}}
		if k.opPatience() < max(10*time.Second, total/10) || k.startPatience() < max(time.Minute, total) {
			t.Errorf("a budget of %v waits %v for an operation, and %v for TestMain", total, k.opPatience(), k.startPatience())
		}
	}
}
