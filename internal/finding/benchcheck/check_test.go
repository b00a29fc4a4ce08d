package benchcheck

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

func TestFaultsStandWhereTheCommentsSay(t *testing.T) {
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	defer tmp.Remove()
	j := &job.Job{Report: report.New("bench"), Dir: filepath.Join("testdata", "styles"), Scratch: tmp, Budget: time.Hour}
	p, err := j.Open(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	suite, err := workload.Discover(t.Context(), j, variant.Of(p), ".")
	if err != nil {
		t.Fatal(err)
	}
	result, err := Check(t.Context(), j, variant.Of(p), suite)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range result.Findings {
		t.Logf("%s: %s %q", f.Position(), f.Message, f.Details)
		entry := fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Cause)
		for _, bm := range suite.Benchmarks {
			if why, invalid := result.Invalid(bm); invalid && why.Place == f.Place {
				entry += " " + bm.ShortName()
			}
		}
		got = append(got, entry)
	}
	source, err := os.ReadFile(p.Abs("faulty_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for i, line := range strings.Split(string(source), "\n") {
		if m := regexp.MustCompile(`// (bench-[^\r]*)`).FindStringSubmatch(line); m != nil {
			want = append(want, fmt.Sprintf("faulty_test.go:%d %s", i+1, m[1]))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestSerialShare(t *testing.T) {
	for _, c := range []struct {
		seconds []float64 // at 1, 2, 4 and 8; the machine has 4 cores
		want    float64
	}{
		{[]float64{100, 60, 40, 90}, 0.2},
		{[]float64{100, 50, 25, 25}, 0},
		{[]float64{100, 40, 15, 15}, 0}, // better than linear, as when the data comes to fit in the caches
		{[]float64{100, 130, 180, 200}, 1},
	} {
		r := report.New("bench")
		for i, s := range c.seconds {
			r.Benchmarks = append(r.Benchmarks, report.Benchmark{Name: "A", Procs: 1 << i, Values: map[string]float64{report.UnitTime: s}})
		}
		s := scaling(r, 4)[0]
		if math.Abs(*s.Serial-c.want) > 1e-9 || s.Points[1].Speedup != c.seconds[0]/c.seconds[1] || len(r.Warnings) != 1 {
			t.Errorf("%v: serial share %v, points %v, warnings %q", c.seconds, *s.Serial, s.Points, r.Warnings)
		}
		if one := scaling(r, 1)[0]; one.Serial != nil {
			t.Errorf("one core gave a serial share of %v", *one.Serial)
		}
	}
}

func TestRampDoesNotOvershootAQuadraticCost(t *testing.T) {
	for _, perElement := range []float64{0.1e-9, 0.4e-9, 3e-9, 50e-9} {
		at := func(n int) point { return point{n: n, perOp: 500e-9/float64(n) + perElement*float64(n)} }
		points := []point{at(1)}
		for points[len(points)-1].total() < sampleTime {
			points = append(points, at(nextN(points, sampleTime)))
		}
		if last := points[len(points)-1]; last.total() > 12*sampleTime {
			t.Errorf("at %gs an element, the last run takes %gs: %v", perElement, last.total(), points)
		}
	}
}
