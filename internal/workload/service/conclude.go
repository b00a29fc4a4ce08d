package service

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// addProfiles turns what was fetched into profiles of the watch alone.
func (w *watch) addProfiles(ctx context.Context, before, after map[profile.Kind]*profile.Profile) {
	var cost report.RequestCost
	if cpu := w.add(profile.CPU, nil, w.cpu); cpu != nil && w.cpuRequests > 0 {
		cost.CPUSeconds = time.Duration(cpu.Total(cpu.Column(profile.CPUTime))).Seconds() / float64(w.cpuRequests)
	}
	if first, last, ok := w.heapSpan(); ok {
		w.Series.Requests = last.Requests - first.Requests
		if heap := w.add(profile.Heap, first.Heap, last.Heap); heap != nil && w.Series.Requests > 0 {
			cost.Bytes = float64(heap.Total(heap.Column(profile.AllocBytes))) / float64(w.Series.Requests)
			cost.Allocs = float64(heap.Total(heap.Column(profile.AllocObjects))) / float64(w.Series.Requests)
		}
	}
	if cost != (report.RequestCost{}) {
		w.PerOp = map[string]float64{report.UnitTime: cost.CPUSeconds, report.UnitBytes: cost.Bytes, report.UnitAllocs: cost.Allocs}
	}
	for _, kind := range contentionKinds {
		switch {
		case before[kind] == nil || after[kind] == nil:
		case !w.isLost() && w.isOff(ctx, kind, after[kind]):
			w.off = append(w.off, string(kind))
		default:
			w.add(kind, before[kind], after[kind])
		}
	}
}

func (w *watch) add(kind profile.Kind, earlier, later *profile.Profile) *profile.Profile {
	if later == nil {
		return nil
	}
	p, err := between(earlier, later)
	if err != nil {
		w.warn("The %s profile of %s could not be used: %s.", kind, w.name, w.Scrub(err.Error()))
		return nil
	}
	p.Kind = kind // an empty one does not show which it is
	w.Profiles = append(w.Profiles, p)
	return p
}

// heapSpan returns the first and last snapshots with a heap profile. It drops
// the snapshots that are of another process than the last: totals never fall.
func (w *watch) heapSpan() (first, last snapshot.Snapshot, ok bool) {
	var allocated int64
	since := 0
	for i, s := range w.Series.Snapshots {
		if s.Heap == nil {
			continue
		}
		total := s.Heap.Total(s.Heap.Column(profile.AllocBytes))
		if total < allocated {
			w.warn("%s restarted, or several instances answer at its address, so only the last snapshots were compared. Point pitstop at one instance.", w.name)
			since, first = i, snapshot.Snapshot{}
		}
		if allocated, last = total, s; first.Heap == nil {
			first = s
		}
	}
	w.Series.Snapshots = w.Series.Snapshots[since:]
	if last.Heap != nil && last.Heap.Period == 0 {
		w.off = append(w.off, "heap")
		return first, last, false
	}
	return first, last, last.Heap != nil
}

// turnOn says how to get a profile that a service does not record.
var turnOn = map[string]string{
	"block": "runtime.SetBlockProfileRate(10_000)",
	"mutex": "runtime.SetMutexProfileFraction(10)",
}

// conclude adds the evidence and the warnings to the report.
func (w *watch) conclude(ctx context.Context, loads []report.Evidence) error {
	facts, dump := w.facts()
	if len(w.Profiles) == 0 && dump == nil && w.TraceFile == "" {
		return w.nothingCollected(ctx)
	}
	w.Evidence = append(w.Evidence, loads...)
	w.Evidence = append(w.Evidence, report.Evidence{Kind: "service", Source: w.name, ServiceFacts: facts})
	if dump != nil {
		w.Evidence = append(w.Evidence, report.Evidence{Kind: "goroutines", Source: w.name, GoroutineFacts: dump.Facts()})
	}
	if after := w.lostAt.Round(100 * time.Millisecond); w.lost != nil && w.lost.trouble == hung {
		w.warn("%s stopped answering midway, after %v: it hangs, or is overloaded. What was collected until then is kept. %s", w.name, after-w.patience, w.lost.problem.Advice)
	} else if w.lost != nil {
		w.warn("%s went away midway, after %v: it died, or was stopped. What was collected until then is kept; its log may say why.", w.name, after)
	}
	for _, what := range slices.Sorted(maps.Keys(w.failed)) {
		p := w.failed[what].problem
		w.warn("The %s is missing: %s. %s", titleOf(what), p.Cause, p.Advice)
	}
	for _, what := range facts.Off {
		if call := turnOn[what]; call != "" {
			w.warn("The %s is turned off in %s. To have it, call %s as the service starts.", titleOf(what), w.name, call)
		} else {
			w.warn("The %s is turned off in %s, or its handler is not registered.", titleOf(what), w.name)
		}
	}
	if ctx.Err() == nil {
		w.judgeLoad(loads)
		w.judgeWatch(facts)
	}
	return nil
}

func titleOf(what string) string {
	switch what {
	case "trace":
		return "execution trace"
	case "cpu":
		return "CPU profile"
	}
	return what + " profile"
}

func (w *watch) nothingCollected(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case w.lost != nil:
		return w.lost
	}
	for _, what := range pages {
		if f := w.failed[strings.Replace(what, "profile", "cpu", 1)]; f != nil {
			return problem.New("no profile could be collected: %s", f.problem.Cause).Advise("%s", f.problem.Advice)
		}
	}
	return problem.New("%s serves none of the profiles", w.name).Advise(importAdvice)
}

// facts also returns the latest dump, or nil.
func (w *watch) facts() (facts *report.ServiceFacts, latest *goroutines.Dump) {
	facts = &report.ServiceFacts{Off: slices.Sorted(slices.Values(w.off))}
	if w.PerOp != nil {
		facts.PerRequest = &report.RequestCost{CPUSeconds: w.PerOp[report.UnitTime], Bytes: w.PerOp[report.UnitBytes], Allocs: w.PerOp[report.UnitAllocs]}
	}
	snapshots := w.Series.Snapshots
	if w.Series.Rested != nil {
		snapshots = append(slices.Clip(snapshots), *w.Series.Rested)
	}
	for _, s := range snapshots {
		shown := report.Snapshot{At: s.At.Seconds(), Threads: s.Threads}
		if s.Goroutines != nil {
			shown.Goroutines, latest = s.Goroutines.Total, s.Goroutines
		}
		if s.Heap != nil {
			shown.HeapBytes = s.Heap.Total(s.Heap.Column(profile.InuseBytes))
		}
		if s.Goroutines != nil || s.Heap != nil {
			facts.Snapshots = append(facts.Snapshots, shown)
		}
	}
	return facts, latest
}

// judgeWatch warns where finding nothing would mean little.
func (w *watch) judgeWatch(facts *report.ServiceFacts) {
	const fewest = 4 // three and the rested one
	if n := len(facts.Snapshots); n < fewest && w.lost == nil {
		w.warn("Only %s taken, too few to tell whether anything grows. Give a longer -duration.", report.Were(n, "snapshot"))
	}
	const idle = 0.05 // of a core
	if cpu := w.Find(profile.CPU); cpu != nil && len(w.requests) == 0 && float64(cpu.Total(cpu.Column(profile.CPUTime))) < idle*float64(cpu.Duration) {
		w.warn("%s was nearly idle. Watch it while it is in use, or add -load 'GET /PATH'.", w.name)
	}
}

// judgeLoad warns where the load did not exercise what the user meant it to.
func (w *watch) judgeLoad(loads []report.Evidence) {
	var throughput float64
	for _, e := range loads {
		throughput += e.Throughput
		commonest := ""
		for _, outcome := range slices.Sorted(maps.Keys(e.Outcomes)) {
			if e.Outcomes[outcome] > e.Outcomes[commonest] {
				commonest = outcome
			}
		}
		if 2*e.Errors > e.Requests {
			w.warn("%s of the requests %s failed (%s), so the profiles may show the cost of failing.", report.Percent(float64(e.Errors)/float64(e.Requests)), e.Source, commonest)
		} else if strings.HasPrefix(commonest, "3") && !strings.HasPrefix(commonest, "304") {
			w.warn("%s was answered with %s. pitstop follows no redirect to another host or port.", e.Source, commonest)
		}
	}
	const enough = 20 // requests, to judge a rate by
	if w.lost == nil && w.rate*w.load.timed.Seconds() >= enough && throughput < 0.8*w.rate {
		w.warn("The load reached %s requests a second of the %g asked for: %s could not send more. Latency leaves out the time that a request waited for a client; raise -clients.",
			report.Quantity(throughput, ""), w.rate, report.Plural(w.clients, "client"))
	}
}
