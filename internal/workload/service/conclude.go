package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// addProfiles turns what was fetched into profiles of the watch alone.
func (w *watch) addProfiles(ctx context.Context, before, after map[profile.Kind]*profile.Profile) {
	perOp := map[string]float64{}
	if cpu := w.add(profile.CPU, nil, w.cpu); cpu != nil && w.cpuRequests > 0 {
		perOp[report.UnitTime] = time.Duration(cpu.Total(cpu.Column(profile.CPUTime))).Seconds() / float64(w.cpuRequests)
	}
	first, last := w.heapSpan()
	w.Series.Requests = last.Requests - first.Requests
	if last.Heap != nil && last.Heap.Period == 0 {
		w.turnedOff("heap", "The heap profile is turned off in %s. To have it, do not set runtime.MemProfileRate to 0.")
	} else if heap := w.add(profile.Heap, first.Heap, last.Heap); heap != nil && w.Series.Requests > 0 {
		for unit, name := range map[string]string{report.UnitBytes: profile.AllocBytes, report.UnitAllocs: profile.AllocObjects} {
			if column := heap.Column(name); column >= 0 {
				perOp[unit] = float64(heap.Total(column)) / float64(w.Series.Requests)
			}
		}
	}
	if len(perOp) > 0 {
		w.PerOp = perOp
	}
	for _, kind := range contentionKinds {
		if before[kind] == nil || after[kind] == nil {
			continue
		}
		switch isEmpty := len(after[kind].Samples) == 0; {
		case isEmpty && kind == profile.Block: // serving a CPU profile is itself a wait
			w.turnedOff("block", "The block profile of %s is empty. To turn it on, call runtime.SetBlockProfileRate(10_000) as the service starts.")
		case isEmpty && w.mayAsk(ctx, page{name: "mutex"}) && w.mutexIsOff(ctx):
			w.turnedOff("mutex", "The mutex profile is turned off in %s. To have it, call runtime.SetMutexProfileFraction(10) as the service starts.")
		default:
			w.add(kind, before[kind], after[kind])
		}
	}
}

// turnedOff notes a profile that the service does not record. The warning takes the service's name.
func (w *watch) turnedOff(what, warning string) {
	w.off = append(w.off, what)
	w.warn(warning, w.name)
}

func (w *watch) add(kind profile.Kind, earlier, later *profile.Profile) *profile.Profile {
	if later == nil {
		return nil
	}
	p, err := between(earlier, later)
	if err != nil {
		w.warn("The %s profile of %s could not be used: %s.", kind, w.name, w.Harmless(err.Error()))
		return nil
	}
	p.Kind = kind // an empty one does not show which it is
	w.Profiles = append(w.Profiles, p)
	return p
}

// heapSpan returns the first and last snapshots with a heap profile. It drops
// the snapshots that are of another process than the last: totals never fall.
func (w *watch) heapSpan() (first, last snapshot.Snapshot) {
	var allocated int64
	since := 0
	for i, s := range w.Series.Snapshots {
		if s.Heap == nil {
			continue
		}
		total := s.Heap.Total(s.Heap.Column(profile.AllocBytes))
		if total < allocated {
			w.warn("The heap's totals fell, so %s restarted or several instances answer at its address. Only the last snapshots were compared. Point pitstop at one instance.", w.name)
			since, first = i, snapshot.Snapshot{}
		}
		allocated, last = total, s
		if first.Heap == nil {
			first = s
		}
	}
	w.Series.Snapshots = w.Series.Snapshots[since:]
	return first, last
}

// conclude adds the evidence and the warnings.
func (w *watch) conclude(ctx context.Context) error {
	facts, dump := w.facts()
	if len(w.Profiles) == 0 && dump == nil && w.TraceFile == "" {
		return w.nothingCollected(ctx)
	}
	for _, t := range w.load.tallies {
		w.Evidence = append(w.Evidence, report.Evidence{Kind: "load", Source: t.name, LoadFacts: &t.facts})
	}
	w.Evidence = append(w.Evidence, report.Evidence{Kind: "service", Source: w.name, ServiceFacts: facts})
	if dump != nil {
		w.Evidence = append(w.Evidence, report.Evidence{Kind: "goroutines", Source: w.name, GoroutineFacts: dump.Facts()})
	}
	if w.lost != nil {
		w.warn("The watch ended midway, after %v: %s. What was collected until then is kept; the service's log may say why.", w.lostAt.Round(100*time.Millisecond), w.lost.cause)
	}
	if w.overdue {
		w.warn("%s answered so slowly that the time ran out before all was collected. Give a longer -duration, or a lighter load.", w.name)
	}
	for _, what := range slices.Sorted(maps.Keys(w.failed)) {
		f := w.failed[what]
		if f.kind == absent {
			facts.Off = append(facts.Off, cmp.Or(offNames[what], what))
			f.advice = "To have it, register its handler from net/http/pprof."
		}
		w.warn("The %s is missing: %s. %s", cmp.Or(titles[what], what+" profile"), f.cause, f.advice)
	}
	slices.Sort(facts.Off)
	if ctx.Err() == nil {
		w.judgeLoad()
		w.judgeWatch(facts)
	}
	return nil
}

// What the facts and the warnings call a page, where that is not its own name.
var (
	offNames = map[string]string{"profile": "cpu"}
	titles   = map[string]string{"profile": "CPU profile", "trace": "execution trace"}
)

func (w *watch) nothingCollected(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case w.lost != nil:
		return w.lost.err()
	}
	for _, what := range slices.Sorted(maps.Keys(w.failed)) {
		return problem.New("no profile could be collected: %s", w.failed[what].cause).Advise("%s", w.failed[what].advice)
	}
	return problem.New("no profile could be collected from %s in the time", w.name).Advise("Give a longer -duration.")
}

// facts also returns the latest dump, or nil.
func (w *watch) facts() (facts *report.ServiceFacts, latest *goroutines.Dump) {
	facts = &report.ServiceFacts{Off: w.off}
	// A cost that lacks its CPU or its memory would read as having none.
	if len(w.PerOp) == 3 {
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
	cpu := w.Find(profile.CPU)
	if cpu == nil || len(w.requests) > 0 {
		return
	}
	if float64(cpu.Total(cpu.Column(profile.CPUTime))) < idle*float64(cpu.Duration) {
		w.warn("%s was nearly idle. Watch it while it is in use, or add -load 'GET /PATH'.", w.name)
	}
}

// judgeLoad warns where the load did not exercise what the user meant it to.
func (w *watch) judgeLoad() {
	var throughput float64
	var errors int64
	for _, t := range w.load.tallies {
		throughput += t.facts.Throughput
		errors += t.facts.Errors
		if t.facts.Errors > 0 {
			w.warn("%s of the %s requests %s failed (%s), so the profiles include the cost of failing.",
				report.Count(t.facts.Errors), report.Count(t.facts.Requests), t.name, t.commonestError)
		}
		if t.redirect != nil {
			w.warn("%s was redirected to %s. The load follows no redirect, and counts each as an error: load that URL, or give credentials with -header.", t.name, w.displayTarget(t.redirect))
		}
	}
	// Failures lower the throughput too, whatever the number of clients.
	if w.lost != nil || errors > 0 {
		return
	}
	const enough = 20 // requests, to judge a rate by
	if w.opts.Rate*w.load.timed.Seconds() >= enough && w.fallsShort(throughput) {
		w.warn("%s", w.shortfall(throughput))
	}
}
