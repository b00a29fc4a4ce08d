package loop

import (
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

func TestDoubtAboutTheLargestInputCountsAgainstAFix(t *testing.T) {
	// The other workload's samples are too slow for the budget to give it a verdict.
	play := func(ratio float64, calls *report.MeasuredCalls, outcome string) *Trial {
		f := faster("a", 0, 0.5)
		f.ratios["other"] = ratio
		w := newWorld(f).within(time.Minute)
		w.other.calls, w.other.extraTime = calls, 2*time.Second
		return w.run(t, "a="+outcome)["a"]
	}
	largest := &report.MeasuredCalls{Largest: true}
	play(1.1, nil, "kept")
	play(0.9, largest, "kept")
	says(t, play(1.1, largest, "inconclusive"), "may slow the largest recorded input")
}
