package workload

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openModule writes a module into dir and opens it.
func openModule(t *testing.T, dir string, files map[string]string) *job.Job {
	t.Helper()
	files["go.mod"] = "module a\n\ngo 1.24\n"
	for name, text := range files {
		check(t, variant.WriteFile(filepath.Join(dir, name), []byte(text)))
	}
	tmp, err := scratch.New()
	check(t, err)
	t.Cleanup(func() { tmp.Remove() })
	j := &job.Job{Dir: dir, Scratch: tmp, Report: report.New("bench")}
	_, err = j.Open(t.Context(), []string{"./..."})
	check(t, err)
	return j
}

const header = "package a\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\n"

func TestABenchmarkThatMostlyPausesIsNotTakenToHang(t *testing.T) {
	j := openModule(t, t.TempDir(), map[string]string{"a_test.go": header + `
func BenchmarkPausing(b *testing.B) {
	for range b.N {
		b.StopTimer()
		time.Sleep(2 * time.Millisecond)
		b.StartTimer()
	}
}

func BenchmarkPlain(b *testing.B) {
	for _, name := range []string{"one"} {
		b.Run(name, func(b *testing.B) {
			b.StopTimer()
			time.Sleep(time.Millisecond)
			b.StartTimer()
		})
	}
}
`})
	suite, err := Discover(t.Context(), j, variant.Of(j.Project), ".")
	check(t, err)
	pausing, plain := suite.Benchmarks[0], suite.Benchmarks[1]
	if pausing.Stretch < 2*mostStretch || plain.Stretch != 0 {
		t.Fatalf("they stretch by %g and %g", pausing.Stretch, plain.Stretch)
	}
	// All of this time would take many minutes.
	_, err = suite.Binary(pausing.Pkg).Bench(t.Context(), pausing, BenchRun{Time: 50 * time.Millisecond})
	check(t, err)
}

func TestASlowPackageDoesNotHideTheOthers(t *testing.T) {
	const quick = header + "func BenchmarkQuick(b *testing.B) { time.Sleep(1) }\n"
	slow := func(name string) string {
		return "func Benchmark" + name + "(b *testing.B) { time.Sleep(2100 * time.Millisecond) }\n"
	}
	j := openModule(t, t.TempDir(), map[string]string{
		"a/a_test.go": header + slow("A") + slow("B") + slow("C"),
		"b/b_test.go": quick, "c/c_test.go": quick, "d/d_test.go": quick,
	})
	j.Budget = 24 * time.Second // each package's share is two seconds
	suite, err := DiscoverSoon(t.Context(), j, variant.Of(j.Project), ".")
	check(t, err)
	if len(suite.Benchmarks) != 4 || suite.Benchmarks[1].Name != "BenchmarkQuick" || len(j.Report.Warnings) != 1 {
		t.Errorf("it found %v, and warned %q", suite.Benchmarks, j.Report.Warnings)
	}
}
