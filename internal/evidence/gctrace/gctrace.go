// Package gctrace reads the lines that GODEBUG=gctrace=1 prints, in the layout
// of any Go version, from among whatever else a log holds.
package gctrace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	maxCollections = 2000
	// maxOpen bounds how many processes may write to the log at once.
	maxOpen = 256
)

// A Log sums up the lines that it is given, in bounded memory. The zero value is ready.
type Log struct {
	facts       report.GCFacts
	cpu, assist float64
	open        []*process // the last to write comes last
	closed      totals
	kept        []keptCycle
	thinnings   int // only every 2^thinnings cycle is kept
	torn, gaps  int
	split       splitLine
}

// A process is a run of cycles with rising numbers.
type process struct {
	origin      string
	order       int
	first, last cycle
	allocated   float64
}

type keptCycle struct {
	cycle
	of *process
}

type totals struct{ seconds, allocated, uptime, collecting float64 }

func (t *totals) add(p *process) {
	t.seconds += p.last.at - p.first.at
	t.allocated += p.allocated
	t.uptime += p.last.at
	t.collecting += p.last.at * p.last.percent / 100
}

// Add reads one line. The origin tells apart processes that share the log; it may be empty.
func (l *Log) Add(line, origin string) {
	c, ok := parse(line)
	at := beginningIn(line)
	isWhole := strings.HasSuffix(line, " P") || strings.HasSuffix(line, " P (forced)")
	if ok && (isWhole || at < 0) { // the oldest layouts have another beginning and end
		l.endSplit()
		l.count(c, origin)
		return
	}
	if at >= 0 {
		l.endSplit()
		l.split = splitLine{origin: origin}
		l.split.add(line[at:])
	} else if l.split.text != "" && l.split.origin == origin {
		if l.split.add(line) {
			l.endSplit()
		}
	} else if strings.Contains(line, " MB goal,") {
		l.torn++ // the end of a line whose beginning was not seen
	}
}

// endSplit counts the line that other output has split, if it could be put together.
func (l *Log) endSplit() {
	if c, ok := parse(l.split.text); ok {
		l.count(c, l.split.origin)
	} else if strings.Contains(l.split.text, " @") { // the program's own "gc 1 of 3" has none
		l.torn++
	}
	l.split = splitLine{}
}

func (l *Log) count(c cycle, origin string) {
	if n := len(l.open); n > 0 && l.open[n-1].origin == origin && l.open[n-1].last == c {
		return // a log shipper sent it twice
	}
	p := l.place(c, origin)
	l.keep(c, p)
	l.facts.Cycles++
	if c.forced {
		l.facts.Forced++
	}
	l.facts.PeakHeapMB = max(l.facts.PeakHeapMB, c.heap)
	l.facts.LastLiveMB = p.last.live
	l.facts.STWTotalMS += c.pause
	l.facts.STWMaxMS = max(l.facts.STWMaxMS, c.pause)
	l.facts.NoShares = c.stopsWorld
	l.cpu += c.cpu
	l.assist += c.assist
}

// place adds c to the process that it continues, or to a new one.
func (l *Log) place(c cycle, origin string) *process {
	follows := func(p *process) bool { return c.number > p.last.number && c.at >= p.last.at }
	p := l.take(origin, func(p *process) bool { return follows(p) && c.number == p.last.number+1 })
	if p != nil {
		p.allocated += max(0, c.heap-p.last.live)
		p.last = c
	} else if p = l.take(origin, func(p *process) bool { return c.number == p.first.number-1 && c.at <= p.first.at }); p != nil {
		// Log viewers export the newest line first.
		p.allocated += max(0, p.first.heap-c.live)
		p.first = c
	} else if p = l.take(origin, follows); p != nil {
		l.gaps += c.number - p.last.number - 1
		p.last = c
	} else {
		l.facts.Processes++
		p = &process{origin: origin, order: l.facts.Processes, first: c, last: c}
	}
	l.open = append(l.open, p)
	if len(l.open) > maxOpen {
		l.closed.add(l.open[0])
		l.open = slices.Delete(l.open, 0, 1)
	}
	return p
}

// take removes and returns the origin's latest process that fits.
func (l *Log) take(origin string, fits func(*process) bool) *process {
	for i, p := range slices.Backward(l.open) {
		if p.origin == origin && fits(p) {
			l.open = slices.Delete(l.open, i, i+1)
			return p
		}
	}
	return nil
}

func (l *Log) keep(c cycle, p *process) {
	if l.facts.Cycles%(1<<l.thinnings) != 0 {
		return
	}
	if len(l.kept) == maxCollections {
		for i := range maxCollections / 2 {
			l.kept[i] = l.kept[2*i]
		}
		l.kept = l.kept[:maxCollections/2]
		l.thinnings++
	}
	l.kept = append(l.kept, keptCycle{c, p})
}

// Facts returns the sum of the log, or nil if it had no cycle.
func (l *Log) Facts() *report.GCFacts {
	l.endSplit()
	if l.facts.Cycles == 0 {
		return nil
	}
	facts, all := l.facts, l.closed
	for _, p := range l.open {
		all.add(p)
	}
	facts.STWTotalMS, facts.STWMaxMS = rounded(facts.STWTotalMS), rounded(facts.STWMaxMS)
	facts.LogSeconds, facts.AllocatedMB = rounded(all.seconds), all.allocated
	if all.uptime > 0 {
		facts.CollectorShare = min(1, rounded(all.collecting/all.uptime))
	}
	if l.cpu > 0 {
		facts.AssistShare = rounded(l.assist / l.cpu)
	}
	facts.Collections = l.collections()
	return &facts
}

func (l *Log) collections() []report.GCCycle {
	kept := slices.SortedStableFunc(slices.Values(l.kept), func(a, b keptCycle) int {
		return cmp.Or(a.of.order-b.of.order, a.number-b.number)
	})
	list := make([]report.GCCycle, len(kept))
	offset := 0.0
	for i, c := range kept {
		if i > 0 && c.of != kept[i-1].of {
			offset += kept[i-1].of.last.at
		}
		list[i] = report.GCCycle{At: rounded(offset + c.at), HeapMB: c.heap, LiveMB: c.live, GoalMB: c.goal, PauseMS: rounded(c.pause)}
	}
	return list
}

// rounded drops the error that adding decimals leaves.
func rounded(v float64) float64 { return math.Round(v*1e6) / 1e6 }

// Warnings says what the facts lack.
func (l *Log) Warnings() []string {
	l.endSplit()
	var warnings []string
	if l.torn > 0 {
		warnings = append(warnings, fmt.Sprintf("left out %s, cut off or broken by other output", report.Plural(l.torn, "gc line")))
	}
	if missing := l.gaps - l.torn; missing > 0 {
		warnings = append(warnings, fmt.Sprintf("the cycles' numbers show that the log lacks %s", report.Plural(missing, "gc line")))
	}
	return warnings
}
