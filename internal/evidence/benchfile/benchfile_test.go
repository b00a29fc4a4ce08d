package benchfile

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"
)

func read(t *testing.T, text string) *File {
	t.Helper()
	f, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestResultsAmongOtherOutput(t *testing.T) {
	for name, text := range map[string]string{
		"plain":                "BenchmarkA-8   \t 100\t 12 ns/op\n",
		"tabs became spaces":   "    BenchmarkA-8 100 12 ns/op\n",
		"lines in the middle":  "BenchmarkA-8   \tloaded 5 7 rows\ncpu: 3 idle\n 100\t 12 ns/op\n",
		"no newline in a log":  "BenchmarkA-8   \tworking... 100\t 12 ns/op\n",
		"a log before":         "warmBenchmarkA-8   \twarm\n 100\t 12 ns/op\n",
		"a log before, -v":     "BenchmarkA\n..BenchmarkA-8   \t 100\t 12 ns/op\n",
		"a log names a panic":  "BenchmarkA-8   \trecovered from panic: boom\n 100\t 12 ns/op\n",
		"a quoted result":      "BenchmarkA-8\t 100\t 12 ns/op\n    a_test.go:5: BenchmarkB 1 2 ns/op\n# BenchmarkC 1 2 ns/op\n",
		"a value is no number": "BenchmarkA-8\t 100\t 12 ns/op\t +Inf MB/s\t NaN hits/op\n",
		"events": `{"Action":"output","Package":"p","Output":"pkg: p\nBenchmarkA-8 \tlog\n"}` + "\n" +
			`{"Action":"output","Package":"q","Output":"ok  \tq\t0.1s\n"}` + "\n" +
			`{"Action":"output","Package":"p","Output":" 100\t 12 ns/op\n"}`,
	} {
		f := read(t, text)
		if len(f.Results) != 1 || len(f.Failures) > 0 {
			t.Errorf("%s: got %+v", name, f)
			continue
		}
		if r := f.Results[0]; r.Name != "A" || r.Procs != 8 || r.N != 100 || len(r.Values) != 1 || math.Abs(r.Values["sec/op"]-12e-9) > 1e-18 {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestWhichEndingIsGOMAXPROCS(t *testing.T) {
	for names, want := range map[string]string{
		"A/n-10-8 A/n-20-8":       "A/n-10@8 A/n-20@8",
		"A/n-10 A/n-100":          "A/n-10@1 A/n-100@1",
		"A/n-4 B":                 "A/n-4@1 B@1",
		"A/n-4 A/all":             "A/n-4@1 A/all@1",
		"A A-4 B/n-4 B/n-4-4":     "A@1 A@4 B/n-4@1 B/n-4@4",
		"B/n-10 B/n-10-4":         "B/n-10@1 B/n-10@4",
		"A/x-2 A/x-4 A/y-2 A/y-4": "A/x@2 A/x@4 A/y@2 A/y@4",
		"A/v-1 A/v-02":            "A/v-1@1 A/v-02@1",
	} {
		var text strings.Builder
		for name := range strings.FieldsSeq(names) {
			fmt.Fprintf(&text, "Benchmark%s\t1\t1 ns/op\n", name)
		}
		var got []string
		for _, r := range read(t, text.String()).Results {
			got = append(got, fmt.Sprintf("%s@%d", r.Name, r.Procs))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", names, got, want)
		}
	}
	f, _ := ReadAt(strings.NewReader("BenchmarkA/n-8\t1\t1 ns/op\n"), 1)
	if r := f.Results[0]; r.Name != "A/n-8" || r.Procs != 1 {
		t.Errorf("at a known GOMAXPROCS of 1: got %+v", r)
	}
}

func TestFailures(t *testing.T) {
	const end = "FAIL\tp\t0.1s\n"
	for text, want := range map[string]Failure{
		"--- FAIL: BenchmarkA/x\n    a.go:1: no\n--- FAIL: BenchmarkA\nFAIL\n" + end:           {"p", "A/x", "a.go:1: no"},
		"pkg: p\nBenchmarkA-8 \t--- FAIL: BenchmarkA-8\n    a.go:1: no\nPASS\nok  \tp\t0.1s\n": {"p", "A", "a.go:1: no"},
		"BenchmarkA-8 \tpanic: boom\n\ngoroutine 1:\n" + end:                                   {"p", "A", "panic: boom"},
		"panic: boom\n\ngoroutine 1:\np.f()\np.BenchmarkA.func1(0x1)\n" + end:                  {"p", "A", "panic: boom"},
		"BenchmarkA-8 \tsignal: killed\n" + end:                                                {"p", "A", "it printed no result"},
		"pkg: p\nBenchmarkA-8 \t":                                                              {"p", "A", "the output ends before its result"},
		"exit status 3\n" + end:                                                                {"p", "", ""},
	} {
		if got := read(t, text).Failures; !slices.Equal(got, []Failure{want}) {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
	f := read(t, "# p\na.go:3:7: undefined: x\nFAIL\tp [build failed]\nBenchmarkB-2 \t--- SKIP: BenchmarkB-2\n")
	if !slices.Equal(f.BuildFailures, []Failure{{"p", "", "a.go:3:7: undefined: x"}}) || len(f.Failures) > 0 || !slices.Equal(f.Skipped, []string{"B"}) {
		t.Errorf("a failed build and a skip: got %+v", f)
	}
}

func TestDirectionOfUnits(t *testing.T) {
	f := read(t, "Unit hits/op better=higher\nUnit errors/s better=lower assume=exact\n")
	for unit, want := range map[string]bool{"B/s": true, "req/sec": true, "sec/op": false, "p99-sec": false, "gc-sec/s": false, "hits/op": true, "errors/s": false} {
		if f.HigherIsBetter(unit) != want {
			t.Errorf("HigherIsBetter(%s) = %v", unit, !want)
		}
	}
}

func TestFormatIsReadBackAndByBenchstat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		procs := 1 + rng.IntN(3)
		want := []Result{{Pkg: "p", Name: "Top", Procs: procs, N: 1, Values: map[string]float64{"B/op": 0}}}
		for range rng.IntN(5) {
			want = append(want, Result{
				Pkg: fmt.Sprint("p", rng.IntN(2)), Name: fmt.Sprint("Sub/n-", rng.IntN(5)), Procs: procs, N: 1 + rng.IntN(1e9),
				Values: map[string]float64{"sec/op": math.Exp(-20 * rng.Float64()), "peak-B": float64(rng.IntN(1e9))},
			})
		}
		text := Format(want)
		same := func(a, b Result) bool {
			return a.Pkg == b.Pkg && a.Name == b.Name && a.Procs == b.Procs && a.N == b.N && a.Values["peak-B"] == b.Values["peak-B"] &&
				math.Abs(a.Values["sec/op"]-b.Values["sec/op"]) <= 1e-9*a.Values["sec/op"]
		}
		if got := read(t, string(text)).Results; !slices.EqualFunc(want, got, same) {
			t.Fatalf("wrote %+v\nread %+v", want, got)
		}
		n := 0
		for r := benchfmt.NewReader(bytes.NewReader(text), ""); r.Scan(); {
			if _, ok := r.Result().(*benchfmt.Result); ok {
				n++
			}
		}
		if n != len(want) {
			t.Fatalf("benchstat's reader finds %d of %d results in\n%s", n, len(want), text)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("pkg: p\nBenchmarkA/b-2 \tlog\n 1\t2 ns/op\n--- FAIL: BenchmarkC\npanic: x\np.BenchmarkD(\nFAIL\tp\t1s\nUnit x better=higher\n")
	f.Add(`{"Action":"output","Package":"p","Output":"BenchmarkA 1 2 MB/s\n"}`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, r := range file.Results {
			for unit, v := range r.Values {
				if r.Procs < 1 || unit == "" || math.IsNaN(v) || math.IsInf(v, 0) {
					t.Fatalf("got %+v", r)
				}
			}
		}
	})
}
