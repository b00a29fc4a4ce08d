package measure

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// This file decides whether a series is taken in duets or in turns. A duet is far
// less noisy, but is CPU time on one core, and the clock has the last word.

const (
	// Sleep is looked for from sleepPairs duets on. The collector's share varies far
	// more, so it waits for collectorPairs, which are still too few for a verdict.
	sleepPairs, collectorPairs = 3, 8
	// mostAsleep is the share of its time that a side may sleep, and mostAsleepApart
	// the most by which the two may differ. A virtual machine's host takes some from both.
	mostAsleep, mostAsleepApart = 0.10, 0.01
	// collectorWeight is how much of a difference in the collector's share a spare core may hide.
	collectorWeight = 0.5
	// Sides may differ by mostBytesApart in what an operation allocates, or by mostRateApart in bytes a second.
	mostBytesApart, mostRateApart = 0.15, 100e6
	// Past the opening, a side runs mostDuetTimes as long as in turns, but is not lengthened past longestDuet seconds.
	mostDuetTimes, longestDuet = 4, 0.6
	// fewChecks turns must agree with a verdict from duets. If they do not, someChecks
	// settle it where they are nearly of one mind, and mostChecks in any case.
	fewChecks, someChecks, mostChecks = 4, 12, 28
)

// A DuetSampler can also time both sides at once.
type DuetSampler interface {
	// WhyTurns says, once Prepare has been called, why a duet would not show what the clock does; "" if nothing is known against one.
	WhyTurns() string
	Duet(ctx context.Context, layout, times int) ([2]workload.Sample, error)
}

// chooseMethod is called before the first pair.
func (s *Series) chooseMethod() {
	s.method = report.Turns
	if sampler, ok := s.Sampler.(DuetSampler); ok && !s.Identical {
		s.whyTurns = sampler.WhyTurns()
		if s.whyTurns == "" {
			s.method = report.Duet
		}
	}
}

// switchToTurns starts again. The samples that led to this would bias the new ones.
func (s *Series) switchToTurns(why string) {
	s.method, s.whyTurns = report.Turns, why
	s.pairs, s.checks, s.uses = nil, nil, map[int]int{}
	s.duetTimes, s.shortcut, s.decidedAt, s.done = 0, false, 0, false
}

// lengthenDuets ends the opening, whose short duets show only a large change: each side gets
// just a few of the scheduler's slices in them. It reports whether the series starts again.
func (s *Series) lengthenDuets() (again bool) {
	seconds := 0.0
	for _, sample := range s.pairs[0] {
		seconds = max(seconds, sample.Values[report.UnitTime]*float64(sample.N))
	}
	s.duetTimes = int(min(max(longestDuet/seconds, 1), mostDuetTimes))
	if s.duetTimes == 1 {
		s.pairs = s.pairs[:fewLayouts] // the others used the same layouts again
		return false
	}
	s.pairs, s.uses = nil, map[int]int{}
	return true
}

// tolerance is how far a duet's log ratio may be from the clock's.
func tolerance(x float64) float64 { return max(0.02, math.Abs(x)/10) }

// signAgainstDuets returns what the duets so far show that one core's CPU time cannot, or "".
func (s *Series) signAgainstDuets() string {
	if len(s.pairs) < sleepPairs {
		return ""
	}
	if s.Procs > 1 && s.movesAllocationRate() {
		return "the change moves how often the collector runs, which costs otherwise on one core"
	}
	// A sign counts only if most pairs have it, so that the first few decide on little and later ones on much.
	mostHave := func(has func(old, new *workload.Use) bool) bool {
		count := 0
		for _, pair := range s.pairs {
			if has(pair[workload.Old].Use, pair[workload.New].Use) {
				count++
			}
		}
		return 4*count > 3*len(s.pairs)
	}
	for _, sign := range []float64{1, -1} {
		sleeps := mostHave(func(old, new *workload.Use) bool {
			return sign*(new.Asleep()-old.Asleep()) > mostAsleepApart || new.Asleep() > mostAsleep
		})
		if sleeps {
			return "it sleeps or waits"
		}
		allowed := tolerance(s.Interval(report.UnitTime).Median)
		collects := mostHave(func(old, new *workload.Use) bool { return sign*(new.Collector-old.Collector)*collectorWeight > allowed })
		if collects && len(s.pairs) >= collectorPairs {
			return "the change moves the collector's share, which a spare core would hide"
		}
	}
	return ""
}

// movesAllocationRate reports whether one side fills the heap much faster than the other.
func (s *Series) movesAllocationRate() bool {
	oldBytes, newBytes := values(s.pairs, report.UnitBytes)
	oldTime, newTime := values(s.pairs, report.UnitTime)
	old, new := stats.Median(oldBytes), stats.Median(newBytes)
	if math.Abs(new-old) <= mostBytesApart*max(old, new) {
		return false // then the rates differ only as the times do, noise included
	}
	return math.Abs(new/stats.Median(newTime)-old/stats.Median(oldTime)) > mostRateApart
}

// checksContradict reports whether three quarters of the turns lie on one side of the duets' interval.
func (s *Series) checksContradict() bool { return 4*s.checksAgainst() >= 3*len(s.checks) }

// checksRefute reports whether turns that contradict the duets have done so beyond chance. On a busy
// machine each turn falls to either side as a coin does, and 9 heads of 12 come one time in seven.
func (s *Series) checksRefute() bool {
	if len(s.checks) >= mostChecks {
		return true
	}
	return len(s.checks) >= someChecks && s.checksAgainst() >= len(s.checks)-1
}

// checksAgainst counts the turns above the duets' interval, or those below it if they are more.
func (s *Series) checksAgainst() int {
	in := s.Interval(report.UnitTime)
	above, below := 0, 0
	for _, pair := range s.checks {
		x := stats.LogRatio(pair[workload.Old].Values[report.UnitTime], pair[workload.New].Values[report.UnitTime])
		if x > in.High+tolerance(in.Median)/2 {
			above++
		}
		if x < in.Low-tolerance(in.Median)/2 {
			below++
		}
	}
	return max(above, below)
}

// needsCheck reports whether duets have reached a verdict on time that turns have not yet borne out.
func (s *Series) needsCheck() bool {
	if s.method != report.Duet {
		return false
	}
	if len(s.checks) == 0 {
		return true // the time that is reported is the clock's
	}
	if s.unchecked(report.UnitTime) == report.Inconclusive {
		return false
	}
	return len(s.checks) < fewChecks || s.checksContradict()
}

// byTheClock returns the pairs as they are reported. A duet's CPU times are
// scaled, all by one factor, to what the turns took by the clock.
func (s *Series) byTheClock() [][2]workload.Sample {
	if len(s.checks) == 0 {
		return s.pairs
	}
	old, new := values(s.pairs, report.UnitTime)
	cpu := [2]float64{stats.Median(old), stats.Median(new)}
	var factors []float64
	for _, pair := range s.checks {
		for side, sample := range pair {
			factors = append(factors, sample.Values[report.UnitTime]/cpu[side])
		}
	}
	factor := stats.Median(factors)
	scaled := slices.Clone(s.pairs)
	for i := range scaled {
		for side := range scaled[i] {
			sample := &scaled[i][side]
			sample.Values = maps.Clone(sample.Values)
			setTime(*sample, sample.Values[report.UnitTime]*factor)
		}
	}
	return scaled
}
