package compare

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
)

func saveResults(t testing.TB, old, new string) (oldPath, newPath string) {
	dir := t.TempDir()
	oldPath, newPath = filepath.Join(dir, "old.txt"), filepath.Join(dir, "new.txt")
	for path, text := range map[string]string{oldPath: old, newPath: new} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return oldPath, newPath
}

func compareTexts(t testing.TB, old, new string) (*report.Report, error) {
	j := &job.Job{Report: report.New("compare")}
	oldPath, newPath := saveResults(t, old, new)
	return j.Report, compareFiles(j, oldPath, newPath, 0.03)
}

// resultLines writes n results whose times lie within 0.5% above ns.
func resultLines(name string, n int, ns float64, more string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "Benchmark%s \t1000\t%.2f ns/op%s\n", name, ns*(1+0.005*float64(i)/float64(n)), more)
	}
	return b.String()
}

func TestResultFiles(t *testing.T) {
	a := func(ns float64) string { return resultLines("A-8", 10, ns, "") }
	for _, c := range []struct {
		name, old, new         string
		rows, warning, against string
	}{
		{name: "faster", old: a(100), new: a(50), rows: "A-8 sec/op better"},
		{name: "certain but under the threshold", old: a(100), new: a(102), rows: "A-8 sec/op same"},
		{name: "noisy", old: a(100) + a(150), new: a(110) + a(140), rows: "A-8 sec/op inconclusive"},
		{name: "three runs", old: resultLines("A", 3, 100, " 3 allocs/op"), new: resultLines("A", 3, 200, " 0 allocs/op"), rows: "A-1 sec/op inconclusive, A-1 allocs/op better", warning: "too few samples"},
		{name: "four runs", old: resultLines("A", 4, 100, " 0 B/op"), new: resultLines("A", 4, 200, " 8 B/op"), rows: "A-1 sec/op worse, A-1 B/op worse"},
		{name: "thousands of runs", old: resultLines("A", 9000, 100, ""), new: resultLines("A", 7000, 110, ""), rows: "A-1 sec/op worse"},
		{name: "rates", old: resultLines("A", 5, 100, " 10 MB/s"), new: resultLines("A", 5, 50, " 20 MB/s"), rows: "A-1 sec/op better, A-1 B/s better"},
		{name: "declared unit", old: "Unit hits better=higher assume=exact\nBenchmarkA 1 5 hits\n", new: "BenchmarkA 1 9 hits\n", rows: "A-1 hits better"},
		{name: "-benchmem on one side", old: a(100), new: resultLines("A-8", 10, 100, " 8 B/op"), rows: "A-8 sec/op same, A-8 B/op inconclusive"},
		{name: "other GOMAXPROCS", old: a(100), new: resultLines("A-16", 10, 50, ""), rows: "A-16 sec/op better", warning: "GOMAXPROCS differs: 8 in the old run and 16"},
		{name: "a -cpu list is not pooled", old: resultLines("A", 5, 100, "") + a(100), new: resultLines("A-2", 5, 50, "") + a(200),
			rows: "A-1 sec/op inconclusive, A-8 sec/op worse, A-2 sec/op inconclusive", warning: "On one side only"},
		{name: "a size that looks like GOMAXPROCS", old: resultLines("A/n-8", 5, 100, ""), new: resultLines("A/n-8-4", 5, 100, ""), rows: "A/n-8-4 sec/op same"},
		{name: "no package line", old: a(100), new: "pkg: x\n" + a(200), rows: "A-8 sec/op worse"},
		{name: "a new major version", old: "pkg: x\n" + a(100), new: "pkg: x/v2\n" + a(200), rows: "A-8 sec/op worse", warning: "x of the old run is taken to be x/v2"},
		{name: "one of two packages", old: "pkg: x\n" + a(100) + "pkg: y\n" + a(400), new: "pkg: y\n" + a(200), rows: "A-8 sec/op inconclusive, A-8 sec/op better"},
		{name: "other CPU", old: "cpu: P\n" + a(100), new: "cpu: Q\n" + a(100), rows: "A-8 sec/op same", warning: "different CPUs: the old on P, the new on Q"},
		{name: "fails late", old: a(100), new: a(100) + "--- FAIL: BenchmarkA-8\n    a_test.go:9: full\nPASS\n", rows: "A-8 sec/op same", warning: "A failed in the new run: a_test.go:9: full", against: "A failed in the new run only"},
		{name: "fails on both sides", old: a(100) + "--- FAIL: BenchmarkB\n", new: a(100) + "--- FAIL: BenchmarkB\n", rows: "A-8 sec/op same", warning: "B failed in the old run"},
		{name: "another package does not build", old: a(100), new: a(100) + "FAIL\ty [build failed]\n", rows: "A-8 sec/op same", against: "y failed to build in the new run only"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, err := compareTexts(t, c.old, c.new)
			if err != nil {
				t.Fatal(err)
			}
			var rows []string
			for _, row := range r.Comparisons {
				rows = append(rows, fmt.Sprintf("%s-%d %s %s", row.Name, row.Procs, row.Unit, row.Verdict))
			}
			if got := strings.Join(rows, ", "); got != c.rows {
				t.Errorf("rows are %s, want %s", got, c.rows)
			}
			if !strings.Contains(strings.Join(r.Warnings, "\n"), c.warning) || strings.TrimSuffix(strings.Join(r.Against, "\n"), ".") != c.against {
				t.Errorf("warnings %q and against %q, want %q and %q", r.Warnings, r.Against, c.warning, c.against)
			}
			if err := r.WriteJSON(new(bytes.Buffer)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestResultFilesThatCannotBeCompared(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "no line of it is a benchmark's",
		"PASS\nok  \tx\t0.01s\n":     "only with -bench",
		"--- FAIL: TestA\nFAIL\n":    "because the run failed",
		"--- SKIP: BenchmarkA\n":     "skipped themselves: A",
		"\x00\x01\x02\xff\xfe\x03":   "other data",
		resultLines("B", 5, 100, ""): "no benchmark in common",
		"a.go:3:1: undefined: f\nFAIL\tx [build failed]\n": "because the build failed\n\n    x: a.go:3:1: undefined: f",
	} {
		if _, err := compareTexts(t, resultLines("A", 5, 100, ""), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// noisyResults writes count runs of each benchmark, with log-normal noise of the given size.
func noisyResults(random *rand.Rand, benchmarks, count int, ratio, noise float64) string {
	var b strings.Builder
	b.WriteString("goos: linux\ngoarch: amd64\npkg: example.com/big\n")
	for i := range benchmarks * count {
		fmt.Fprintf(&b, "BenchmarkCase%d-8 \t1000\t%.1f ns/op\t%d B/op\t3 allocs/op\n", i/count, 500*ratio*math.Exp(noise*random.NormFloat64()), 64+i/count%7)
	}
	return b.String()
}

func TestUnpairedIntervalsCoverAndFalseAlarmsAreRare(t *testing.T) {
	const benchmarks = 1000
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{5, 10, 60} {
		for _, ratio := range []float64{1, 1.5} {
			r, err := compareTexts(t, noisyResults(random, benchmarks, count, 1, 0.1), noisyResults(random, benchmarks, count, ratio, 0.1))
			if err != nil {
				t.Fatal(err)
			}
			missed, changed := 0, 0
			for _, row := range slices.DeleteFunc(r.Comparisons, func(c report.Comparison) bool { return c.Unit != report.UnitTime }) {
				if *row.Low > ratio || *row.High < ratio {
					missed++
				}
				if row.Verdict == report.Better || row.Verdict == report.Worse {
					changed++
				}
			}
			if missed > 70 || ratio == 1 && changed > 70 || ratio > 1 && changed < 950 {
				t.Errorf("%d runs at ratio %v: of %d rows, %d intervals miss and %d are called changed", count, ratio, benchmarks, missed, changed)
			}
		}
	}
}

// BenchmarkFilesAgainstBenchstat runs both whole commands in turn on 100,000 result lines. It needs benchstat on PATH.
func BenchmarkFilesAgainstBenchstat(b *testing.B) {
	benchstat, err := exec.LookPath("benchstat")
	if err != nil {
		b.Skip("go install golang.org/x/perf/cmd/benchstat@latest")
	}
	pitstop := filepath.Join(b.TempDir(), "pitstop.exe")
	if out, err := exec.Command("go", "build", "-o", pitstop, "../../../cmd/pitstop").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, count := range []int{5, 10, 100} {
		b.Run(fmt.Sprint(count, "runs"), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			old, new := saveResults(b, noisyResults(random, 50000/count, count, 1, 0.03), noisyResults(random, 50000/count, count, 0.97, 0.03))
			spent, cpu := map[string]time.Duration{}, map[string]time.Duration{}
			for b.Loop() {
				for name, args := range map[string][]string{"pitstop": {pitstop, "compare", "-fail-on=none", "-o", b.TempDir(), old, new}, "benchstat": {benchstat, old, new}} {
					cmd, started := exec.Command(args[0], args[1:]...), time.Now()
					if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("Case499")) {
						b.Fatalf("%s: %v: %.200s", name, err, out) // benchstat exits 0 on errors
					}
					spent[name] += time.Since(started)
					cpu[name] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				}
			}
			for name, d := range spent {
				b.ReportMetric(d.Seconds()/float64(b.N), name+"-sec/op")
				b.ReportMetric(cpu[name].Seconds()/float64(b.N), name+"-cpu-sec/op")
			}
		})
	}
}
