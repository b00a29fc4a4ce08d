package benchcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

func TestFaultsStandWhereTheCommentsSay(t *testing.T) {
	p := projecttest.Open(t, filepath.Join("testdata", "styles"))
	side := new(binaries.Cache).Side(variant.Of(p))
	cat, err := catalog.Open(t.Context(), side.Variant, catalog.Request{Settings: workload.Settings{Budget: time.Hour}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := cat.List(t.Context(), side, func(binaries.Target) bool { return true }); err != nil {
		t.Fatal(err)
	}
	result, err := Check(t.Context(), cat.Listed(), Options{Variant: side.Variant, Builder: side, Limit: time.Hour, HarmlessLimit: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range result.Findings {
		t.Logf("%s: %s %q", f.Position(), f.Message, f.Details)
		entry := fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Cause)
		for _, bm := range cat.Listed() {
			if why, invalid := result.Invalid(bm.Info()); invalid && why.Place == f.Place {
				entry += " " + bm.Info().RowName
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
