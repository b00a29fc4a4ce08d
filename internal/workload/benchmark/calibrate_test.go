package benchmark

import (
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/workload"
)

func TestPlanRuns(t *testing.T) {
	for name, c := range map[string]struct {
		old, new          probe
		nOld, nNew, count int
	}{
		"close sides share N": {probe{perOp: 1e-6}, probe{perOp: 0.8e-6}, 25000, 25000, 2},
		"distant sides":       {probe{perOp: 1e-5}, probe{perOp: 1e-6}, 2000, 20000, 2},
		"slow set-up":         {probe{perOp: 1e-3, overhead: 800 * time.Millisecond}, probe{perOp: 1e-3}, 125, 125, 1},
		"collections":         {probe{perOp: 1e-4, liveHeap: 1e8, bytesPerOp: 1e5}, probe{perOp: 1e-4}, 4000, 4000, 2},
		"next to no garbage":  {probe{perOp: 1e-4, liveHeap: 1e8, bytesPerOp: 8}, probe{perOp: 1e-4}, 200, 200, 2},
		"only once":           {probe{perOp: 1e-3}, probe{perOp: 1e-3, onlyOnce: true}, 125, 125, 1},
		"slow operation":      {probe{perOp: 1}, probe{perOp: 0.9}, 1, 1, 1},
	} {
		if runs := planRuns([2]probe{c.old, c.new}, sampleTime); runs[workload.Old].N != c.nOld || runs[workload.New].N != c.nNew || runs[workload.Old].Count != c.count {
			t.Errorf("%s: %+v", name, runs)
		}
	}
}

func TestAHugeHeapIsNotHeldTwice(t *testing.T) {
	small := probe{liveHeap: 32 << 20, use: &workload.Use{}}
	huge := probe{liveHeap: 1 << 30, use: &workload.Use{}}
	if why := new(benchmark).whyTurns([2]probe{small, small}); why != "" {
		t.Errorf("a small heap is timed in turns because %s", why)
	}
	if why := new(benchmark).whyTurns([2]probe{small, huge}); why == "" {
		t.Error("a huge heap is timed in a duet")
	}
}
