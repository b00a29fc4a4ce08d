package finding

import (
	"bytes"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// openShop opens the module in testdata.
func openShop(t *testing.T) variant.Variant {
	t.Helper()
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tmp.Remove() })
	p, err := (&job.Job{Dir: "testdata/shop", Scratch: tmp}).Open(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return variant.Of(p)
}

// stacks maps a stack to its count of samples. A stack is frames divided by " < ",
// leaf first; a frame is "NAME" or "NAME FILE:LINE". A name that starts with a
// dot is in package shop, and a file that starts with ~ is in the given folder.
type stacks map[string]int64

const (
	cpuPeriod  = 10_000_000
	heapPeriod = 1 << 16
)

func cpuProfile(t testing.TB, dir string, s stacks) *profile.Profile {
	return s.build(t, dir, cpuPeriod, profile.SampleCount, profile.CPUTime)
}

func heapProfile(t testing.TB, dir string, s stacks) *profile.Profile {
	return s.build(t, dir, heapPeriod, profile.AllocObjects, profile.AllocBytes)
}

func (s stacks) build(t testing.TB, dir string, period int64, count, amount string) *profile.Profile {
	t.Helper()
	src := &pprof.Profile{Period: period, SampleType: []*pprof.ValueType{{Type: count}, {Type: amount}}}
	for stack, n := range s {
		sample := &pprof.Sample{Value: []int64{n, n * period}}
		for frame := range strings.SplitSeq(stack, " < ") {
			name, at, _ := strings.Cut(frame, " ")
			if strings.HasPrefix(name, ".") {
				name = "example.com/shop" + name
			}
			file, number, _ := strings.Cut(at, ":")
			line, _ := strconv.ParseInt(number, 10, 64)
			id := uint64(len(src.Location) + 1)
			fn := &pprof.Function{ID: id, Name: name, Filename: strings.Replace(file, "~", filepath.ToSlash(dir)+"/", 1)}
			loc := &pprof.Location{ID: id, Line: []pprof.Line{{Function: fn, Line: line}}}
			src.Function, src.Location, sample.Location = append(src.Function, fn), append(src.Location, loc), append(sample.Location, loc)
		}
		src.Sample = append(src.Sample, sample)
	}
	var file bytes.Buffer
	src.WriteUncompressed(&file)
	p, err := profile.Read("saved", &file)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// benchmark is a recording whose operation takes a second and allocates 1,000 bytes.
func benchmark(profiles ...*profile.Profile) []*profile.Recording {
	return []*profile.Recording{{Name: "BenchmarkShop", Profiles: profiles, PerOp: map[string]float64{report.UnitTime: 1, report.UnitBytes: 1000}}}
}

func saved(profiles ...*profile.Profile) []*profile.Recording {
	return []*profile.Recording{{Name: "saved", Profiles: profiles, Saved: true}}
}

func describe(at report.Place, c report.Cost) string {
	return at.Func + " " + at.File + ":" + strconv.Itoa(at.Line) + " " + report.Percent(*c.Share)
}

func wantHotspots(t *testing.T, r *Result, want ...string) {
	t.Helper()
	var got []string
	for _, h := range r.Hotspots {
		got = append(got, describe(h.Place, h.Cost))
	}
	wantLines(t, "hotspots", got, want)
}

func wantFindings(t *testing.T, r *Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.Findings {
		line := f.Cause + " " + describe(f.Place, f.Cost)
		if f.Small {
			line += " small"
		}
		got = append(got, line)
	}
	wantLines(t, "findings", got, want)
}

func wantLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	if g, w := strings.Join(got, "\n"), strings.Join(want, "\n"); g != w {
		t.Errorf("%s:\n%s\nwant:\n%s", what, g, w)
	}
}

func wantWarning(t *testing.T, r *Result, want string) {
	t.Helper()
	if got := strings.Join(r.Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("warnings are %q, want %q", got, want)
	}
}
