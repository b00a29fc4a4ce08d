package bench

import (
	"math"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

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
