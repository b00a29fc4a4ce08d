package waiting

import (
	"fmt"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/gcpressure"
)

const (
	// The collector counts if it takes muchCollection of the CPU, or
	// someCollection while it and the allocator together take muchMemoryWork.
	// Marking on idle cores is left out of both: it grows with the machine, and delays nobody.
	muchCollection = 0.25
	someCollection = 0.05
	muchMemoryWork = 0.40
	// An operation that allocates only its result is all allocator too, so it must also make this much garbage.
	minAllocsPerOp = 100
	minBytesPerOp  = 16 << 10
	// A trace and a log leave out the allocator, and marking on idle cores.
	muchTracedCollection = 0.10
	minCycles            = 5
	// minOwnBytes is the part of the garbage that the user's lines must answer for.
	minOwnBytes = 0.5
	otherLines  = 3
)

// findCollector reports a busy collector at the line that allocates most.
func (s *search) findCollector() {
	allocating, total := s.charge(s.Heap, profile.AllocObjects, profile.AllocBytes, nil)
	part := "makes %s of the garbage"
	if total == 0 {
		allocating, total = s.allocatorTime()
		part = "takes %s of the allocator's CPU time"
	}
	lines := slices.DeleteFunc(allocating.ranked(), func(t *tally) bool { return inTest(t.at) })
	if float64(sum(lines)) < minOwnBytes*float64(total) {
		return
	}
	f, ok := s.collectorCost()
	if len(lines) == 0 {
		if ok && s.CPU == nil && s.Series == nil {
			s.addUnplaced(f)
		}
		return
	}
	// A log or a trace that was read before could not name the lines.
	if i := slices.IndexFunc(s.Findings, isUnplaced); i >= 0 {
		if !ok {
			f, ok = s.Findings[i], true
			f.Details = slices.Clone(f.Details[:len(f.Details)-1]) // less the request for a heap profile
		}
		s.Findings = slices.Delete(s.Findings, i, i+1)
	}
	if !ok {
		return
	}
	f.Place = s.placeOf(lines[0].at)
	if !s.makesMuchGarbage(f.Place) {
		return
	}
	f.Details = append(f.Details, fmt.Sprintf("this line "+part, report.Percent(float64(lines[0].amount)/float64(total))))
	for _, t := range lines[1:min(len(lines), 1+otherLines)] {
		if share := float64(t.amount) / float64(total); share >= 0.05 {
			f.Details = append(f.Details, fmt.Sprintf("%s "+part, s.where(t.at), report.Percent(share)))
		}
	}
	f.Details = append(f.Details, "this is no further cost: the shares of the lines that allocate, and of their findings, include it")
	s.add(f)
}

// makesMuchGarbage reports whether an operation allocates much, or much at a line that a rule has found wasteful.
func (s *search) makesMuchGarbage(at report.Place) bool {
	bytes, known := s.perOp[report.UnitBytes]
	if !known {
		return true
	}
	if bytes < minBytesPerOp {
		return false
	}
	isWasteful := func(f report.Finding) bool { return sameLine(f.Place, at) && f.Cause != gcpressure.Rule.ID }
	return s.perOp[report.UnitAllocs] >= minAllocsPerOp || slices.ContainsFunc(s.Findings, isWasteful)
}

// allocatorTime stands in for a heap profile.
func (s *search) allocatorTime() (lines tallies, total int64) {
	lines, total = s.chargeUnder(s.CPU, profile.SampleCount, profile.CPUTime, "runtime.mallocgc")
	if total > 0 {
		total = int64(float64(total) * finding.OverheadsOf(s.CPU).Allocation)
	}
	// The lines have their assists too, which Allocation leaves out.
	return lines, max(total, sum(lines.ranked()))
}

// collectorCost returns a finding with no place, if the collector is busy.
func (s *search) collectorCost() (report.Finding, bool) {
	var traced []string
	if s.Trace != nil && s.Trace.Facts.GCCycles > 0 {
		traced = []string{describeCollections(s.Trace)}
	}
	if s.cpuSamples() >= enoughSamples {
		o := finding.OverheadsOf(s.CPU)
		collection, allocation := (o.Collection-o.IdleMarking)/(1-o.IdleMarking), o.Allocation/(1-o.IdleMarking)
		busy := collection >= muchCollection || collection >= someCollection && collection+allocation >= muchMemoryWork
		charged := o.Collection + o.SweepersYields // as among the hotspots
		message := fmt.Sprintf("garbage collection takes %s of CPU, and allocating another %s", report.Percent(charged), report.Percent(o.Allocation))
		if traced != nil && math.Abs(s.Trace.Facts.Collector.Share-charged) >= someCollection {
			traced = append(traced, fmt.Sprintf("the trace has the collector at %s instead: it covers another stretch of time, and counts goroutines' running time by the clock, not CPU",
				report.Percent(s.Trace.Facts.Collector.Share)))
		}
		return s.collectorFinding(s.cpuCost(charged), message, traced...), busy && s.collectsByItself()
	}
	if s.Trace == nil {
		return report.Finding{}, false
	}
	t := s.Trace.Facts
	busy := t.Collector.Share >= muchTracedCollection && t.GCCycles-s.Trace.ForcedCycles >= minCycles
	message := fmt.Sprintf("garbage collection takes %s of the running time", report.Percent(t.Collector.Share))
	return s.collectorFinding(s.cost(t.Collector.Share, unitGoroutineTime, 0), message, traced...), busy
}

func describeCollections(t *trace.Summary) string {
	text := fmt.Sprintf("the trace saw %s in %s", report.Plural(t.Facts.GCCycles, "collection"), seconds(t.Duration))
	if longest := t.Facts.Collector.PauseMax; longest > 0 {
		text += ", pauses of up to " + report.Quantity(longest, "sec")
	}
	if assists := t.Facts.Collector.Assists; assists > 0 {
		text += ", and " + report.Quantity(assists, "sec") + " of assists by goroutines that allocate"
	}
	return text
}

// collectsByItself reports whether a service made enough garbage to outnumber the collections that the snapshots forced.
func (s *search) collectsByItself() bool {
	if s.Series == nil {
		return true
	}
	const smallestHeap = 4 << 20
	var live int64 = smallestHeap
	for _, snap := range s.Series.Snapshots {
		if h := snap.Heap; h != nil {
			live = max(live, h.Total(h.Column(profile.InuseBytes)))
		}
	}
	return s.Heap != nil && s.Heap.Total(s.Heap.Column(profile.AllocBytes))/live >= 2*int64(len(s.Series.Snapshots))
}

func (s *search) collectorFinding(cost report.Cost, message string, details ...string) report.Finding {
	return s.finding(gcpressure.Rule, profile.Frame{}, cost, message, details...)
}

func (s *search) addUnplaced(f report.Finding) {
	f.Details = append(f.Details, "to see which lines allocate, name a heap profile of the same program as well")
	s.add(f)
}

func isUnplaced(f report.Finding) bool { return f.Cause == gcpressure.Rule.ID && f.File == "" }

func (s *search) findCollectorInLog(log *report.GCFacts) {
	if log.CollectorShare < muchTracedCollection || log.Cycles-log.Forced < minCycles || log.LogSeconds <= 0 {
		return
	}
	s.addUnplaced(s.collectorFinding(s.cost(log.CollectorShare, report.UnitTotalCPU, 0),
		fmt.Sprintf("garbage collection takes %s of all cores", report.Percent(log.CollectorShare)),
		fmt.Sprintf("the program allocates %s a second with %.0f MB live, and is collected %.1f times a second",
			size(log.AllocatedMB*(1<<20)/log.LogSeconds), log.LastLiveMB, float64(log.Cycles)/log.LogSeconds)))
}
