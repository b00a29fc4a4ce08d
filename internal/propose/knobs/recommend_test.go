package knobs

import (
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

func TestRecommendWeighsTimeAgainstMemory(t *testing.T) {
	won := func(rule, setting string, ratio, peak float64) *result {
		return &result{report.Trial{Rule: rule, Setting: setting, Outcome: report.Kept}, ratio, peak}
	}
	trials := recommend([]*result{
		won(gogc, "GOGC=200", 0.90, 20),
		won(gogc, "GOGC=400", 0.80, 40),
		won(gomemlimit, "GOMEMLIMIT=90", 0.79, 90),
		won(gogc, "GOGC=800", 0.60, 101),
		won(pgo, "pgo", 0.95, 10),
		{Trial: report.Trial{Rule: gomaxprocs, Setting: "GOMAXPROCS=1", Outcome: report.Slower}},
	}, 100, 0.03)
	for i, want := range []report.Outcome{report.NoGain, report.Kept, report.NoGain, report.Withheld, report.Kept, report.Slower} {
		if trials[i].Outcome != want {
			t.Errorf("%s is %s, want %s", trials[i].Setting, trials[i].Outcome, want)
		}
	}
}
