package record

import (
	"context"
	_ "embed"
	"os"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

//go:embed agent/server.go.txt
var serverSource string

// timedLoad is the name under which the agent waits to be told when a server's load is timed.
const timedLoad = "(load)"

// timeLoad is a server's workload.Run.Timer. Starting up and warming up stay out of its profiles.
func (s *session) timeLoad(ctx context.Context, running bool) {
	ask, answer := "stop", "stats"
	if running {
		ask, answer = "start", "started"
	}
	if !s.hasAgent || os.WriteFile(s.path(ask), nil, 0o666) != nil {
		return // the profiles will be found missing
	}
	for deadline := time.Now().Add(saving); time.Now().Before(deadline) && ctx.Err() == nil; {
		if info, err := os.Stat(s.path(answer)); err == nil && info.Size() > 0 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// collectServer reads a server's profiles, and works out what a request cost.
func (s *session) collectServer(run *Run, sample workload.Sample) error {
	// With no time for an operation, collect takes the number of requests as it is.
	run.PerOp = nil
	if err := s.collect(run, int64(sample.N)); err != nil {
		return err
	}
	// Shares are of CPU time, so they are not spread over the time that a request only waited.
	run.PerOp = map[string]float64{report.UnitTime: sample.Values[report.UnitCPU]}
	if heap := run.Find(profile.Heap); heap != nil {
		run.PerOp[report.UnitBytes] = float64(heap.Total(heap.Column(profile.AllocBytes))) / float64(sample.N)
		run.PerOp[report.UnitAllocs] = float64(heap.Total(heap.Column(profile.AllocObjects))) / float64(sample.N)
	}
	return nil
}
