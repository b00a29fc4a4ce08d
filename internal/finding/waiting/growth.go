package waiting

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/goroutineleak"
	"github.com/pitstop/pitstop/internal/rules/heapgrowth"
	"github.com/pitstop/pitstop/internal/rules/threadgrowth"
	"github.com/pitstop/pitstop/internal/rules/tinygoroutines"
)

const (
	minNewGoroutines = 8
	minNewThreads    = 8
	// The heap must grow by both of these. By default, the profiler takes a sample for each 512 KiB.
	minNewSamples = 6
	minNewBytes   = 1 << 20
	// minorGrowth, of the largest, is likely to be the slice or map that holds that.
	minorGrowth  = 0.1
	stuckMinutes = 5
)

func (s *search) findGrowth() {
	leaks := s.findGoroutineGrowth()
	s.findHeapGrowth(leaks)
	s.findStuckGoroutines()
}

// groupLine returns the line that answers for a group: the user's, if the stack has one.
func (s *search) groupLine(g *goroutines.Group) profile.Frame {
	if i := g.Stack.Index(s.Own); i >= 0 {
		return g.Stack[i]
	}
	return g.Stack.Naming()
}

// groupsAt returns the groups at a line in the latest dump that has any, the largest first.
func (s *search) groupsAt(at profile.Frame) (groups []*goroutines.Group, dump *goroutines.Dump) {
	for _, dump := range slices.Backward(s.dumps()) {
		for _, g := range dump.Groups {
			if lineOf(s.groupLine(g)) == lineOf(at) {
				groups = append(groups, g)
			}
		}
		if groups != nil {
			return groups, dump
		}
	}
	return nil, nil
}

func (s *search) dumps() []*goroutines.Dump {
	var dumps []*goroutines.Dump
	for _, snap := range s.Series.Snapshots {
		dumps = append(dumps, snap.Goroutines)
	}
	if s.Series.Rested != nil {
		dumps = append(dumps, s.Series.Rested.Goroutines)
	}
	return slices.DeleteFunc(dumps, func(d *goroutines.Dump) bool { return d == nil })
}

// findGoroutineGrowth returns the groups that it found to pile up.
func (s *search) findGoroutineGrowth() (leaks []*goroutines.Group) {
	all := s.series(func(snap *snapshot.Snapshot) tallies {
		if snap.Goroutines == nil {
			return nil
		}
		counts := tallies{}
		for _, g := range snap.Goroutines.Groups {
			counts.add(s.groupLine(g), "", 0, int64(g.Count))
		}
		return counts
	})
	threads, threadsGrow := s.threadTrend()
	for _, t := range all.last() {
		trend := all.trend(t.at)
		if !trend.keepsGrowing(minNewGoroutines, 1) {
			continue
		}
		groups, dump := s.groupsAt(t.at)
		g := groups[0]
		if !s.Own(&t.at) && g.Stack.Has("net/http.(*conn).serve", "net/http.(*connReader).backgroundRead") {
			continue // they stand for clients that stay connected
		}
		leaks = append(leaks, g)
		if g.Stack.Has("net/http.(*persistConn).writeLoop") {
			continue // each has a readLoop, which is reported
		}
		s.dropStartingCost(g)
		at := t.at
		if !s.Own(&at) {
			at = cmp.Or(s.starter(g), at)
		}
		details := append(all.describe(trend, report.UnitGoroutines), s.aboutGroup(g)...)
		cost := s.cost(trend.rested/float64(dump.Total), report.UnitGoroutines, trend.rested)
		if threadsGrow && (g.State == "syscall" || g.Locked) {
			s.add(s.finding(threadgrowth.Rule, at, cost,
				fmt.Sprintf("goroutines that each hold a thread pile up here: %s more threads", report.Count(int(threads.growth()))), details...))
			continue
		}
		f := s.finding(goroutineleak.Rule, at, cost,
			fmt.Sprintf("goroutines pile up here and do not end: %s more while it was watched", report.Count(int(trend.growth()))), details...)
		f.Remedy = goroutineleak.RemedyFor(g)
		s.add(f)
	}
	if threadsGrow && !s.found(threadgrowth.Rule, func(report.Finding) bool { return true }) {
		s.warn("The number of threads kept growing, by %.0f, but no goroutines that hold threads were seen to pile up at any line.", threads.growth())
	}
	return leaks
}

// dropStartingCost removes tiny-goroutines where it stands for a leak: goroutines
// are dear to start when none ends and leaves its stack for the next.
func (s *search) dropStartingCost(g *goroutines.Group) {
	place := s.placeOf(s.starter(g))
	s.Findings = slices.DeleteFunc(s.Findings, func(f report.Finding) bool {
		return f.Cause == tinygoroutines.Rule.ID && sameLine(f.Place, place)
	})
}

// starter returns the user's line that starts, or leads a library to start, a group's goroutines, or the zero Frame.
func (s *search) starter(g *goroutines.Group) profile.Frame {
	if g.Creator.Name != "" && s.Own(&g.Creator) {
		return g.Creator
	}
	starts := tallies{}
	if s.Trace != nil {
		for _, site := range s.Trace.Sites {
			if site.Creator == nil || !site.Creator.IsOwn() {
				continue
			}
			if slices.ContainsFunc(g.Stack, func(f profile.Frame) bool { return f.Name == site.Function }) {
				starts.add(site.Creator.Own, "", 0, int64(site.Count))
			}
		}
	}
	if len(starts) == 0 && g.Stack.Has("net/http.(*persistConn).") {
		// A Transport dials on another goroutine, but the caller's memory stays with the connection.
		starts, _ = s.chargeUnder(s.Heap, profile.InuseObjects, profile.InuseBytes, "net/http.(*Transport).")
	}
	if len(starts) == 0 {
		return profile.Frame{}
	}
	return starts.ranked()[0].at
}

func (s *search) threadTrend() (trend, bool) {
	all := s.series(func(snap *snapshot.Snapshot) tallies {
		if snap.Threads == 0 {
			return nil
		}
		return tallies{line{}: {amount: int64(snap.Threads)}}
	})
	t := all.trend(profile.Frame{})
	return t, t.keepsGrowing(minNewThreads, 2)
}

func (s *search) aboutGroup(g *goroutines.Group) (details []string) {
	if g.State != "" {
		details = append(details, "their state is "+g.State)
	}
	if g.Creator.Name != "" {
		details = append(details, "they are started by "+s.where(g.Creator))
	}
	return details
}

func (s *search) findHeapGrowth(leaks []*goroutines.Group) {
	var inUse, period int64
	all := s.series(func(snap *snapshot.Snapshot) (held tallies) {
		if snap.Heap != nil && snap.Heap.Column(profile.InuseBytes) >= 0 {
			held, inUse = s.charge(snap.Heap, profile.InuseObjects, profile.InuseBytes, nil)
			period = snap.Heap.Period
		}
		return held
	})
	least := float64(max(minNewBytes, minNewSamples*period))
	for _, t := range all.last() {
		trend := all.trend(t.at)
		// A slice or a map grows in jumps, so the last step may be flat.
		if !trend.keepsGrowing(least, 3) {
			continue
		}
		least = max(least, minorGrowth*trend.growth())
		if slices.ContainsFunc(leaks, func(g *goroutines.Group) bool { return s.keepsAlive(g, t.at) }) {
			continue
		}
		s.add(s.finding(heapgrowth.Rule, t.at, s.cost(trend.rested/float64(inUse), report.UnitInuseBytes, trend.rested),
			fmt.Sprintf("memory allocated here is kept and keeps growing: %s more while it was watched", size(trend.growth())),
			append(all.describe(trend, "B"), "a cache with a bound looks the same until it is full; a longer watch tells them apart")...))
	}
}

// keepsAlive reports whether what a line allocates may be held by leaked goroutines, and so is no second fault.
func (s *search) keepsAlive(g *goroutines.Group, at profile.Frame) bool {
	if g.Creator.Name == at.Name || s.starter(g).Name == at.Name {
		return true
	}
	// They run in that function, or in a closure of it.
	return slices.ContainsFunc(g.Stack, func(f profile.Frame) bool { return f.Name == at.Name || strings.HasPrefix(f.Name, at.Name+".") })
}

// findStuckGoroutines needs only one dump: many senders that have waited for
// minutes have lost their receiver. Receivers that wait may be idle workers.
func (s *search) findStuckGoroutines() {
	dumps := s.dumps()
	if len(dumps) == 0 {
		return
	}
	dump := dumps[len(dumps)-1]
	for _, g := range dump.Groups {
		neverEnds := strings.HasPrefix(g.State, "chan send") || strings.HasSuffix(g.State, "(nil chan)")
		stuck := neverEnds && g.Count >= minNewGoroutines && g.WaitMinutes >= stuckMinutes
		headline := fmt.Sprintf("%s goroutines are stuck here, for up to %d minutes", report.Count(g.Count), g.WaitMinutes)
		if g.Leaked {
			headline = fmt.Sprintf("nothing can ever wake the %s here, as the runtime has found", report.Plural(g.Count, "goroutine"))
		} else if !stuck {
			continue
		}
		at := s.groupLine(g)
		if s.found(goroutineleak.Rule, func(f report.Finding) bool { return f.Place == s.placeOf(at) }) {
			continue // they were seen to pile up, which says more
		}
		f := s.finding(goroutineleak.Rule, at, s.cost(float64(g.Count)/float64(dump.Total), report.UnitGoroutines, float64(g.Count)),
			headline, s.aboutGroup(g)...)
		f.Remedy = goroutineleak.RemedyFor(g)
		s.add(f)
	}
}
