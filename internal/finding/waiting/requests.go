package waiting

import (
	"fmt"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/iomultiplier"
	"github.com/pitstop/pitstop/internal/rules/readall"
)

const (
	minTripsPerRequest = 8
	minReadPerRequest  = 128 << 10
	// minReadBuffer tells reading something large from reading many small things.
	minReadBuffer = 16 << 10
	minReadShare  = 0.2
)

// tracedRequests counts the requests that were served during the trace; 0 if that is not known.
func (s *search) tracedRequests() float64 {
	// The server starts one reader for each HTTP/1 request. One of them is for the trace itself.
	served := s.Trace.Facts.GoroutinesByStart["net/http.(*connReader).backgroundRead"] - 1
	if s.Series.Requests == 0 && served < 3 {
		return 0
	}
	return float64(max(int64(served), s.Series.TracedRequests))
}

// findTrips finds a line that opens many files, or asks many questions, for one request.
func (s *search) findTrips() {
	if s.Trace == nil || s.tracedRequests() == 0 {
		return
	}
	trips, spent, what := tallies{}, map[line]float64{}, map[line]string{}
	for _, l := range s.Trace.Lines {
		if !l.IsOwn() {
			continue
		}
		key := lineOf(l.Own)
		spent[key] += (l.Syscall + l.Waited).Seconds()
		if l.Trips > 0 {
			trips.add(l.Own, l.Callee, 0, int64(l.Trips))
			what[key] = "round trips over the network"
			if l.Op == trace.Open {
				what[key] = "trips to the file system"
			}
		}
	}
	cpu, cpuTotal := s.charge(s.CPU, profile.SampleCount, profile.CPUTime, nil)
	for _, t := range trips.ranked() {
		each, key := float64(t.amount)/s.tracedRequests(), lineOf(t.at)
		if each < minTripsPerRequest {
			break
		}
		cost := s.cost(spent[key]/(spent[key]+s.Trace.Running.Seconds()), unitGoroutineTime, spent[key])
		if c := cpu[key]; c != nil && c.count >= enoughSamples {
			cost = s.cpuCost(float64(c.amount) / float64(cpuTotal))
		}
		s.add(s.finding(iomultiplier.Rule, t.at, cost, fmt.Sprintf("one request makes about %.0f %s here", each, what[key]),
			fmt.Sprintf("the trace saw %s through %s while %.0f requests were served", report.Plural(t.amount, "trip"), t.callee, s.tracedRequests())))
	}
}

// findReadAll finds a line that holds a large input in memory for each request.
func (s *search) findReadAll() {
	requests := float64(s.Series.Requests)
	if requests == 0 && s.Trace != nil && s.Heap != nil {
		requests = s.tracedRequests() * s.Heap.Duration.Seconds() / s.Trace.Duration.Seconds()
	}
	if !(requests > 0) {
		return
	}
	reads, total := s.chargeUnder(s.Heap, profile.AllocObjects, profile.AllocBytes,
		"io.ReadAll", "io/ioutil.ReadAll", "os.ReadFile", "bytes.(*Buffer).ReadFrom")
	for _, t := range reads.ranked() {
		each, share := float64(t.amount)/requests, float64(t.amount)/float64(total)
		isLarge := t.count > 0 && t.amount/t.count >= minReadBuffer
		if isLarge && each >= minReadPerRequest && share >= minReadShare {
			s.add(s.finding(readall.Rule, t.at, s.cost(share, report.UnitBytes, each),
				fmt.Sprintf("reading the whole input into memory allocates %s for each request", size(each))))
		}
	}
}
