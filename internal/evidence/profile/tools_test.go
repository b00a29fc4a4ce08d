package profile

import (
	"bytes"
	"fmt"
	"runtime"
	runtimepprof "runtime/pprof"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
)

// exported makes a file with one stack for each value. Its columns and period type are spelled "cpu/nanoseconds".
func exported(t *testing.T, columns, periodType string, period int64, duration time.Duration, values ...int64) *Profile {
	t.Helper()
	valueType := func(text string) *pprof.ValueType {
		name, unit, _ := strings.Cut(text, "/")
		return &pprof.ValueType{Type: name, Unit: unit}
	}
	src := &pprof.Profile{PeriodType: valueType(periodType), Period: period, DurationNanos: int64(duration)}
	for column := range strings.FieldsSeq(columns) {
		src.SampleType = append(src.SampleType, valueType(column))
	}
	for i, value := range values {
		fn := &pprof.Function{ID: uint64(i + 1), Name: fmt.Sprint("main.f", i)}
		at := &pprof.Location{ID: fn.ID, Line: []pprof.Line{{Function: fn}}}
		s := &pprof.Sample{Location: []*pprof.Location{at}}
		for range src.SampleType {
			s.Value = append(s.Value, value)
		}
		src.Function, src.Location, src.Sample = append(src.Function, fn), append(src.Location, at), append(src.Sample, s)
	}
	var file bytes.Buffer
	src.Write(&file)
	p, err := Read("f", &file)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOtherToolsColumns(t *testing.T) {
	for _, c := range []struct {
		tool, columns, periodType string
		period, value             int64
		kind                      Kind
		samples                   int64
		cpu                       time.Duration
	}{
		{"Parca", "samples/count", "cpu/nanoseconds", 1e7, 700, CPU, 700, 7 * time.Second},
		{"Parca, with no period", "samples/count", "cpu/nanoseconds", 0, 700, CPU, 700, 0},
		{"Parca, time", "cpu/nanoseconds", "cpu/nanoseconds", 1e7, 7e9, CPU, 700, 7 * time.Second},
		{"Parca, off CPU", "wallclock/nanoseconds", "samples/count", 1, 7e9, Wall, 0, 0},
		{"Pyroscope, whose period is made up", "cpu/nanoseconds", "cpu/nanoseconds", 1e9, 7e9, CPU, 0, 7 * time.Second},
		{"Pyroscope, samples", "samples/count", "cpu/nanoseconds", 1e9, 700, CPU, 700, 0},
		{"Pyroscope, goroutines", "goroutines/count", "goroutine/count", 1, 12, Goroutine, 12, 0},
		{"Pyroscope, delay", "delay/nanoseconds", "contentions/count", 1, 7e9, Block, 0, 0},
		{"Pyroscope, objects", "alloc_objects/count", "space/bytes", 1 << 19, 9, Heap, 1, 0},
		{"fgprof", "samples/count time/nanoseconds", "wallclock/nanoseconds", 1e7, 700, Wall, 700, 0},
		{"milliseconds", "cpu/milliseconds", "cpu/milliseconds", 10, 7000, CPU, 700, 7 * time.Second},
	} {
		p := exported(t, c.columns, c.periodType, c.period, 0, c.value)
		samples, cpu := p.Facts().Samples, time.Duration(p.Total(p.Column(CPUTime)))
		if p.Kind != c.kind || samples != c.samples || cpu != c.cpu {
			t.Errorf("%s: got %s, %d samples, %s of CPU", c.tool, p.Kind, samples, cpu)
		}
	}
}

func TestDeltas(t *testing.T) {
	const heap = "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes"
	if exported(t, heap, "space/bytes", 1, 0, 5).Delta {
		t.Error("a snapshot was taken for a delta")
	}
	if p := exported(t, heap, "space/bytes", 1, time.Second, 5); !p.Delta || p.IsChange(1) || !p.IsChange(3) {
		t.Error("a delta in which every line gained was not seen as one")
	}
	if p := exported(t, "goroutine/count", "goroutine/count", 1, 0, 5, -2); !p.Delta || p.Facts().Samples != 7 {
		t.Errorf("got %+v", p.Facts())
	}
}

var kept [][]byte

//go:noinline
func keepMegabytes() { kept = append(kept, make([]byte, 32<<20)) }

func TestTextFormAgreesWithPprofForm(t *testing.T) {
	keepMegabytes()
	runtime.GC()
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "threadcreate"} {
		var figures [2]string
		for debug := range figures {
			var file bytes.Buffer
			runtimepprof.Lookup(name).WriteTo(&file, debug)
			p, err := Read(name, &file)
			if err != nil || p.Warnings != nil {
				t.Fatalf("%s, debug=%d: %v, %+v", name, debug, err, p)
			}
			figures[debug] = fmt.Sprint(p.Kind, p.Columns)
			for _, s := range p.Samples {
				if p.StackOf(s).Has("github.com/pitstop/pitstop/internal/evidence/profile.keepMegabytes") && s.Values[3] >= 32<<20 {
					figures[debug] += fmt.Sprint(s.Values)
				}
			}
		}
		if figures[0] != figures[1] || name == "heap" && !strings.Contains(figures[1], "33554432") {
			t.Errorf("%s: %s as pprof, and %s as text", name, figures[0], figures[1])
		}
	}
}

func TestTextForms(t *testing.T) {
	const mutex = "--- mutex:\r\ncycles/second=2000000000\r\nsampling period=5\r\n4000000000 10 @ 0x1 0x2\r\n" +
		"#\t0x1\tsync.(*Mutex).Unlock+0x1\t/go/src/sync/mutex.go:65\r\n#\t0x2\tmain.add+0x2\t\t/my src/main.go:7\r\n"
	for text, want := range map[string]string{
		mutex: "mutex sync.(*Mutex).Unlock [10 2000000000] [the runtime has already scaled",
		"threadcreate profile: total 9\n5 @\n\n1 @ 0x1\n#\t0x1\tmain.f+0x1\tm.go:1\n": "other main.f [5] [its records add up to less",
		"runtime.main;main.main;main.f[struct { A int; B int }] 7\nidle 1\n":          "other main.f[...] [7]",
		"main.f;main.main;runtime.main;runtime.goexit 7\n":                            "other main.f [7]",
		"app;main.f;copy_page_[k] 7\n":                                                "other copy_page [7]",
		"a;b 7 9\n":                                                                   `line 1 of its folded stacks ends in "7 9"`,
		"a;b 7\na;c":                                                                  "line 2 of its folded stacks",
		mutex + mutex:                                                                 "concatenated",
	} {
		p, err := Read("f", strings.NewReader(text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %s %v %v", p.Kind, p.Top(0), p.Samples[0].Values, p.Warnings)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
